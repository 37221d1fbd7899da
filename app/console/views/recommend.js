// A user's history beside their list, which changes with each like and dismissal.

import { get, ifUnknown, path, post } from "../lib/api.js";
import { combobox, completeUser } from "../lib/combobox.js";
import { h, icon } from "../lib/dom.js";
import { action, region, toast } from "../lib/feedback.js";
import { day } from "../lib/format.js";
import {
  card,
  chips,
  empty,
  field,
  itemLink,
  page,
  reasons,
  segmented,
  userAddress,
  userLink,
} from "../lib/widgets.js";

const HISTORY = 12;
const USERS_OFFERED = 24;
const METHODS = { blend: "Blend", mcts: "MCTS", tsm: "TSM" };
const VERBS = {
  post: "Wrote",
  tag: "Tagged",
  untag: "Untagged",
  view: "Viewed",
  like: "Liked",
  dismiss: "Dismissed",
  search: "Searched",
};

export function recommendView() {
  let user = "";
  let method = "blend";

  const list = region(drawList);
  const history = region(drawHistory);
  const picker = combobox({
    placeholder: "Find a user",
    complete: completeUser,
    onPick: (picked) => (location.hash = userAddress(picked)),
  });
  const refresh = () => Promise.all([list.refresh(), history.refresh()]);

  async function drawList() {
    if (!user) return drawUsers();
    const reader = user; // the list stays theirs while the next user's loads
    const { items } = await get(path`/v1/recommendations/${reader}`, { method, explain: true });
    if (items.length === 0) return empty("heart", "Nothing to recommend", "The site has no item that is new to them.");
    return h(
      "ol.rows.ranking",
      {},
      items.map((item) => recommendation(reader, item)),
    );
  }

  function recommendation(reader, item) {
    const name = item.title || item.id;
    const reaction = (kind, label, symbol) => {
      const onclick = action(() => react({ user: reader, kind, item: item.id }, name));
      return h("button.button", { "aria-label": `${label} ${name}`, onclick }, icon(symbol), h("span", {}, label));
    };
    return h(
      "li",
      {},
      h("h3", {}, itemLink(item)),
      reasons(item.reasons),
      reaction("like", "Like", "heart"),
      reaction("dismiss", "Dismiss", "cross"),
    );
  }

  async function react(event, name) {
    await post("/v1/events", { events: [event] });
    toast(`${VERBS[event.kind]} “${name}”.`);
    await refresh();
  }

  async function drawHistory() {
    if (!user) return h("p.hint", {}, "What the user wrote, tagged, viewed and liked will show here.");
    const profile = await get(path`/v1/users/${user}`, { n: HISTORY }).catch(ifUnknown);
    const deeds = profile ? latestDeeds(profile) : [];
    if (deeds.length === 0) return empty("heart", "No history", "A newcomer gets what is fresh and popular.");
    return h("ol.rows.history", {}, deeds.map(deed));
  }

  function pickMethod(picked) {
    method = picked;
    list.refresh();
  }

  function open(subject) {
    picker.input.value = user = subject;
    refresh();
  }

  const element = page(
    "Recommend",
    "See a user's list as your site would. A like or a dismissal here is stored as theirs.",
    h("div.toolbar", {}, field("User", picker.element), segmented("Method", METHODS, pickMethod)),
    h("div.columns", {}, card("Recommended", list.element), card("History", history.element)),
  );
  return { element, open };
}

async function drawUsers() {
  const { users } = await get("/v1/users", { n: USERS_OFFERED });
  if (users.length === 0) return empty("heart", "No users yet", "A user exists from their first post or event.");
  const invitation = empty("heart", "Pick a user", "Search above, or start with one of these.");
  invitation.append(
    chips(
      "Users",
      users.map(({ id }) => userLink(id)),
    ),
  );
  return invitation;
}

function latestDeeds({ posts, events }) {
  const written = posts.map(({ id, title, tags, created_at }) => ({
    kind: "post",
    item: id,
    title,
    tags,
    at: created_at,
  }));
  return [...written, ...events].sort((a, b) => new Date(b.at) - new Date(a.at)).slice(0, HISTORY);
}

function deed({ kind, item, title, tags, at }) {
  return h(
    "li",
    { "data-kind": kind },
    h("strong", {}, VERBS[kind]),
    h("time", { datetime: at }, day(at)),
    h("p", {}, title || item, reasons(tags)),
  );
}
