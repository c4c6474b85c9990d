import type { PageData, RunView } from "../view.ts";
import { charts } from "./charts.ts";
import { button, html, note, tableSection } from "./dom.ts";
import { Episodes } from "./episodes.ts";
import { gallerySection } from "./gallery.ts";
import { livePanel } from "./live.ts";

const data: PageData = JSON.parse(document.getElementById("data")?.textContent ?? "");
const episodes = new Episodes();
const [header, overview, timing] = [html("header"), html("div"), html("div")];

function sideBySide(runs: readonly RunView[]): HTMLElement {
  const labels = new Set(runs.flatMap(({ figures }) => figures.map(([label]) => label)));
  return tableSection({
    title: "Side by side",
    head: ["", ...runs.map(({ name }) => name)],
    rows: [...labels].map((label) => [
      label,
      ...runs.map(({ figures }) => new Map(figures).get(label) ?? ""),
    ]),
  });
}

function show(run: RunView): void {
  const hasSeveral = data.runs.length > 1;
  const tabs = data.runs.map((other) =>
    button(other.name, () => show(other), { "aria-pressed": String(other === run) }),
  );
  document.title = `${run.name} · SODA`;
  header.replaceChildren(
    html("div", { class: "controls" }, ...(hasSeveral ? tabs : [])),
    html("h1", {}, run.name),
    html("p", { class: "note" }, `${run.description} Brackets are 95% intervals.`),
    ...run.notices.map((notice) => html("p", { class: "notice" }, notice)),
  );
  const cards = run.figures.map(([label, value]) => {
    const [, lead = "", rest = value] =
      /^(\d[\d.]*(?:%| ms| steps| per game))(.*)$/s.exec(value) ?? [];
    return html("div", {}, html("dt", {}, label), html("dd", {}, html("b", {}, lead), rest));
  });
  overview.replaceChildren(
    html("dl", { class: "cards" }, ...cards),
    ...run.panels.flatMap((panel) => ("charts" in panel ? gallerySection(panel) : [])),
  );
  timing.replaceChildren(
    html(
      "div",
      {},
      note(run.omitted),
      ...run.panels.flatMap((panel) => ("rows" in panel ? tableSection(panel) : [])),
      charts(run),
      tableSection(run.phases),
    ),
  );
  episodes.show(run, hasSeveral ? data.runs.filter((other) => other !== run) : []);
}

const KEYS: Record<string, () => void> = {
  ArrowLeft: () => episodes.player.move(-1),
  ArrowRight: () => episodes.player.move(1),
  Home: () => episodes.player.move(-Infinity),
  End: () => episodes.player.move(Infinity),
  j: () => episodes.move(1),
  k: () => episodes.move(-1),
};
document.addEventListener("keydown", (event) => {
  const action = KEYS[event.key] ?? KEYS[event.key.toLowerCase()];
  if (
    !action ||
    event.target instanceof HTMLSelectElement ||
    event.target instanceof HTMLInputElement ||
    event.altKey ||
    event.ctrlKey ||
    event.metaKey
  )
    return;
  event.preventDefault();
  action();
});

document.body.append(
  html(
    "main",
    {},
    data.comparison && sideBySide(data.runs),
    data.comparison && tableSection(data.comparison),
    header,
    data.isLive && livePanel(show),
    overview,
    episodes.player.element,
    episodes.element,
    timing,
  ),
);
if (data.runs[0]) show(data.runs[0]);
