// The editors that hold unsaved changes. They last until the tab is reloaded or closed, which then asks first.

import { fill, h } from "./dom.js";
import { postLink } from "./posts.js";
import { notice } from "./widgets.js";

const editors = new Set();
const changes = new EventTarget();

export function markUnsaved(editor, isUnsaved) {
  if (isUnsaved) editors.add(editor);
  else editors.delete(editor);
  changes.dispatchEvent(new Event("change"));
}

export const unsavedEditor = (id) => [...editors].find((editor) => editor.id === id);

/** Links to the unsaved posts that are not on the screen. */
export function unsavedNotice() {
  const element = h("div");

  function refresh() {
    const away = [...editors].filter((editor) => !editor.element.isConnected);
    const links = away.map((editor, place) => [place > 0 && " · ", postLink({ id: editor.id, name: editor.name() })]);
    fill(element, away.length > 0 && notice("alert", ["Not saved yet: ", links]));
  }

  changes.addEventListener("change", refresh);
  return { element, refresh };
}

addEventListener("beforeunload", (event) => editors.size > 0 && event.preventDefault());
