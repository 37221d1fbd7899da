// A chart of each method's accuracy, from a version's `scores`.

import { h } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { bar, empty } from "../lib/widgets.js";

const FEW_CASES = 100;
const TASKS = {
  tags: { title: "Tags for posts", depth: 5 },
  bookmarks: { title: "Tags for bookmarks", depth: 5 },
  items: { title: "Recommendations", depth: 10 },
};
const PAPER_METHODS = new Set(["tsm", "tsm-personal", "fusion-direct", "fusion-cut", "mcts"]);
const KINDS = { blend: "The default", paper: "Other methods", baseline: "Plain baselines" };

const kindOf = (method) => (method === "blend" ? "blend" : PAPER_METHODS.has(method) ? "paper" : "baseline");

export function accuracy({ version, scores }) {
  const tasks = Object.keys(TASKS).filter((task) => scores[task]?.cases > 0);
  if (tasks.length === 0) return empty("bars", "Too little history to measure", "Retrain once the site has grown.");
  const key = ([kind, label]) => h("li", { "data-kind": kind }, label);
  return [
    h("p.hint", {}, `Version ${version}, tested on the site's latest history. A perfect ranking scores 1.`),
    h("ul.legend", { "aria-hidden": "true" }, Object.entries(KINDS).map(key)),
    tasks.map((task) => chart(TASKS[task], scores[task])),
  ];
}

function chart({ title, depth }, { cases, ndcg }) {
  const row = ([method, score]) =>
    h(
      "tr",
      { "data-kind": kindOf(method) },
      h("th", { scope: "row" }, method),
      h("td", {}, bar(score), score.toFixed(3)),
    );
  const caption = h(
    "caption",
    {},
    h("h3", {}, title),
    h("span.hint", {}, `nDCG@${depth} on ${counted(cases, "case")}`),
    cases < FEW_CASES && h("span.badge.warm", {}, "few cases: a rough guide only"),
  );
  const bestFirst = Object.entries(ndcg).sort(([, a], [, b]) => b - a);
  return h("table.chart", {}, caption, h("tbody", {}, bestFirst.map(row)));
}
