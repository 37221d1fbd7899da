// Asks for the key.

import { signIn } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { action, trouble } from "../lib/feedback.js";
import { field, hint } from "../lib/widgets.js";

export function signInView() {
  const key = h("input", { type: "password", required: true, autocomplete: "off" });
  const complaint = h("div");

  function open(message) {
    fill(complaint, message && trouble(message));
    key.focus();
    key.select();
  }

  const element = h(
    "form.card.sign-in",
    { onsubmit: action(() => signIn(key.value.trim()).catch((error) => open(error.message))) },
    h("h1", { tabindex: -1 }, "Sign in"),
    h("p", {}, "The API key lets you write and browse. The admin key also lets you review, merge, block and retrain."),
    field("Key", key),
    complaint,
    h("button.button.primary", {}, "Open the console"),
    hint(
      "Unless you set your own, the keys are in the files ",
      h("code", {}, "admin-key"),
      " and ",
      h("code", {}, "api-key"),
      " in Tagloom's data folder, which is usually ",
      h("code", {}, "tagloom-data"),
      ". The server prints the path as it starts. This tab forgets the key when you close it.",
    ),
  );
  return { element, open };
}
