// The parts that the views are made of.

import { path, signOut } from "./api.js";
import { h, icon, uniqueId } from "./dom.js";

export const page = (title, summary, ...content) =>
  h("div.page", {}, h("header", {}, h("h1", { tabindex: -1 }, title), h("p", {}, summary)), content);

export function card(title, ...content) {
  const id = uniqueId();
  return h("section.card", { "aria-labelledby": id }, h("h2", { id }, title), content);
}

/** `control` is an input, or holds one. */
export function field(label, control) {
  const input = control.querySelector("input") ?? control;
  input.id = uniqueId();
  return h("div.field", {}, h("label", { for: input.id }, label), control);
}

export function checkbox(label) {
  const input = h("input", { type: "checkbox" });
  return { input, element: h("label.check", {}, input, label) };
}

/** Radio buttons in a row, from `{value: label}`. The first starts chosen. */
export function segmented(legend, labels, onPick) {
  const name = uniqueId();
  const option = ([value, label], place) =>
    h("label", {}, h("input", { type: "radio", name, checked: place === 0, onchange: () => onPick(value) }), label);
  return h("fieldset", {}, h("legend", {}, legend), h("div.segmented", {}, Object.entries(labels).map(option)));
}

export const empty = (symbol, title, advice) =>
  h("div.empty", {}, icon(symbol), h("strong", {}, title), h("p", {}, advice));

export const needsAdmin = (what) =>
  h(
    "div.notice",
    {},
    icon("lock"),
    h("p", {}, `${what} need the admin key.`),
    h("button.button", { onclick: signOut }, "Change key"),
  );

/** A bar that repeats a figure written beside it. */
export function bar(share) {
  const element = h("span.bar", { "aria-hidden": "true" });
  element.style.setProperty("--share", share);
  return element;
}

export const reasons = (list) => list.length > 0 && h("span.reasons", {}, list.join(" · "));

export const chips = (label, items) =>
  h(
    "ul.chips",
    { "aria-label": label },
    items.map((item) => h("li", {}, item)),
  );

export const removableChip = (text, verb, onclick) =>
  h("button.chip.solid", { type: "button", "aria-label": `${verb} ${text}`, onclick }, text, icon("cross"));

export const tagAddress = (tag) => path`#/topics/${tag}`;
export const userAddress = (user) => path`#/recommend/${user}`;
export const tagLink = (tag, ...more) => h("a.chip", { href: tagAddress(tag) }, tag, more);
export const userLink = (user) => h("a.chip.plain", { href: userAddress(user) }, user);

/** An item's name, linked only if its URL is a web address. */
export function itemLink({ id, title, url }) {
  const name = title || id;
  return /^https?:\/\//i.test(url ?? "") ? h("a", { href: url, target: "_blank", rel: "noreferrer" }, name) : name;
}
