// Model versions: their accuracy, rollback and retraining.

import { account, get, path, post } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { action, confirmed, region, toast } from "../lib/feedback.js";
import { megabytes, moment } from "../lib/format.js";
import { card, empty, needsAdmin, page } from "../lib/widgets.js";
import { accuracy } from "./accuracy.js";
import { retrainingPanel } from "./retraining.js";

const kept = async () => (await get("/v1/admin/models")).models;

export function modelView() {
  let charted = null; // the version in the chart, if it is not the serving one

  const chart = region(drawChart);
  const versions = region(drawVersions);
  const retraining = retrainingPanel(show);
  const content = h("div");
  const columns = h(
    "div.columns",
    {},
    card("Accuracy on this site", chart.element),
    h("div.stack", {}, retraining.element, card("Versions", versions.element)),
  );

  function show(version = null) {
    charted = version;
    return Promise.all([chart.refresh(), versions.refresh()]);
  }

  const isCharted = (model) => (charted ? model.version === charted : model.active);

  async function drawChart() {
    const model = (await kept()).find(isCharted);
    return model
      ? accuracy(model)
      : empty("bars", "Nothing measured yet", "Each retrain tests every method on this site.");
  }

  async function drawVersions() {
    const all = await kept();
    if (all.length === 0) return h("p.hint", {}, "None yet. Built-in weights serve until the first retrain.");
    const serving = all.find((model) => model.active)?.version ?? 0;
    return h(
      "ol.rows",
      {},
      all.map((model) => row(model, model.version < serving ? "Roll back" : "Switch")),
    );
  }

  function row(model, verb) {
    const { version, active, created_at, size } = model;
    const name = h(
      "button.version",
      { "aria-pressed": String(isCharted(model)), title: "Show its accuracy", onclick: () => show(version) },
      `Version ${version}`,
    );
    const onclick = action(() => activate(version, verb));
    return h(
      "li",
      {},
      h("div.main", {}, name, h("span.reasons", {}, `${moment(created_at)} · ${megabytes(size)}`)),
      active
        ? h("span.badge.good", {}, "serving")
        : h("button.button", { "aria-label": `${verb} to version ${version}`, onclick }, verb),
    );
  }

  async function activate(version, verb) {
    const consequence = "It will first learn all that has been written or deleted since it was trained.";
    if (!(await confirmed(`${verb} to version ${version}?`, consequence, verb))) return;
    await post(path`/v1/admin/models/${version}/activate`);
    toast(`Version ${version} is now serving.`);
    await show();
  }

  function open() {
    if (account.role !== "admin") return fill(content, needsAdmin("Retraining, versions and accuracy"));
    fill(content, columns);
    retraining.refresh();
    show();
  }

  const summary = "Tagloom learns from every write. A retrain refits it from scratch, and measures the result.";
  return { element: page("Model", summary, content), open };
}
