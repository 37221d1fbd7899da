// Browsing tags, and their upkeep: merging, blocking and unblocking.

import { account, get, ifUnknown, path, post } from "../lib/api.js";
import { combobox, completeTag } from "../lib/combobox.js";
import { h } from "../lib/dom.js";
import { action, confirmed, region, toast } from "../lib/feedback.js";
import { percent } from "../lib/format.js";
import { debounced } from "../lib/pacing.js";
import { bar, card, chips, field, needsAdmin, removableChip, tagAddress, tagLink } from "../lib/widgets.js";

const MOST_TAGS = 24;
const NEIGHBOURS = 6;

/** `onChange` is called after a block or an unblock, which the rest of the page must show too. */
export function tagPanel(onChange) {
  let tag = "";

  const listing = region(drawListing);
  const detail = region(drawDetail);
  const blocked = region(drawBlocked);
  const filter = h("input", { type: "search", placeholder: "Starts with…", oninput: debounced(listing.refresh) });
  const heading = h("span", { tabindex: -1 });
  const detailCard = card(heading, detail.element);

  async function drawListing() {
    const { tags, next } = await get("/v1/tags", { prefix: filter.value.trim(), n: MOST_TAGS });
    if (tags.length === 0) return h("p.hint", {}, filter.value ? "No tag starts like that." : "No tags yet.");
    return [
      chips(
        "Most used tags",
        tags.map((each) => tagLink(each.tag, h("small", {}, each.count))),
      ),
      next && h("p.hint", {}, `These are the ${MOST_TAGS} most used. Type to find others.`),
    ];
  }

  async function drawDetail() {
    if (!tag) return null;
    const similar = await get(path`/v1/similar/tags/${tag}`, { n: NEIGHBOURS }).catch(ifUnknown);
    if (!similar) return h("p.hint", {}, "This tag is blocked, or no visible item has it.");
    return [neighbours(similar.tags), account.role === "admin" ? upkeep(tag) : needsAdmin("Merging and blocking")];
  }

  async function drawBlocked() {
    if (account.role !== "admin") return needsAdmin("Blocked tags");
    const { tags } = await get("/v1/admin/tags/blocked");
    if (tags.length === 0) return h("p.hint", {}, "None. Pick a tag to block it, and it is no longer suggested.");
    const chip = (each) =>
      removableChip(
        each,
        "Unblock",
        action(() => change("unblock", each, "Unblocked")),
      );
    return chips("Blocked tags", tags.map(chip));
  }

  function upkeep(subject) {
    const target = combobox({ placeholder: "Another tag", complete: completeTag });
    target.input.required = true;
    return h(
      "form.upkeep",
      { onsubmit: action(() => merge(subject, target.input.value.trim())) },
      field("Merge into", target.element),
      h("button.button", {}, "Merge"),
      h(
        "button.button.danger",
        { type: "button", onclick: action(() => change("block", subject, "Blocked")) },
        "Block",
      ),
    );
  }

  async function merge(subject, into) {
    const consequence = `Everything tagged “${subject}”, now or later, will count as “${into}”. This cannot be undone.`;
    if (!(await confirmed(`Merge “${subject}” into “${into}”?`, consequence, "Merge"))) return;
    await post("/v1/admin/tags/merge", { tags: [subject], into });
    toast(`Merged “${subject}” into “${into}”.`);
    location.hash = tagAddress(into);
  }

  async function change(verb, subject, done) {
    await post(`/v1/admin/tags/${verb}`, { tags: [subject] });
    toast(`${done} “${subject}”.`);
    onChange(tag);
  }

  function open(subject) {
    const picked = subject && subject !== tag;
    heading.textContent = tag = subject;
    detailCard.hidden = !tag;
    if (picked) heading.focus();
    for (const each of [listing, detail, blocked]) each.refresh();
  }

  const element = h(
    "div.stack",
    {},
    detailCard,
    card("Tags", field("Find a tag", filter), listing.element),
    card("Blocked", blocked.element),
  );
  return { element, open };
}

function neighbours(tags) {
  if (tags.length === 0) return h("p.hint", {}, "No other tag is used together with this one.");
  const row = ({ tag, score }) => h("li", {}, tagLink(tag), h("span.confidence", {}, bar(score), percent(score)));
  return [
    h("p.hint", {}, "Tags that go on the same items"),
    h("ul.neighbours", { "aria-label": "Neighbours" }, tags.map(row)),
  ];
}
