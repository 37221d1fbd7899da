// The site's topics, beside its tags.

import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { action, region } from "../lib/feedback.js";
import { percent } from "../lib/format.js";
import { bar, card, chips, empty, page, reasons, tagLink, userLink } from "../lib/widgets.js";
import { tagPanel } from "./tags.js";

const PAGE = 12;
const HEADLINE_WORDS = 3;
const MOST_CHIPS = 5;

export function topicsView() {
  const topics = region(drawTopics);
  const tags = tagPanel(open);
  const element = page(
    "Topics and tags",
    "What the site is about, and how its tags relate.",
    h("div.columns.aside-first", {}, tags.element, card("Topics", topics.element)),
  );

  function open(tag) {
    tags.open(tag);
    topics.refresh();
  }

  return { element, open };
}

async function drawTopics() {
  const list = h("ol.rows.topics");
  const more = h("button.button", { onclick: action(showMore) }, "More topics");
  let cursor = "";

  async function extend() {
    const { topics, next } = await get("/v1/topics", { n: PAGE, cursor });
    const rows = topics.map(topic);
    list.append(...rows);
    cursor = next;
    more.hidden = !next;
    return rows;
  }

  async function showMore() {
    const [first] = await extend();
    first?.focus();
  }

  const rows = await extend();
  return rows.length > 0 ? [list, more] : empty("tag", "No topics yet", "Add some posts, then retrain the model.");
}

function topic({ share, words, tags, users }) {
  const line = (label, links) => links.length > 0 && [h("dt", {}, label), h("dd", {}, chips(label, links))];
  return h(
    "li",
    { tabindex: -1 },
    h("h3", {}, words.slice(0, HEADLINE_WORDS).join(", ") || tags[0] || "Unnamed topic"),
    h("span.confidence", { title: "Share of the site" }, bar(share), percent(share)),
    reasons(words.slice(HEADLINE_WORDS)),
    h(
      "dl",
      {},
      line(
        "Tags",
        tags.slice(0, MOST_CHIPS).map((tag) => tagLink(tag)),
      ),
      line("Authors", users.slice(0, MOST_CHIPS).map(userLink)),
    ),
  );
}
