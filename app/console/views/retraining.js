// Starting a retrain, following the latest one, whoever started it, and saying what each came to.

import { get, post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { action, region, toast, trouble } from "../lib/feedback.js";
import { counted, moment, percent, signed } from "../lib/format.js";
import { badge, card, checkbox, field, hint, select } from "../lib/widgets.js";
import { TASKS } from "./measures.js";

const POLL_MS = 500;
const RETRY_MS = 2000;
const EARLIER = 10;
const TOPICS = { "": "As now", auto: "Search for the best number", default: "Go by the site's size" };
const CAUSES = {
  request: "asked for",
  activity: "automatic: enough had changed",
  erasure: "automatic: to forget what was deleted",
  repair: "automatic: the stored model could not be read",
};
const VERDICTS = {
  better: "It is better than the version that it replaced.",
  same: "It is about as good as the version that it replaced.",
  worse: "It is worse than the version that it replaced.",
  "not compared": "Nothing was compared.",
};
const CHANGES = { better: "better", same: "within chance", worse: "worse" };

const isUnfinished = (job) => job?.state === "queued" || job?.state === "running";
const latestJobs = async (n) => (await get("/v1/admin/jobs", { n })).jobs;

export function retrainingPanel(onFinish) {
  let following = false;
  let timer;

  const status = region(drawStatus);
  const force = checkbox("Serve it even if it scores worse");
  const topics = select(Object.entries(TOPICS));

  function poll(wait) {
    clearTimeout(timer);
    if (following && element.isConnected) timer = setTimeout(status.refresh, wait);
  }

  async function drawStatus() {
    const [job] = await latestJobs(1).catch((error) => {
      poll(RETRY_MS);
      throw error;
    });
    if (following && job && !isUnfinished(job)) {
      toast(job.state === "succeeded" ? `Version ${job.model} is now serving. ${verdictOf(job)}` : outcome(job));
      onFinish();
    }
    following = isUnfinished(job);
    poll(POLL_MS);
    if (!job) return hint("The site has not been trained yet.");
    return following ? progress(job) : report(job);
  }

  async function retrain() {
    const isBusy = isUnfinished((await latestJobs(1))[0]);
    if (isBusy) toast("A retrain is already under way.");
    else await post("/v1/admin/retrain", { force: force.input.checked, topics: topics.value || null });
    following = true;
    await status.refresh();
  }

  const element = card(
    "Retrain",
    status.element,
    field("Number of topics", topics),
    force.element,
    h("button.button.primary", { onclick: action(retrain) }, "Retrain now"),
  );
  return { element, refresh: status.refresh };
}

export async function drawRetrains() {
  const finished = (await latestJobs(EARLIER)).filter((job) => !isUnfinished(job));
  const row = (job) => h("li", {}, h("div.main.report", {}, report(job)));
  return finished.length > 0 ? h("ol.rows", {}, finished.map(row)) : hint("None has finished yet.");
}

function progress({ state, progress: share }) {
  const label = state === "queued" ? "Waiting to start…" : `Training… ${percent(share)}`;
  return h("label.progress", {}, label, h("progress", { value: share }));
}

function report(job) {
  const { state, reason, error, comparison, override, created_at } = job;
  const tasks = Object.entries(comparison?.tasks ?? {});
  return [
    h("p.facts", {}, moment(created_at), badge(CAUSES[reason] ?? reason)),
    state === "succeeded" ? h("p", {}, outcome(job), " ", verdictOf(job)) : trouble(`${outcome(job)} ${error}`),
    tasks.length > 0 ? h("ul.hint", {}, tasks.map(change)) : state === "succeeded" && hint(comparison?.reason),
    override && hint(override),
  ];
}

function change([task, { cases, old, new: now, verdict }]) {
  const figures = `${old.toFixed(3)} → ${now.toFixed(3)} (${signed(now - old)}, ${CHANGES[verdict]})`;
  return h("li", {}, `${TASKS[task]?.title ?? task}: nDCG ${figures} on the same ${counted(cases, "case")}`);
}

const verdictOf = ({ comparison }) => VERDICTS[comparison?.verdict ?? "not compared"];

function outcome({ state, model }) {
  return {
    succeeded: `It made version ${model}.`,
    rejected: "The new model was rejected, so the old one went on serving.",
    failed: "The retrain failed, so the old model went on serving.",
  }[state];
}
