// Starting a retrain, and following the latest one, whoever started it.

import { get, post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { action, region, toast, trouble } from "../lib/feedback.js";
import { moment, percent } from "../lib/format.js";
import { card, checkbox } from "../lib/widgets.js";

const POLL_MS = 500;

const isUnfinished = (job) => job?.state === "queued" || job?.state === "running";

export function retrainingPanel(onFinish) {
  let following = false;
  let timer;

  const status = region(drawStatus);
  const force = checkbox("Serve it even if it scores worse");
  const chooseTopics = checkbox("Search for the best number of topics");

  async function drawStatus() {
    const {
      jobs: [job],
    } = await get("/v1/admin/jobs", { n: 1 });
    if (following && !isUnfinished(job)) {
      toast(outcome(job));
      onFinish();
    }
    following = isUnfinished(job);
    clearTimeout(timer);
    if (following && element.isConnected) timer = setTimeout(status.refresh, POLL_MS);
    return job ? describe(job) : h("p.hint", {}, "The site has not been trained yet.");
  }

  async function retrain() {
    if (following) throw new Error("A retrain is already under way.");
    await post("/v1/admin/retrain", { force: force.input.checked, topics: chooseTopics.input.checked ? "auto" : null });
    following = true;
    await status.refresh();
  }

  const element = card(
    "Retrain",
    status.element,
    h("div", {}, force.element, chooseTopics.element),
    h("button.button.primary", { onclick: action(retrain) }, "Retrain now"),
  );
  return { element, refresh: status.refresh };
}

function describe(job) {
  if (isUnfinished(job)) {
    const label = job.state === "queued" ? "Waiting to start…" : `Training… ${percent(job.progress)}`;
    return h("label.progress", {}, label, h("progress", { value: job.progress }));
  }
  if (job.state !== "succeeded") return trouble(`${outcome(job)} ${job.error}`);
  return h("p.hint", {}, `The last retrain began on ${moment(job.created_at)}, and made version ${job.model}.`);
}

function outcome({ state, model }) {
  return {
    succeeded: `Version ${model} is now serving.`,
    rejected: "The new model scored worse, so the old one still serves.",
    failed: "The retrain failed, so the old model still serves.",
  }[state];
}
