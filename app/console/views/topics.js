// The site's topics, the largest first.

import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { pagedRegion } from "../lib/paging.js";
import { chips, confidence, empty, reasons, tagLinks, userLink } from "../lib/widgets.js";

const PAGE = 12;
const HEADLINE_WORDS = 3;
const MOST_CHIPS = 5;

export const topicList = () =>
  pagedRegion({
    selector: "ol.rows.topics",
    noun: "topics",
    async load(cursor) {
      const { topics, next } = await get("/v1/topics", { n: PAGE, cursor });
      return { entries: topics, next };
    },
    row,
    ifEmpty: () => empty("tag", "No topics yet", "They come from the first retrain on your posts."),
  });

function row({ share, words, tags, users }) {
  const line = (label, list) => [h("dt", {}, label), h("dd", {}, list)];
  return h(
    "li",
    {},
    h("h3", {}, words.slice(0, HEADLINE_WORDS).join(", ") || tags[0] || "Unnamed topic"),
    h("span", { title: "Share of the site" }, confidence(share)),
    reasons(words.slice(HEADLINE_WORDS)),
    h(
      "dl",
      {},
      tags.length > 0 && line("Tags", tagLinks("Tags", tags.slice(0, MOST_CHIPS))),
      users.length > 0 && line("Authors", chips("Authors", users.slice(0, MOST_CHIPS).map(userLink))),
    ),
  );
}
