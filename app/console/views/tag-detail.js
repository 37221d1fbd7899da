// One tag: how it stands, its posts and its neighbours, and the controls that merge or block it.

import { get, ifUnknown, isAdmin, path } from "../lib/api.js";
import { combobox, completeTag } from "../lib/combobox.js";
import { h } from "../lib/dom.js";
import { action, region } from "../lib/feedback.js";
import { counted } from "../lib/format.js";
import { named, postLink } from "../lib/posts.js";
import {
  card,
  confidence,
  field,
  hint,
  needsAdmin,
  notice,
  postsAddress,
  tagAddress,
  tagLink,
} from "../lib/widgets.js";
import { block, lookUp, merge, unblock, vocabulary } from "./tag-upkeep.js";

const POSTS = 5;
const NEIGHBOURS = 6;

export function tagDetail() {
  let tag = "";

  const content = region(() => tag && draw(tag));
  const heading = h("bdi", { tabindex: -1 });
  const element = card(heading, content.element);

  function open(subject) {
    heading.textContent = tag = subject;
    element.hidden = !tag;
    if (tag) heading.focus();
    content.reset();
  }

  vocabulary.addEventListener("change", content.refresh);
  return { element, open };
}

async function draw(tag) {
  const state = isAdmin() ? await lookUp(tag) : null;
  if (state?.merged_into)
    return notice("tag", ["Merged into ", tagLink(state.merged_into), ". Undo that under Merges."]);
  if (state?.blocked) {
    const undo = h("button.button", { onclick: action(() => unblock(tag)) }, "Unblock");
    return notice(
      "lock",
      `This tag is blocked. It stays on ${counted(state.count, "post")}, and is not suggested.`,
      undo,
    );
  }
  const [similar, { items }] = await Promise.all([
    get(path`/v1/similar/tags/${tag}`, { n: NEIGHBOURS }).catch(ifUnknown),
    get("/v1/items", { tag, hidden: false, held: false, order: "newest", n: POSTS }),
  ]);
  const all = h("a", { href: postsAddress({ tag }) }, "See all its posts");
  if (!similar) return hint(state ? "No visible post has this tag. " : "This tag is blocked, or not in use. ", all);
  return [
    h("p", {}, state && `On ${counted(state.count, "post")}. `, all),
    h("div.pair", {}, newest(await named(items)), neighbours(similar.tags)),
    state ? upkeep(tag) : needsAdmin("Merging and blocking"),
  ];
}

function newest(items) {
  const rows = items.map((item) => h("li", {}, postLink(item)));
  return h("div", {}, hint("Its newest posts"), h("ul.brief", { "aria-label": "Newest posts" }, rows));
}

function neighbours(tags) {
  if (tags.length === 0) return hint("No other tag is used together with this one.");
  const row = ({ tag, score }) => h("li", {}, tagLink(tag), confidence(score, score.toFixed(2)));
  return h(
    "div",
    {},
    hint("Tags used alike. A similarity of 1 means on the very same posts."),
    h("ul.brief", { "aria-label": "Neighbours" }, tags.map(row)),
  );
}

function upkeep(tag) {
  const submit = h("button.button", {}, "Merge");
  const target = combobox({ placeholder: "Another tag", complete: completeTag, onPick: () => submit.click() });

  async function onsubmit() {
    const survivor = await merge(tag, target.input.value.trim());
    if (survivor && location.hash.startsWith("#/tags")) location.hash = tagAddress(survivor);
  }

  return h(
    "form.upkeep",
    { onsubmit: action(onsubmit) },
    field("Merge into", target.element),
    submit,
    h("button.button.danger", { type: "button", onclick: action(() => block(tag)) }, "Block"),
  );
}
