// Charts of accuracy, from versions' `scores`: each method in one version, and the default method in every version.

import { h } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { badge, bar, empty, hint, legend } from "../lib/widgets.js";
import { KINDS, METHODS, NDCG, TASKS } from "./measures.js";

const FEW_CASES = 100;

const measured = (scores, task) => scores[task]?.cases > 0;

export function methodCharts({ version, scores }) {
  const tasks = Object.keys(TASKS).filter((task) => measured(scores, task));
  if (tasks.length === 0) return empty("bars", "Too little history to measure", "Retrain once the site has grown.");
  return [
    hint(`Version ${version}, tested on the site's latest history, with the answers held back. ${NDCG}`),
    legend(KINDS),
    tasks.map((task) => methodChart(TASKS[task], scores[task])),
  ];
}

function methodChart({ title, depth, meaning }, { cases, ndcg }) {
  const bestFirst = Object.entries(ndcg).sort(([, a], [, b]) => b - a);
  const notes = [
    h("span.hint", {}, `nDCG@${depth} on ${counted(cases, "case")}`),
    cases < FEW_CASES && badge("few cases: a rough guide only", "warm"),
    h("span.reasons", {}, meaning),
  ];
  const rows = bestFirst.map(([name, score]) => row(name, METHODS[name]?.meaning, METHODS[name]?.kind, score));
  return chart(title, notes, rows);
}

export function versionCharts(models) {
  const charts = Object.entries(TASKS).map(([task, { title }]) => {
    const versionRow = ({ version, active, scores: { [task]: score } }) =>
      row(`Version ${version}`, counted(score.cases, "case"), active ? "blend" : "baseline", score.ndcg.blend);
    const rows = models.filter(({ scores }) => measured(scores, task)).map(versionRow);
    return rows.length > 1 && chart(`${title}, by version`, null, rows);
  });
  if (!charts.some(Boolean)) return hint("Once two versions have been measured, they are charted together here.");
  return [
    hint(
      "Each was tested on the history of its own day, so a gap may mean little. For a fair comparison, see Retrains.",
    ),
    legend({ blend: "Serving", baseline: "Kept" }),
    charts,
  ];
}

const chart = (title, notes, rows) =>
  h("table.chart", {}, h("caption", {}, h("h3", {}, title), notes), h("tbody", {}, rows));

const row = (name, note, kind, score) =>
  h(
    "tr",
    { "data-kind": kind ?? "baseline" },
    h("th", { scope: "row" }, h("span", {}, name), h("small.reasons", {}, note)),
    h("td", {}, bar(score), score.toFixed(3)),
  );
