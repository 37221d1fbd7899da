// The parts that the views are made of.

import { path, signOut } from "./api.js";
import { h, icon, uniqueId } from "./dom.js";
import { percent } from "./format.js";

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

/** From `[[value, label]]`. */
export const select = (options) =>
  h(
    "select",
    {},
    options.map(([value, label]) => h("option", { value }, label)),
  );

/** Radio buttons in a row, from `{value: label}`. The first starts chosen. */
export function segmented(legend, labels, onPick) {
  const name = uniqueId();
  const option = ([value, label], place) =>
    h("label", {}, h("input", { type: "radio", name, checked: place === 0, onchange: () => onPick(value) }), label);
  return h("fieldset", {}, h("legend", {}, legend), h("div.segmented", {}, Object.entries(labels).map(option)));
}

export const empty = (symbol, title, advice) =>
  h("div.empty", {}, icon(symbol), h("strong", {}, title), h("p", {}, advice));

export const hint = (...text) => h("p.hint", {}, text);

/** `tone` is "good", "warm", or left out. */
export const badge = (text, tone = "plain") => h(`span.badge.${tone}`, {}, text);

export const notice = (symbol, text, remedy) => h("div.notice", {}, icon(symbol), h("p", {}, text), remedy);

export const needsAdmin = (what) =>
  notice("lock", `${what} need the admin key.`, h("button.button", { onclick: signOut }, "Change key"));

/** A bar that repeats a figure written beside it. */
export function bar(share) {
  const element = h("span.bar", { "aria-hidden": "true" });
  element.style.setProperty("--share", share);
  return element;
}

export const confidence = (share, figure = percent(share)) => h("span.confidence", {}, bar(share), figure);

/** The key to a chart's colours, from `{kind: label}`. */
export function legend(labels) {
  const keys = Object.entries(labels).map(([kind, label]) => h("li", { "data-kind": kind }, label));
  return h("ul.legend", { "aria-hidden": "true" }, keys);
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

export const postAddress = (id) => path`#/write/${id}`;
export const postsAddress = (filters) => `#/posts?${new URLSearchParams(filters)}`;
export const tagAddress = (tag) => path`#/tags/${tag}`;
export const userAddress = (user) => path`#/recommend/${user}`;
export const tagLink = (tag, ...more) => h("a.chip", { href: tagAddress(tag) }, h("bdi", {}, tag), more);
export const tagLinks = (label, tags) =>
  chips(
    label,
    tags.map((tag) => tagLink(tag)),
  );
export const userLink = (user) => h("a.chip.plain", { href: userAddress(user) }, user);

/** A link to a stored URL, or nothing unless that is a web address. */
export const webLink = (url, text) =>
  /^https?:\/\//i.test(url ?? "") && h("a", { href: url, target: "_blank", rel: "noreferrer" }, text);
