// An editor whose tag suggestions follow the text.

import { post } from "../lib/api.js";
import { MOST_OPTIONS, combobox, completeUser } from "../lib/combobox.js";
import { fill, h, icon } from "../lib/dom.js";
import { action, region, toast } from "../lib/feedback.js";
import { percent } from "../lib/format.js";
import { debounced } from "../lib/pacing.js";
import { bar, card, checkbox, chips, empty, field, page, reasons, removableChip } from "../lib/widgets.js";

const SUGGESTIONS = 5;

export function writeView() {
  let tags = [];
  let id = null; // once saved, so that saving again replaces the post

  const suggestions = region(drawSuggestions);
  const title = h("input.title", { "aria-label": "Title", placeholder: "Title", dir: "auto" });
  const body = h("textarea", {
    "aria-label": "Text",
    placeholder: "Write or paste text, Markdown or HTML…",
    dir: "auto",
  });
  const author = combobox({ placeholder: "Nobody", complete: completeUser, onPick: suggestions.refresh });
  const newTag = combobox({ placeholder: "Type, then press Enter", complete: completeInContext, onPick: addTyped });
  const hidden = checkbox("Keep hidden");
  const chosen = h("div");

  const afterTyping = debounced(suggestions.refresh);
  for (const input of [title, body, author.input]) input.addEventListener("input", afterTyping);

  const text = () => ({ title: title.value, body: body.value, tags });
  const user = () => author.input.value.trim() || null;
  const isBlank = () => !title.value.trim() && !body.value.trim();
  const suggest = async (more) => (await post("/v1/tags/suggest", { ...text(), user: user(), item: id, ...more })).tags;

  async function drawSuggestions() {
    if (isBlank()) return empty("pen", "Start writing", "Tags appear here as you type, each with its reasons.");
    const found = await suggest({ n: SUGGESTIONS, explain: true });
    if (found.length === 0) return empty("tag", "Nothing to suggest yet", "A few more sentences should help.");
    return h(
      "ul.suggestions",
      {},
      found.map((each) =>
        h(
          "li",
          {},
          suggestion(each, () => add(each.tag)),
        ),
      ),
    );
  }

  async function completeInContext(prefix) {
    const found = await suggest({ prefix, n: MOST_OPTIONS });
    return found.map((each) => ({ value: each.tag, note: each.new ? "new" : percent(each.score) }));
  }

  function choose(list) {
    tags = list;
    const chip = (tag) => removableChip(tag, "Remove", () => remove(tag));
    fill(chosen, tags.length > 0 && chips("Chosen tags", tags.map(chip)));
    suggestions.refresh();
  }

  function add(tag) {
    if (!tags.some((each) => each.toLowerCase() === tag.toLowerCase())) choose([...tags, tag]);
  }

  function addTyped(tag) {
    newTag.input.value = "";
    add(tag);
  }

  function remove(tag) {
    if (tags.length === 1) newTag.input.focus();
    choose(tags.filter((each) => each !== tag));
  }

  async function save() {
    if (isBlank()) throw new Error("Write a title or some text first.");
    const { item } = await post("/v1/items", { id, ...text(), author: user(), hidden: hidden.input.checked });
    id = item.id;
    toast(item.hidden ? "Saved as hidden. Nothing is learnt from it." : "Saved. Tagloom has learnt from it.");
  }

  function startOver() {
    id = null;
    title.value = body.value = newTag.input.value = "";
    choose([]);
    title.focus();
  }

  const details = h(
    "div.card.details",
    {},
    chosen,
    h("div.pair", {}, field("Add a tag", newTag.element), field("Author", author.element)),
    h(
      "div.actions",
      {},
      hidden.element,
      h("button.button", { onclick: startOver }, "New post"),
      h("button.button.primary", { onclick: action(save) }, "Save"),
    ),
  );
  const element = page(
    "Write",
    "Suggestions follow the text, the author and the tags that you accept.",
    h("div.editor", {}, h("div.card.sheet", {}, title, body), card("Suggested tags", suggestions.element), details),
  );
  return { element, open: suggestions.refresh };
}

function suggestion({ tag, score, new: isNew, reasons: why }, onclick) {
  return h(
    "button.suggestion",
    { "data-key": tag, onclick },
    h("span.unseen", {}, "Add "),
    h("span.name", {}, h("span.chip", {}, icon("plus"), tag), isNew && h("span.badge.warm", {}, "new")),
    h("span.confidence", {}, bar(score), percent(score)),
    reasons(why),
  );
}
