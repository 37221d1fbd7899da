// Model versions: their accuracy, rollback and retraining; and how much the site is used.

import { get, isAdmin, path, post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { action, confirmed, region, toast } from "../lib/feedback.js";
import { counted, megabytes, moment } from "../lib/format.js";
import { hasPosts, noPosts } from "../lib/posts.js";
import { badge, card, empty, hint, needsAdmin, page } from "../lib/widgets.js";
import { methodCharts, versionCharts } from "./accuracy.js";
import { drawRetrains, retrainingPanel } from "./retraining.js";
import { drawUsage } from "./usage.js";

const PINNED = "Automatic retraining waits until you unpin it, or ask for a retrain.";

const kept = async () => (await get("/v1/admin/models")).models;

export function modelView() {
  let charted = null; // the version whose methods are charted, if it is not the serving one

  const content = region(draw);
  const methods = region(drawMethods);
  const versions = region(drawVersions);
  const together = region(async () => versionCharts(await kept()));
  const retrains = region(drawRetrains);
  const usage = region(drawUsage);
  const retraining = retrainingPanel(show);
  const columns = h(
    "div.columns.aside-first",
    {},
    h("div.stack", {}, retraining.element, card("Versions", versions.element), card("Retrains", retrains.element)),
    h(
      "div.stack",
      {},
      card("Accuracy on this site", methods.element),
      card("Accuracy by version", together.element),
      card("Usage", usage.element),
    ),
  );

  async function draw() {
    if (!isAdmin()) return needsAdmin("Retraining, versions and accuracy");
    return (await hasPosts()) ? columns : card("Nothing to train on", noPosts());
  }

  async function open() {
    await content.reset();
    if (columns.isConnected) await Promise.all([retraining.refresh(), usage.refresh(), show()]);
  }

  function show(version = null) {
    charted = version;
    return Promise.all([methods, versions, together, retrains].map((each) => each.refresh()));
  }

  const isCharted = (model) => (charted ? model.version === charted : model.active);

  async function drawMethods() {
    const model = (await kept()).find(isCharted);
    if (model) return methodCharts(model);
    return empty("bars", "Nothing measured yet", "Each retrain tests every method on this site.");
  }

  async function drawVersions() {
    const all = await kept();
    if (all.length === 0) return hint("None yet. Built-in weights serve until the first retrain.");
    const serving = all.find((model) => model.active)?.version ?? 0;
    const rows = all.map((model, place) => row(model, model.version < serving ? "Roll back" : "Switch", place > 0));
    return h("ol.rows", {}, rows);
  }

  function row(model, verb, willPin) {
    const { version, active, pinned } = model;
    const name = h(
      "button.version",
      { "aria-pressed": String(isCharted(model)), title: "Show its accuracy", onclick: () => show(version) },
      `Version ${version}`,
    );
    const button = (text, label, work) => h("button.button", { "aria-label": label, onclick: action(work) }, text);
    const pinning = pinned ? "Unpin" : "Pin";
    return h(
      "li",
      {},
      h(
        "div.main",
        {},
        h("p.facts", {}, name, active && badge("serving", "good"), pinned && badge("pinned", "warm")),
        facts(model),
      ),
      active
        ? button(pinning, `${pinning} version ${version}`, () => pin(version, !pinned))
        : button(verb, `${verb} to version ${version}`, () => activate(version, verb, willPin)),
    );
  }

  async function activate(version, verb, willPin) {
    const catchUp = "It will first learn all that has been written or deleted since it was trained.";
    const consequence = willPin ? `${catchUp} It will be pinned. ${PINNED}` : catchUp;
    if (!(await confirmed(`${verb} to version ${version}?`, consequence, verb))) return;
    await post(path`/v1/admin/models/${version}/activate`);
    toast(`Version ${version} is now serving.`);
    await show();
  }

  async function pin(version, wanted) {
    // Pinning activates, so it must not bring back a version that a retrain has replaced since the list was drawn.
    const isServing = (await kept()).some((model) => model.active && model.version === version);
    if (isServing) await post(path`/v1/admin/models/${version}/activate`, { pin: wanted });
    toast(`Version ${version} is ${isServing ? (wanted ? "pinned" : "unpinned") : "no longer serving"}.`);
    await show();
  }

  const summary = "Tagloom learns from every write. A retrain refits it from scratch, and measures the result.";
  return { element: page("Model", summary, content.element), open };
}

function facts({ created_at, size, topics, topics_chosen, pinned, pruned_next }) {
  const lines = [
    `${moment(created_at)} · ${megabytes(size)}`,
    topics !== null &&
      `${counted(topics, "topic")}, ${topics_chosen ? "a choice that retrains keep" : "by the site's size"}`,
    pinned && PINNED,
    pruned_next && "The next retrain will delete it.",
  ];
  return lines.filter(Boolean).map((line) => h("span.reasons", {}, line));
}
