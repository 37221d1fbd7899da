// Building elements. A string always becomes text, so nothing that a site stores can act as markup.

const SVG = "http://www.w3.org/2000/svg";

const isPresent = (value) => value !== false && value !== null && value !== undefined;
const nodes = (children) => [children].flat(Infinity).filter(isPresent);
const nameOf = (control) => control.dataset.key ?? control.ariaLabel ?? control.textContent;

/** `h("button.quiet", { onclick }, "Save")`. Absent and false attributes and children are left out. */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (isPresent(value)) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...nodes(children));
  return element;
}

/** One of the symbols in index.html. */
export function icon(name) {
  const svg = document.createElementNS(SVG, "svg");
  svg.ariaHidden = "true";
  svg.appendChild(document.createElementNS(SVG, "use")).setAttribute("href", `#${name}`);
  return svg;
}

/** Replaces the children. If one had the focus, it passes to its namesake, or else to what has taken its place. */
export function fill(parent, ...children) {
  const focused = document.activeElement;
  const peers = () => [...parent.getElementsByTagName(focused.localName)];
  const place = peers().indexOf(focused);
  parent.replaceChildren(...nodes(children));
  if (place < 0) return;
  const now = peers();
  const heir = now.find((peer) => nameOf(peer) === nameOf(focused)) ?? now[place] ?? now.at(-1);
  if (!heir) parent.tabIndex = -1;
  (heir ?? parent).focus({ preventScroll: true });
}

let lastId = 0;
export const uniqueId = () => `id-${++lastId}`;
