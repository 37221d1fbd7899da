// A text box that offers completions, after the ARIA combobox pattern.

import { get } from "./api.js";
import { fill, h, uniqueId } from "./dom.js";
import { counted } from "./format.js";
import { debounced, latestOnly } from "./pacing.js";

export const MOST_OPTIONS = 8;

/**
 * `complete(text)` resolves to `[{value, note}]`.
 * `onPick(value, wasOffered)` gets an option's value or, on Enter, what was typed, which may be nothing.
 */
export function combobox({ placeholder, complete, onPick = () => {} }) {
  let options = [];
  let active = -1;
  let wanted = false; // a reply that arrives after a pick or Escape must not reopen the list

  const list = h("ul.options", {
    id: uniqueId(),
    role: "listbox",
    "aria-label": "Completions",
    onmousedown: (event) => event.preventDefault(), // keeps the focus in the box
  });
  const input = h("input", {
    role: "combobox",
    placeholder,
    autocomplete: "off",
    autocapitalize: "none",
    spellcheck: "false",
    "aria-autocomplete": "list",
    "aria-controls": list.id,
    oninput: open,
    onclick: open,
    onblur: close,
    onkeydown,
  });
  // Completions are a convenience: when they fail, the box still takes what is typed.
  const lookUp = debounced(latestOnly(() => complete(input.value.trim()).catch(() => []), offer));

  function open() {
    wanted = true;
    highlight(-1);
    lookUp();
  }

  function close() {
    wanted = false;
    offer([]);
  }

  function offer(found) {
    options = wanted ? found : [];
    fill(list, options.map(option));
    list.hidden = options.length === 0;
    input.ariaExpanded = String(!list.hidden);
    highlight(-1);
  }

  function option({ value, note }) {
    const attributes = { id: uniqueId(), role: "option", onclick: () => pick(value, true) };
    return h("li", attributes, h("span", {}, value), note && h("small", {}, note));
  }

  function highlight(place) {
    active = place;
    [...list.children].forEach((each, at) => (each.ariaSelected = String(at === place)));
    input.setAttribute("aria-activedescendant", list.children[place]?.id ?? "");
    list.children[place]?.scrollIntoView({ block: "nearest" });
  }

  function pick(value, wasOffered) {
    input.value = value;
    close();
    onPick(value, wasOffered);
  }

  function onkeydown(event) {
    const keys = {
      ArrowDown: () => (list.hidden ? open() : highlight((active + 1) % options.length)),
      ArrowUp: () => highlight((active > 0 ? active : options.length) - 1),
      Enter: () => pick(options[active]?.value ?? input.value.trim(), active >= 0),
      Escape: close,
    };
    if (event.isComposing || !(event.key in keys)) return;
    event.preventDefault();
    keys[event.key]();
  }

  close();
  return { input, element: h("div.combobox", {}, input, list) };
}

/** Ids are matched exactly, so the likely cases of what was typed are tried too. */
export async function completeUser(text) {
  const lower = text.toLowerCase();
  const prefixes = new Set([text, lower, lower.replace(/(^|\s)\S/gu, (start) => start.toUpperCase())]);
  const pages = await Promise.all([...prefixes].map((prefix) => get("/v1/users", { prefix, n: MOST_OPTIONS })));
  const ids = new Set(pages.flatMap(({ users }) => users.map(({ id }) => id)));
  return [...ids].slice(0, MOST_OPTIONS).map((value) => ({ value }));
}

export async function completeTag(text) {
  const { tags } = await get("/v1/tags", { q: text, n: MOST_OPTIONS });
  return tags.map(({ tag, count }) => ({ value: tag, note: counted(count, "post") }));
}
