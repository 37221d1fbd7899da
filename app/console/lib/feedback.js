// Telling the user what is loading, what has happened and what went wrong.

import { fill, h, icon, uniqueId } from "./dom.js";
import { latestOnly } from "./pacing.js";

const TOAST_MS = 6000;

/**
 * An area that shows what `draw` resolves to: a placeholder until then, and the error if it fails.
 * `refresh` leaves what is there until the reply comes. `reset`, for a new subject, clears it at once.
 */
export function region(draw) {
  const placeholder = h("div.skeleton", { role: "img", "aria-label": "Loading" });
  const element = h("div.region", {}, placeholder);
  const refresh = latestOnly(
    async () => {
      element.ariaBusy = "true";
      try {
        return await draw();
      } catch (error) {
        return trouble(error.message, h("button.button", { onclick: reset }, "Try again"));
      }
    },
    (content) => {
      element.ariaBusy = "false";
      fill(element, content);
    },
  );

  function reset() {
    fill(element, placeholder);
    return refresh();
  }

  return { element, refresh, reset };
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

/** Resolves to the verb that the user chose, or to "" if they did not go ahead. */
export function confirmed(question, consequence, ...verbs) {
  const id = uniqueId();
  const answers = verbs.map((verb) => h("button.button.primary", { value: verb }, verb));
  const dialog = h(
    "dialog.card",
    { "aria-labelledby": id },
    h("h2", { id }, question),
    h("div.report", {}, consequence),
    h("form.actions", { method: "dialog" }, h("button.button", {}, "Cancel"), answers),
  );
  document.body.appendChild(dialog).showModal();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue);
    }),
  );
}
