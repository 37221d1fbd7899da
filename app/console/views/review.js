// The tags that posts lack, the surest first, to accept or refuse by keyboard.

import { get, isAdmin, post } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { trouble } from "../lib/feedback.js";
import { oneAtATime } from "../lib/pacing.js";
import { pagedRegion } from "../lib/paging.js";
import { named, postLink, revise, unlessNoPosts } from "../lib/posts.js";
import { badge, card, checkbox, confidence, empty, needsAdmin, notice, page, reasons } from "../lib/widgets.js";

const PAGE = 25;
const KEYS = { A: "accept", R: "refuse", U: "undo", "↓ or J": "next", "↑ or K": "previous" };
const DECISIONS = {
  accept: {
    done: "accepted",
    make: (id, tag) => revise(id, {}, { add: [tag] }),
    undo: (id, tag) => revise(id, {}, { drop: [tag] }),
  },
  refuse: {
    done: "refused",
    make: (item, tag) => post("/v1/admin/review/refuse", { item, tags: [tag] }),
    undo: (item, tag) => post("/v1/admin/review/allow", { item, tags: [tag] }),
  },
};

export function reviewView() {
  let undoable = []; // a function for each decision that stands, the latest last

  // Keys need not wait for the service, and two tags for one post cannot overwrite each other.
  const inTurn = oneAtATime();
  const untagged = checkbox("Only posts that have no tags");
  const aboutFiles = notice("alert", [
    "The next import drops a tag that you accept here for a post from a file. ",
    h("code", {}, "tagloom retag"),
    " writes tags into the files, and leaves out those that you refuse.",
  ]);
  const queue = pagedRegion({ selector: "ol.rows.queue", noun: "proposals", load, row, ifEmpty });
  untagged.input.addEventListener("change", start);

  async function load(cursor) {
    const query = { n: PAGE, cursor, untagged: untagged.input.checked };
    const { missing, next } = await inTurn(() => get("/v1/admin/review", query));
    if (missing.some(({ item }) => item.source)) aboutFiles.hidden = false;
    const items = await named(missing.map(({ item }) => item));
    return { entries: missing.map((proposal, place) => ({ ...proposal, item: items[place] })), next };
  }

  function row(proposal) {
    const { item, tag } = proposal;
    const controls = h("div.actions");
    const complaint = h("div.complaint");
    const element = h("li", { onkeydown }, describe(proposal), controls, complaint);
    let decision = null;

    function show(now) {
      decision = now;
      undoable = undoable.filter((each) => each !== undo);
      if (decision) undoable.push(undo);
      element.classList.toggle("decided", decision !== null);
      const button = (label, onclick) =>
        h("button.button", { "aria-label": `${label} ${tag} for ${item.name}`, onclick }, label);
      fill(
        controls,
        decision
          ? [badge(decision.done, decision === DECISIONS.accept ? "good" : "warm"), button("Undo", undo)]
          : [button("Accept", () => decide(DECISIONS.accept)), button("Refuse", () => decide(DECISIONS.refuse))],
      );
    }

    /** Shows the change at once, and takes it back if it cannot be stored. */
    function change(to, write) {
      const before = decision;
      show(to);
      fill(complaint);
      inTurn(() => write(item.id, tag)).catch((error) => {
        show(before);
        fill(complaint, trouble(`This was not stored. ${error.message}`));
        element.focus();
      });
    }

    function decide(chosen) {
      if (!decision) change(chosen, chosen.make);
      next();
    }

    function undo() {
      change(null, decision.undo);
      element.focus();
    }

    function next() {
      const more = queue.element.querySelector(".more:not([hidden])");
      (element.nextSibling ?? element).focus();
      if (!element.nextSibling) more?.click();
    }

    function onkeydown(event) {
      const previous = () => element.previousSibling?.focus();
      const moves = { ARROWDOWN: next, J: next, ARROWUP: previous, K: previous };
      const writes = { A: () => decide(DECISIONS.accept), R: () => decide(DECISIONS.refuse), U: undoLatest };
      const act = moves[keyOf(event)] ?? (!event.repeat && writes[keyOf(event)]);
      if (!act || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      act();
    }

    show(null);
    return element;
  }

  const undoLatest = () => undoable.at(-1)?.();

  async function start() {
    undoable = [];
    aboutFiles.hidden = true;
    const focused = document.activeElement;
    await queue.reset();
    if (document.activeElement === focused) queue.element.querySelector("li")?.focus({ preventScroll: true });
  }

  function open() {
    fill(content, isAdmin() ? missing : needsAdmin("Proposals and refusals"));
    if (isAdmin()) start();
  }

  const legend = Object.entries(KEYS).map(([key, meaning]) => h("span", {}, h("kbd", {}, key), ` ${meaning}`));
  const missing = card("Missing tags", h("p.facts", {}, legend), untagged.element, aboutFiles, queue.element);
  const content = h("div");
  const summary = "Tags that your posts seem to lack, the surest first. One that you refuse is not proposed again.";
  return { element: page("Review", summary, content), open };
}

/** On a keyboard without Latin letters, a letter's key is known by its place. */
const keyOf = ({ key, code }) => (/^[ -~]+$/.test(key) ? key : code.replace("Key", "")).toUpperCase();

const ifEmpty = () => unlessNoPosts(empty("tick", "Nothing to review", "No post lacks a tag that Tagloom is sure of."));

function describe({ item, tag, score, new: isNew, reasons: why }) {
  return [
    h("div.proposal", {}, h("span.chip", {}, tag), isNew && badge("new", "warm"), confidence(score), reasons(why)),
    h(
      "div.main",
      {},
      h("h3", {}, postLink(item)),
      h("p.facts", {}, item.source && badge("from a file"), `Has ${item.tags.join(", ") || "no tags"}`),
    ),
  ];
}
