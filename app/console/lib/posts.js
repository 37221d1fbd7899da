// Naming, linking and changing posts, wherever they are shown.

import { get, ifUnknown, patch, path } from "./api.js";
import { h } from "./dom.js";
import { day } from "./format.js";
import { badge, empty, postAddress } from "./widgets.js";

const OPENING = 60; // characters

/** A post's title or, for want of one, how its text begins. */
export function nameOf({ id, title, body = "", url }) {
  if (title?.trim()) return title;
  const prose = body.slice(0, 2000).replace(/<[^>]*>?/g, " ");
  const letters = [...prose.replace(/\s+/g, " ").trim()];
  if (letters.length === 0) return url || `Untitled (${id})`;
  return letters.slice(0, OPENING).join("") + (letters.length > OPENING ? "…" : "");
}

/** Gives each item a `name`. Lists come without texts, so an untitled item's is fetched. */
export function named(items) {
  async function withName(item) {
    const needsText = item.id && !item.title?.trim() && item.body === undefined;
    const whole = needsText && (await get(path`/v1/items/${item.id}`).catch(ifUnknown));
    return { ...item, name: item.id && nameOf(whole || item) };
  }
  return Promise.all(items.map(withName));
}

export const postLink = ({ id, name }) => h("a", { href: postAddress(id), dir: "auto" }, name);

/** Nothing, for a post that readers may see. */
export const visibility = ({ hidden, held, created_at }) =>
  hidden ? badge("hidden", "warm") : held && badge(`held until ${day(created_at)}`, "warm");

/** Changes some fields. `add` and `drop` apply to the tags that the post has now, which others may have changed. */
export async function revise(id, fields, { add = [], drop = [] }) {
  const route = path`/v1/items/${id}`;
  if (add.length + drop.length === 0) return Object.keys(fields).length > 0 ? patch(route, fields) : get(route);
  const { tags } = await get(route);
  return patch(route, { ...fields, tags: [...without(tags, drop), ...add] });
}

const folded = (tag) => tag.normalize("NFKC").toLowerCase();
export const without = (tags, others) => tags.filter((tag) => !others.some((other) => folded(other) === folded(tag)));

export const hasPosts = async () => (await get("/v1/items", { hidden: false, held: false, n: 1 })).items.length > 0;

export const howToAddPosts = () => [
  "Run ",
  h("code", {}, "tagloom import PATH"),
  " on your site's folder, feed or export, or ",
  h("a", { href: "#/write" }, "write a post"),
  " here.",
];

export const noPosts = () => empty("pen", "Add some posts first", howToAddPosts());

/** What to show in place of an empty list: `content`, unless the cause is that the site has no visible post. */
export const unlessNoPosts = async (content) => ((await hasPosts()) ? content : noPosts());
