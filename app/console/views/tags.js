// The site's tags and topics, and what can be done to keep them tidy.

import { get, isAdmin } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { action, region } from "../lib/feedback.js";
import { counted, day } from "../lib/format.js";
import { debounced } from "../lib/pacing.js";
import { pageOf, pagedRegion } from "../lib/paging.js";
import { unlessNoPosts } from "../lib/posts.js";
import { card, chips, field, hint, needsAdmin, page, removableChip, tagLink } from "../lib/widgets.js";
import { tagDetail } from "./tag-detail.js";
import { merge, unblock, undoMerge, vocabulary } from "./tag-upkeep.js";
import { topicList } from "./topics.js";

const TAGS_PAGE = 60;
const ROWS_PAGE = 6;
const LONGEST_SEARCH = 256;
const DIFFERENCES = { punctuation: "punctuation", accents: "accents", plural: "a plural", spelling: "spelling" };

export function tagsView() {
  const search = h("input", { type: "search", placeholder: "Any part of its name", maxlength: LONGEST_SEARCH });
  const listing = tagList(search);
  const detail = tagDetail();
  const topics = topicList();
  const upkeep = { "Likely duplicates": duplicateList(), Merges: mergeList(), Blocked: region(drawBlocked) };
  const upkeepCards = Object.entries(upkeep).map(([title, { element }]) => card(title, element));
  const aside = h("div.stack");

  function refreshLists() {
    for (const each of [listing, topics, ...(isAdmin() ? Object.values(upkeep) : [])]) each.refresh();
  }

  function open(tag) {
    fill(aside, isAdmin() ? upkeepCards : needsAdmin("Duplicates, merges and blocks"));
    detail.open(tag);
    refreshLists();
  }

  search.addEventListener("input", debounced(listing.reset));
  vocabulary.addEventListener("change", refreshLists);
  const tags = h(
    "div.stack",
    {},
    detail.element,
    card("Most used first", field("Find a tag", search), listing.element),
  );
  const element = page(
    "Tags",
    "What the site is about, and how its tags relate.",
    h("div.columns.tags", {}, tags, aside, card("Topics", topics.element)),
  );
  return { element, open };
}

const countedTag = (tag, count) => tagLink(tag, h("small", {}, count));

const tagList = (search) =>
  pagedRegion({
    selector: "ul.chips",
    noun: "tags",
    async load(cursor) {
      const { tags, next } = await get("/v1/tags", { q: search.value.trim(), n: TAGS_PAGE, cursor });
      return { entries: tags, next };
    },
    row: ({ tag, count }) => h("li", {}, countedTag(tag, count)),
    ifEmpty: () => (search.value.trim() ? hint("No tag has that in its name.") : unlessNoPosts(hint("No tags yet."))),
  });

const duplicateList = () =>
  pagedRegion({
    selector: "ol.rows",
    noun: "duplicates",
    load: async (cursor) => pageOf((await get("/v1/admin/tags/duplicates")).duplicates, cursor, ROWS_PAGE),
    row: ({ tag, count, into, into_count, reason }) =>
      h(
        "li",
        {},
        h(
          "div.main",
          {},
          h("p.facts", {}, countedTag(tag, count), "into", countedTag(into, into_count)),
          h("span.reasons", {}, `They differ in ${DIFFERENCES[reason] ?? reason}`),
        ),
        h(
          "button.button",
          { "aria-label": `Merge ${tag} into ${into}`, onclick: action(() => merge(tag, into)) },
          "Merge",
        ),
      ),
    ifEmpty: () => hint("No two tags look like spellings of one."),
  });

const mergeList = () =>
  pagedRegion({
    selector: "ol.rows",
    noun: "merges",
    async load(cursor) {
      const { merges, next } = await get("/v1/admin/tags/merges", { n: ROWS_PAGE, cursor });
      return { entries: merges, next };
    },
    row({ id, tags, into, posts, created_at }) {
      const name = `“${tags.join("”, “")}” into “${into}”`;
      const facts = [day(created_at), posts !== null && ` · changed ${counted(posts, "post")}`];
      return h(
        "li",
        {},
        h("div.main", {}, name, h("span.reasons", {}, facts)),
        h("button.button", { "aria-label": `Undo ${name}`, onclick: action(() => undoMerge(id, name)) }, "Undo"),
      );
    },
    ifEmpty: () => hint("None. A merge can be undone here."),
  });

async function drawBlocked() {
  const { tags } = await get("/v1/admin/tags/blocked");
  if (tags.length === 0) return hint("None. Pick a tag to block it, and it is no longer suggested.");
  const chip = (tag) =>
    removableChip(
      tag,
      "Unblock",
      action(() => unblock(tag)),
    );
  return chips("Blocked tags", tags.map(chip));
}
