// A user's history beside their list, which changes with each like and dismissal.

import { get, ifUnknown, path, post } from "../lib/api.js";
import { combobox, completeUser } from "../lib/combobox.js";
import { h, icon } from "../lib/dom.js";
import { action, region, toast } from "../lib/feedback.js";
import { day } from "../lib/format.js";
import { hasPosts, named, noPosts, postLink, unlessNoPosts, visibility } from "../lib/posts.js";
import {
  card,
  chips,
  empty,
  field,
  hint,
  notice,
  page,
  reasons,
  segmented,
  userAddress,
  userLink,
} from "../lib/widgets.js";
import { METHODS } from "./measures.js";

const HISTORY = 12;
const USERS_OFFERED = 24;
const LABELS = { blend: "Blend", mcts: "MCTS", tsm: "TSM" };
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

  async function drawList() {
    if (!user) return drawUsers();
    const [reader, chosen] = [user, method];
    const [profile, { items }] = await Promise.all([
      profileOf(reader, 1),
      get(path`/v1/recommendations/${reader}`, { method: chosen, explain: true }),
    ]);
    // A like would make the user, so a mistyped name gets a list that can only be read.
    const rows = (await named(items)).map((item) => recommendation(item, profile && reactions(reader, item)));
    return [
      profile ? hint(`For ${reader}. ${METHODS[chosen].meaning}.`) : await noSuchUser(reader),
      rows.length > 0
        ? h("ol.rows.ranking", {}, rows)
        : await unlessNoPosts(empty("heart", "Nothing to recommend", "The site has no item that is new to them.")),
    ];
  }

  function reactions(reader, { id, name }) {
    const button = (kind, label, symbol) => {
      const onclick = action(() => react({ user: reader, kind, item: id }, name));
      return h("button.button", { "aria-label": `${label} ${name}`, onclick }, icon(symbol), label);
    };
    return [button("like", "Like", "heart"), button("dismiss", "Dismiss", "cross")];
  }

  async function react(event, name) {
    await post("/v1/events", { events: [event] });
    toast(`${VERBS[event.kind]} “${name}” as ${event.user}.`);
    await Promise.all([list.refresh(), history.refresh()]);
  }

  async function drawHistory() {
    if (!user) return hint("What the user wrote, tagged, viewed and liked will show here.");
    const profile = await profileOf(user, HISTORY);
    const deeds = profile ? await named(latestDeeds(profile)) : [];
    if (deeds.length === 0) return empty("heart", "No history", "A newcomer gets what is fresh and popular.");
    return h("ol.rows.history", {}, deeds.map(deed));
  }

  function pickMethod(picked) {
    method = picked;
    list.refresh();
  }

  function open(subject) {
    picker.input.value = user = subject;
    list.reset();
    history.reset();
  }

  const element = page(
    "Recommend",
    "See a user's list as your site would. A like or a dismissal here is stored as theirs.",
    h("div.toolbar", {}, field("User", picker.element), segmented("Method", LABELS, pickMethod)),
    h("div.columns", {}, card("Recommended", list.element), card("History", history.element)),
  );
  return { element, open };
}

const profileOf = (user, n) => get(path`/v1/users/${user}`, { n }).catch(ifUnknown);

const recommendation = (item, buttons) =>
  h("li", {}, h("div.main", {}, h("h3", {}, postLink(item)), reasons(item.reasons)), buttons);

async function noSuchUser(name) {
  const near = (await completeUser(name)).map(({ value }) => userLink(value));
  return [
    notice("alert", `There is no user “${name}”. This is the list that any newcomer gets.`),
    near.length > 0 && h("div.facts", {}, "Did you mean", chips("Similar names", near)),
  ];
}

async function drawUsers() {
  if (!(await hasPosts())) return noPosts();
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

/** Each has the `id` of its item, if there is one. */
function latestDeeds({ posts, events }) {
  const written = posts.map((each) => ({ ...each, kind: "post", at: each.created_at }));
  const done = events.map((each) => ({ ...each, id: each.item }));
  return [...written, ...done].sort((a, b) => new Date(b.at) - new Date(a.at)).slice(0, HISTORY);
}

function deed(entry) {
  const { kind, id, tags, at } = entry;
  return h(
    "li",
    { "data-kind": kind },
    h("strong", {}, VERBS[kind]),
    h("time", { datetime: at }, day(at)),
    h("p", {}, id && postLink(entry), " ", visibility(entry), reasons(tags)),
  );
}
