// Writing a new post at `#/write`, or editing a stored one at `#/write/id`.

import { get, ifUnknown, path } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { region } from "../lib/feedback.js";
import { hasPosts, howToAddPosts } from "../lib/posts.js";
import { unsavedEditor, unsavedNotice } from "../lib/unsaved.js";
import { empty, notice, page, postAddress } from "../lib/widgets.js";
import { postEditor } from "./editor.js";

export function writeView() {
  let id = "";
  let blank = null; // the editor at `#/write`

  const content = region(draw);
  const unsaved = unsavedNotice();
  const welcome = h("div");

  // Each post has an editor of its own, so a late reply can never reach another's.
  const editorFor = (item) => postEditor(item, { onCreate, onNew });

  async function draw() {
    if (!id) return (blank ??= editorFor(null)).element;
    const kept = unsavedEditor(id);
    if (kept) return kept.element;
    const item = await get(path`/v1/items/${id}`).catch(ifUnknown);
    return item ? editorFor(item).element : empty("pen", "No such post", "It was deleted, or was never saved.");
  }

  function onCreate(editor) {
    if (editor === blank) blank = null;
    if (editor.element.isConnected) history.replaceState(null, "", postAddress((id = editor.id)));
    greet();
  }

  async function onNew() {
    blank = null;
    history.pushState(null, "", "#/write");
    await open("");
    blank.focus();
  }

  /** Advice is a nicety: when it cannot be had, the editor still works. */
  async function greet() {
    const isEmpty = !(await hasPosts().catch(() => true));
    fill(welcome, isEmpty && notice("pen", ["Tagloom has no posts to learn from yet. ", howToAddPosts()]));
  }

  async function open(subject) {
    id = subject;
    greet();
    await content.reset();
    unsaved.refresh();
  }

  const summary = "Suggestions follow the text, the author and the tags that you accept.";
  return { element: page("Write", summary, welcome, unsaved.element, content.element), open };
}
