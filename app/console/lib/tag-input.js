// The tags chosen for a post, and the box that adds to them.

import { combobox } from "./combobox.js";
import { fill, h } from "./dom.js";
import { trouble } from "./feedback.js";
import { without } from "./posts.js";
import { chips, field, removableChip } from "./widgets.js";

const LONGEST_TAG = 256;
const MOST_TAGS = 500;
const COMMA = /[,，、،]/;

/** Commas part what is typed. A tag that has one in its name can still be picked from the completions. */
export function tagInput({ complete, onChange }) {
  let tags = [];

  const box = combobox({
    placeholder: "Use commas or Enter",
    complete,
    onPick: (text, wasOffered) => take(wasOffered ? [text] : text.split(COMMA)),
  });
  const complaint = h("div");
  const chosen = h("div");

  box.input.addEventListener("input", (event) => {
    fill(complaint);
    const parts = box.input.value.split(COMMA);
    if (parts.length > 1 && !event.isComposing) take(parts.slice(0, -1), parts.at(-1).trimStart());
  });

  function set(list) {
    tags = list;
    const chip = (tag) => removableChip(tag, "Remove", () => remove(tag));
    fill(chosen, tags.length > 0 && chips("Chosen tags", tags.map(chip)));
  }

  /** Adds all of them, or else says why not. */
  function add(names) {
    const tidy = names.map((name) => name.trim().replace(/\s+/g, " ")).filter(Boolean);
    const list = tidy.reduce((all, name) => [...all, ...without([name], all)], tags);
    const fault = faultOf(list);
    fill(complaint, fault && trouble(fault));
    if (fault) return false;
    set(list);
    onChange();
    return true;
  }

  /** Adds what was in the box, and leaves `rest` there. What is refused stays, to be corrected. */
  function take(names, rest = "") {
    const typed = box.input.value;
    box.input.value = rest;
    if (add(names)) return true;
    box.input.value = typed;
    return false;
  }

  function remove(tag) {
    if (tags.length === 1) box.input.focus();
    set(tags.filter((each) => each !== tag));
    onChange();
  }

  return {
    element: field("Add a tag", box.element),
    below: [complaint, chosen],
    add,
    get value() {
      return tags;
    },
    set value(list) {
      set(list);
    },
    isTyping: () => box.input.value.trim() !== "",
    /** Takes what has been typed without Enter. False if that is refused. */
    commit: () => take(box.input.value.split(COMMA)),
    clear: () => take([]),
  };
}

function faultOf(tags) {
  const longest = Math.max(...tags.map((tag) => [...tag].length));
  if (longest > LONGEST_TAG) return `A tag may have at most ${LONGEST_TAG} characters, and this one has ${longest}.`;
  return tags.length > MOST_TAGS ? `A post may have at most ${MOST_TAGS} tags.` : null;
}
