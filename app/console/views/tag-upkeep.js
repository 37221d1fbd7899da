// Merging and blocking. Each says what it will do, by how the tags stand at that moment, and asks first.

import { get, path, post, remove } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { confirmed, toast, trouble } from "../lib/feedback.js";
import { counted } from "../lib/format.js";

const NEAR_NAMES = 3;
const [AND_BLOCK, AND_UNBLOCK] = ["Merge and block", "Merge and unblock"];

/** Fires "change" when tags have been merged or blocked, or turn out to have been. */
export const vocabulary = new EventTarget();
const announce = () => vocabulary.dispatchEvent(new Event("change"));

export const lookUp = (tag) => get("/v1/admin/tags/lookup", { tag });

const quoted = (tags) => `“${tags.join("”, “")}”`;
const withCount = ({ tag, count }) => `“${tag}” (${counted(count, "post")})`;

/** The tag's state. What is done to a merged tag would befall the one that it means, so that is refused. */
async function unmerged(tag) {
  const state = await lookUp(tag);
  if (!state.merged_into) return state;
  announce();
  throw new Error(`“${tag}” has been merged into “${state.merged_into}”, so nothing was changed.`);
}

/** Resolves to the merged tag's name, or to nothing if the user thinks better of it. */
export async function merge(tag, into) {
  const source = await unmerged(tag);
  if (!into || into === source.tag) throw new Error(`Name another tag to merge ${withCount(source)} into.`);
  const request = { tags: [tag], into };
  const preview = await post("/v1/admin/tags/merge/preview", request);
  const { posts, target, result } = preview;
  const touchesBlock = preview.hides.length + preview.unblocks.length > 0;
  const warning = touchesBlock ? blockWarning(source, target) : !target.known && (await newNameWarning(source, into));
  const consequence = [
    warning && trouble(warning),
    target.merged_into && h("p", {}, `“${into}” has itself been merged into “${target.merged_into}”.`),
    h(
      "p",
      {},
      `This changes ${counted(posts, "post")}, and “${result.tag}” will be on ${counted(result.count, "post")}.`,
    ),
    h("p", {}, `From now on “${tag}” will count as “${result.tag}”. You can undo this.`),
  ];
  const verbs = touchesBlock ? [AND_BLOCK, AND_UNBLOCK] : [target.known ? "Merge" : "Rename"];
  const answer = await confirmed(`Merge ${withCount(source)} into ${withCount(target)}?`, consequence, ...verbs);
  if (!answer) return null;
  const done = await post(
    "/v1/admin/tags/merge",
    touchesBlock ? { ...request, blocked: answer === AND_BLOCK } : request,
  );
  toast(`Merged “${tag}” into “${done.result.tag}”.`);
  announce();
  return done.result.tag;
}

function blockWarning(source, target) {
  const [blocked, other] = target.blocked ? [target, source] : [source, target];
  return `${withCount(blocked)} is blocked. Either it is unblocked, or ${withCount(other)} is blocked with it.`;
}

async function newNameWarning(source, into) {
  const { tags } = await get("/v1/tags", { q: into, n: NEAR_NAMES + 1 });
  const near = tags.filter(({ tag }) => tag !== source.tag).slice(0, NEAR_NAMES);
  const question = near.length > 0 ? ` Did you mean ${near.map(withCount).join(" or ")}?` : "";
  return `There is no tag “${into}”, so this would only rename “${source.tag}”.${question}`;
}

export async function undoMerge(id, name) {
  const { hides, unblocks } = await remove(path`/v1/admin/tags/merges/${id}`).finally(announce);
  const blocked = hides.length > 0 ? ` Blocked again: ${quoted(hides)}.` : "";
  const unblocked = unblocks.length > 0 ? ` No longer blocked: ${quoted(unblocks)}.` : "";
  toast(`Undid the merge of ${name}.${blocked}${unblocked}`);
}

export async function block(tag) {
  const consequence = "It will leave suggestions, reasons and listings. Posts keep it, and you can unblock it.";
  if (!(await confirmed(`Block ${withCount(await unmerged(tag))}?`, consequence, "Block"))) return;
  await post("/v1/admin/tags/block", { tags: [tag] });
  toast(`Blocked “${tag}”.`);
  announce();
}

export async function unblock(tag) {
  await post("/v1/admin/tags/unblock", { tags: [tag] });
  toast(`Unblocked “${tag}”.`);
  announce();
}
