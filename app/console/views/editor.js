// The form for one post. It saves only what was changed in it, so what others changed meanwhile stays.

import { path, post, remove } from "../lib/api.js";
import { MOST_OPTIONS, combobox, completeUser } from "../lib/combobox.js";
import { fill, h } from "../lib/dom.js";
import { action, confirmed, toast } from "../lib/feedback.js";
import { percent } from "../lib/format.js";
import { debounced, oneAtATime } from "../lib/pacing.js";
import { nameOf, revise, without } from "../lib/posts.js";
import { tagInput } from "../lib/tag-input.js";
import { markUnsaved } from "../lib/unsaved.js";
import { card, checkbox, field } from "../lib/widgets.js";
import { relatedPosts, standing, suggestedTags } from "./editor-panels.js";

/** `stored` is the item, or null for a new post. `onCreate(editor)` follows a new post's first save. */
export function postEditor(stored, { onCreate, onNew }) {
  const id = stored?.id ?? newId(); // chosen here, so that a save which is repeated stores one post
  const inTurn = oneAtATime();

  const title = h("input.title", { "aria-label": "Title", placeholder: "Title", dir: "auto" });
  const body = h("textarea", {
    "aria-label": "Text",
    placeholder: "Write or paste text, Markdown or HTML…",
    dir: "auto",
  });
  const author = combobox({ placeholder: "Nobody", complete: completeUser, onPick: onChoice });
  const tags = tagInput({ complete: completeInContext, onChange: onChoice });
  const hidden = checkbox("Keep hidden");
  const controls = { title, body, author: author.input, tags };

  const read = () => ({
    title: title.value,
    body: body.value,
    author: author.input.value.trim() || null,
    tags: tags.value,
  });
  let saved = read(); // what the controls held when they last agreed with the service

  const isBlank = () => !title.value.trim() && !body.value.trim();
  const name = () => (isBlank() && !stored ? "A new post" : nameOf({ ...stored, ...read() }));

  async function suggest(options) {
    const { author: user, ...draft } = read();
    return (await post("/v1/tags/suggest", { ...draft, user, item: stored?.id, ...options })).tags;
  }

  async function completeInContext(prefix) {
    const found = await suggest({ prefix, n: MOST_OPTIONS });
    return found.map((each) => ({ value: each.tag, note: each.new ? "new" : percent(each.score) }));
  }

  const suggestions = suggestedTags(
    (options) => (isBlank() && !stored ? null : suggest(options)),
    (tag) => tags.add([tag]),
  );
  const related = relatedPosts(() => stored);
  const relatedCard = card("Related posts", related.element);
  const banner = h("div");
  const saveButton = h("button.button.primary", { onclick: action(save) });
  const discardButton = h("button.button.quiet", { onclick: action(discard) }, "Discard changes");

  function onChoice() {
    noteChanges();
    suggestions.refresh();
  }

  function noteChanges() {
    const isUnsaved = tags.isTyping() || Object.keys(difference(read(), saved)).length > 0;
    discardButton.hidden = !isUnsaved;
    markUnsaved(editor, isUnsaved);
  }

  /** Shows the item as it is stored, but for the fields that have been edited since they held `sent`. */
  function show(item, sent) {
    stored = item;
    const edited = difference(read(), sent);
    if (item) write(item, edited);
    saved = { ...read(), ...Object.fromEntries(Object.keys(edited).map((key) => [key, sent[key]])) };

    const onToggle = action(() => save({ hidden: !item.hidden }));
    fill(banner, item && standing(item, { onToggle, onDelete: action(erase) }));
    saveButton.textContent = item ? "Save changes" : "Save";
    hidden.element.hidden = Boolean(item);
    relatedCard.hidden = !item;
    if (item) related.refresh();
    onChoice();
  }

  function write(values, except = {}) {
    for (const [key, control] of Object.entries(controls)) if (!(key in except)) control.value = values[key] ?? "";
  }

  function save(more = {}) {
    if (!tags.commit()) throw new Error("Nothing was saved. Correct the tag first.");
    if (isBlank() && !stored) throw new Error("Write a title or some text first.");
    return inTurn(async () => {
      const [sent, isNew] = [read(), !stored];
      show(await (isNew ? create(sent) : update(sent, more)), sent);
      if (isNew) onCreate(editor);
      toast(outcome(stored));
    });
  }

  const create = async (sent) => (await post("/v1/items", { id, ...sent, hidden: hidden.input.checked })).item;

  function update(sent, more) {
    const { tags: _, ...fields } = difference(sent, saved);
    const retagging = { add: without(sent.tags, saved.tags), drop: without(saved.tags, sent.tags) };
    return revise(id, { ...fields, ...more }, retagging);
  }

  async function discard() {
    if (!(await confirmed("Discard your changes?", "What you have not saved will be lost.", "Discard"))) return;
    write(saved);
    tags.clear();
    title.focus();
  }

  async function erase() {
    const consequence = "Its views, likes and taggings go with it. This cannot be undone.";
    const again = stored.source && " While its file exists, an import may bring it back.";
    if (!(await confirmed(`Delete “${nameOf(stored)}”?`, [consequence, again], "Delete"))) return;
    await inTurn(() => remove(path`/v1/items/${id}`));
    markUnsaved(editor, false);
    toast(`Deleted “${nameOf(stored)}”.`);
    if (element.isConnected) location.replace("#/posts");
  }

  const details = h(
    "div.card.details",
    {},
    h("div.pair", {}, tags.element, field("Author", author.element)),
    tags.below,
    h("div.actions", {}, hidden.element, discardButton, h("button.button", { onclick: onNew }, "New post"), saveButton),
  );
  const sheet = h("div.card.sheet", {}, title, body);
  const aside = card("Suggested tags", suggestions.element);
  const element = h(
    "div.stack",
    { oninput: noteChanges },
    banner,
    h("div.editor", {}, sheet, aside, details),
    relatedCard,
  );
  const editor = { id, element, name, focus: () => title.focus() };

  const afterTyping = debounced(suggestions.refresh);
  for (const input of [title, body, author.input]) input.addEventListener("input", afterTyping);
  show(stored, saved);
  return editor;
}

/** Browsers have `crypto.randomUUID` only over HTTPS. */
const newId = () =>
  Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(16).padStart(8, "0")).join("");

/** The fields of `now` that are not as they were. */
const difference = (now, before) =>
  Object.fromEntries(
    Object.entries(now).filter(([key, value]) => JSON.stringify(value) !== JSON.stringify(before[key])),
  );

function outcome({ hidden, held }) {
  if (hidden) return "Saved as hidden. Nothing is learnt from it.";
  return held ? "Saved. It is held until its date." : "Saved. Tagloom has learnt from it.";
}
