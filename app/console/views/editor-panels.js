// What surrounds a post in its editor: how it stands, its suggested tags and its related posts.

import { get, ifUnknown, path } from "../lib/api.js";
import { h, icon } from "../lib/dom.js";
import { region } from "../lib/feedback.js";
import { day } from "../lib/format.js";
import { nameOf, named, postLink, visibility } from "../lib/posts.js";
import { badge, card, confidence, empty, hint, notice, reasons, webLink } from "../lib/widgets.js";

const SUGGESTIONS = 5;
const RELATED = 5;

export function standing(item, { onToggle, onDelete }) {
  const { hidden, created_at, url, source } = item;
  const element = card(
    ["Editing “", h("bdi", {}, nameOf(item)), "”"],
    h(
      "div.actions",
      {},
      h(
        "p.facts",
        {},
        visibility(item) || badge("published", "good"),
        h("time", { datetime: created_at }, day(created_at)),
        webLink(url, "See it on the site"),
        h("span", {}, "Saving changes this post. For another, press New post."),
      ),
      h("button.button", { onclick: onToggle }, hidden ? "Publish" : "Hide"),
      h("button.button.danger", { onclick: onDelete }, "Delete"),
    ),
    source &&
      notice("alert", [
        "This post came from the file ",
        h("code", { title: source.root }, source.path),
        ". The next import will replace any edits to its text and tags, so make lasting ones in the file.",
      ]),
  );
  element.classList.add("standing");
  return element;
}

/** `suggest(options)` gives the suggestions, or null while there is nothing to go by. */
export function suggestedTags(suggest, onPick) {
  const row = ({ tag, score, new: isNew, reasons: why }) =>
    h(
      "li",
      {},
      h(
        "button.suggestion",
        { "data-key": tag, onclick: () => onPick(tag) },
        h("span.unseen", {}, "Add "),
        h("span.name", {}, h("span.chip", {}, icon("plus"), tag), isNew && badge("new", "warm")),
        confidence(score),
        reasons(why),
      ),
    );

  return region(async () => {
    const found = await suggest({ n: SUGGESTIONS, explain: true });
    if (!found) return empty("pen", "Start writing", "Tags appear here as you type, each with its reasons.");
    if (found.length === 0) return empty("tag", "Nothing to suggest yet", "A few more sentences should help.");
    return h("ul.suggestions", {}, found.map(row));
  });
}

export function relatedPosts(currentItem) {
  const row = (item) => h("li", {}, h("div.main", {}, postLink(item), reasons(item.reasons)));

  return region(async () => {
    const { id, hidden, held } = currentItem();
    if (hidden || held) return hint("A post has related posts once readers can see it.");
    const found = await get(path`/v1/similar/items/${id}`, { n: RELATED, explain: true }).catch(ifUnknown);
    if (!found?.items.length) return hint("No other post is like this one yet.");
    return h("ol.rows", {}, (await named(found.items)).map(row));
  });
}
