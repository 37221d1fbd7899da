// Charts of each day's usage.

import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { counted, percent, utcDay } from "../lib/format.js";
import { hint, legend } from "../lib/widgets.js";

const DAYS = 30;
const CHARTS = [
  {
    title: "Related posts on your site",
    whole: { field: "lists_shown", label: "Lists shown" },
    part: { field: "clicks", label: "Clicks" },
    summary: (lists, clicks) => `${counted(lists, "list")} shown, and ${counted(clicks, "click")}.`,
    ifNone: "No list has been shown. These are counted once your pages load embed.js.",
  },
  {
    title: "Tags on new posts",
    whole: { field: "tags", label: "Tags given" },
    part: { field: "tags_in_top_five", label: "Among the five suggested" },
    summary: (tags, hits) => `Of ${counted(tags, "tag")}, ${percent(hits / tags)} were among the five suggested.`,
    ifNone: "No new post has come with tags. Imported posts are not counted.",
  },
];

export async function drawUsage() {
  const { days } = await get("/v1/admin/usage", { days: DAYS });
  return [hint(`The last ${DAYS} days, in UTC.`), CHARTS.map((each) => chart(each, days))];
}

function chart({ title, whole, part, summary, ifNone }, days) {
  const [wholes, parts] = [whole, part].map(({ field }) => days.map((day) => day[field]));
  const highest = Math.max(...wholes, ...parts);
  if (highest === 0) return [h("h3", {}, title), hint(ifNone)];

  function column({ date }, place) {
    const text = `${utcDay(date)}. ${whole.label}: ${wholes[place]}. ${part.label}: ${parts[place]}.`;
    const element = h("li", { title: text }, h("span.unseen", {}, text));
    element.style.setProperty("--whole", wholes[place] / highest);
    element.style.setProperty("--part", parts[place] / highest);
    return element;
  }

  const axis = [utcDay(days[0].date), `Highest: ${highest.toLocaleString("en")}`, utcDay(days.at(-1).date)];
  return [
    h("h3", {}, title),
    h("p", {}, summary(sum(wholes), sum(parts))),
    legend({ baseline: whole.label, blend: part.label }),
    h("ol.days", { "aria-label": title }, days.map(column)),
    h(
      "p.axis.hint",
      { "aria-hidden": "true" },
      axis.map((text) => h("span", {}, text)),
    ),
  ];
}

const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);
