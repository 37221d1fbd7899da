// Telling the user what is loading, what has happened and what went wrong.

import { fill, h, icon, uniqueId } from "./dom.js";
import { latestOnly } from "./pacing.js";

const TOAST_MS = 6000;

/** An area that shows what `draw` resolves to: a placeholder until then, and the error if it fails. */
export function region(draw) {
  const element = h("div.region", {}, h("div.skeleton", { role: "img", "aria-label": "Loading" }));
  const refresh = latestOnly(
    () => {
      element.ariaBusy = "true";
      return draw().catch((error) => trouble(error.message, h("button.button", { onclick: refresh }, "Try again")));
    },
    (content) => {
      element.ariaBusy = "false";
      fill(element, content);
    },
  );
  return { element, refresh };
}

export const trouble = (message, remedy) =>
  h("div.notice.trouble", { role: "alert" }, icon("alert"), h("p", {}, message), remedy);

export const toast = (message) => flash(h("p.toast", {}, message));

function flash(note) {
  document.querySelector("#toasts").replaceChildren(note);
  setTimeout(() => note.remove(), TOAST_MS);
}

/** A handler for a control that writes. It ignores presses while it works, and reports a failure. */
export function action(work) {
  return async (event) => {
    event.preventDefault();
    const control = event.submitter ?? event.currentTarget;
    if (control.ariaDisabled === "true") return;
    control.ariaDisabled = "true"; // `disabled` would drop the focus
    try {
      await work();
    } catch (error) {
      flash(h("p.toast.trouble", {}, error.message));
    } finally {
      control.ariaDisabled = null;
    }
  };
}

/** Resolves to whether the user went ahead. */
export function confirmed(question, consequence, verb) {
  const id = uniqueId();
  const answers = [h("button.button", {}, "Cancel"), h("button.button.primary", { value: "yes" }, verb)];
  const dialog = h(
    "dialog.card",
    { "aria-labelledby": id },
    h("h2", { id }, question),
    h("p", {}, consequence),
    h("form.actions", { method: "dialog" }, answers),
  );
  document.body.appendChild(dialog).showModal();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    }),
  );
}
