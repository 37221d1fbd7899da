// Lists that grow a page at a time.

import { h } from "./dom.js";
import { action, region } from "./feedback.js";

/**
 * A region that lists `row(entry)`, which is an `li`, for the entries that `load(cursor)` gives as `{entries, next}`.
 * `refresh` keeps as many pages as were open, and `reset` goes back to one.
 */
export function pagedRegion({ selector, noun, load, row, ifEmpty }) {
  let opened = 1;
  const { element, refresh, reset } = region(draw);

  async function draw() {
    const list = h(selector);
    const more = h("button.button.more", { onclick: action(showMore) }, `More ${noun}`);
    let cursor = "";

    async function extend() {
      let entries;
      do ({ entries, next: cursor } = await load(cursor));
      while (entries.length === 0 && cursor);
      const rows = entries.map(row);
      for (const each of rows) each.tabIndex = -1;
      list.append(...rows);
      more.hidden = !cursor;
      return rows;
    }

    async function showMore() {
      const [first] = await extend();
      opened += 1;
      (first ?? list.lastChild).focus();
    }

    for (let page = 0; page < opened && cursor !== null; page++) await extend();
    return list.hasChildNodes() ? [list, more] : ifEmpty();
  }

  function startAgain() {
    opened = 1;
    return reset();
  }

  return { element, refresh, reset: startAgain };
}

/** One page, for `load`, of a list that the service gives whole. */
export function pageOf(all, cursor, size) {
  const end = Number(cursor) + size;
  return { entries: all.slice(end - size, end), next: end < all.length ? end : null };
}
