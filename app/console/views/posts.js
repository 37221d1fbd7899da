// Finding posts. The filters are in the address, as in `#/posts?tag=bread&show=hidden`.

import { get } from "../lib/api.js";
import { combobox, completeTag, completeUser } from "../lib/combobox.js";
import { h } from "../lib/dom.js";
import { day } from "../lib/format.js";
import { debounced } from "../lib/pacing.js";
import { pagedRegion } from "../lib/paging.js";
import { named, noPosts, postLink, visibility } from "../lib/posts.js";
import { unsavedNotice } from "../lib/unsaved.js";
import { badge, card, empty, field, page, postsAddress, select, tagLinks } from "../lib/widgets.js";

const PAGE = 25;
const LONGEST_SEARCH = 256;
const SHOWN = {
  "": { label: "All", query: {} },
  published: { label: "Published", query: { hidden: false, held: false } },
  hidden: { label: "Hidden", query: { hidden: true } },
  held: { label: "Held until their date", query: { held: true } },
};

export function postsView() {
  let filters = {};

  const tag = combobox({ placeholder: "Any", complete: completeTag, onPick: filter });
  const author = combobox({ placeholder: "Anyone", complete: completeUser, onPick: filter });
  const controls = {
    q: h("input", { type: "search", maxlength: LONGEST_SEARCH, oninput: debounced(filter) }),
    tag: tag.input,
    author: author.input,
    show: select(Object.entries(SHOWN).map(([value, { label }]) => [value, label])),
  };
  const unsaved = unsavedNotice();
  const list = pagedRegion({ selector: "ol.rows.posts", noun: "posts", load, row, ifEmpty });

  async function load(cursor) {
    const { show = "", ...rest } = filters;
    const { items, next } = await get("/v1/items", { ...rest, ...SHOWN[show].query, order: "newest", n: PAGE, cursor });
    return { entries: await named(items), next };
  }

  function ifEmpty() {
    if (Object.keys(filters).length === 0) return noPosts();
    return empty("list", "No post matches", h("a", { href: "#/posts" }, "Clear the filters"));
  }

  /** Takes up what the controls hold, and says whether that is new. */
  function readFilters() {
    const before = postsAddress(filters);
    const values = Object.entries(controls).map(([name, control]) => [name, control.value.trim()]);
    filters = Object.fromEntries(values.filter(([, value]) => value));
    return postsAddress(filters) !== before;
  }

  function filter() {
    if (!element.isConnected || !readFilters()) return;
    history.replaceState(null, "", postsAddress(filters));
    list.reset();
  }

  function open(_, asked) {
    for (const [name, control] of Object.entries(controls)) control.value = asked.get(name) ?? "";
    unsaved.refresh();
    if (readFilters()) list.reset();
    else list.refresh();
  }

  const toolbar = h(
    "div.toolbar",
    { role: "search", onchange: filter },
    field("Search titles", controls.q),
    field("Tag", tag.element),
    field("Author", author.element),
    field("Show", controls.show),
  );
  const summary = "Open a post to edit, publish, hide or delete it, and to see its related posts.";
  const element = page("Posts", summary, unsaved.element, toolbar, card("Newest first", list.element));
  return { element, open };
}

function row(item) {
  const { author, created_at, source, tags } = item;
  return h(
    "li",
    {},
    h(
      "div.main",
      {},
      h("h3", {}, postLink(item)),
      h(
        "p.facts",
        {},
        visibility(item),
        h("time", { datetime: created_at }, day(created_at)),
        author && h("bdi", {}, author),
        source && badge("from a file"),
      ),
    ),
    tags.length > 0 && tagLinks("Tags", tags),
  );
}
