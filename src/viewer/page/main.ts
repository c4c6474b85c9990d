/** The page is a function of its data and of the place in its address. */
import type { PageData, RunView } from "../view.ts";
import type { OpenCell } from "./cell/pose.ts";
import { charts } from "./charts.ts";
import { button, definitions, html, note, refill, tableSection } from "./dom.ts";
import { Episodes } from "./episodes.ts";
import { gallerySection } from "./gallery.ts";
import { livePanel } from "./live.ts";
import { go, here, onMove } from "./place.ts";
import { Player } from "./player.ts";

function sideBySide(runs: readonly RunView[]): HTMLElement {
  const labels = new Set(runs.flatMap(({ figures }) => figures.map(([label]) => label)));
  return tableSection({
    title: "Side by side",
    head: ["", ...runs.map(({ name }) => name)],
    rows: [
      ["Status", ...runs.map(({ progress }) => progress)],
      ...[...labels].map((label) => [
        label,
        ...runs.map(({ figures }) => new Map(figures).get(label) ?? ""),
      ]),
    ],
  });
}

function showHeader(header: HTMLElement, run: RunView, { runs, isLive }: PageData): void {
  const tabs = runs.map((other, i) =>
    button(other.name, () => go({ run: i }), {
      "aria-pressed": String(other === run),
      "data-key": `run${i}`,
    }),
  );
  const settings = html(
    "details",
    {},
    html("summary", { "data-key": "settings" }, "All settings"),
    definitions("settings", run.settings),
  );
  settings.open = header.querySelector("details")?.open === true;
  refill(
    header,
    runs.length > 1 && html("div", { class: "controls tabs" }, ...tabs),
    html("h1", {}, run.name),
    !isLive && html("p", { class: run.isFinished ? "note" : "notice" }, run.progress),
    note(`${run.description} Brackets are 95% intervals.`),
    settings,
    ...(isLive ? [] : run.notices.map((notice) => html("p", { class: "notice" }, notice))),
  );
}

function cards({ figures, isFinished }: RunView): HTMLElement {
  const made = figures.map(([label, value]) => {
    const [, lead = "", rest = value] =
      /^([-+]?\d[\d.]*(?:%| ms| steps| per game|(?= over| \[)))[;,]?(.*)$/s.exec(value) ?? [];
    const term = html("dt", {}, isFinished ? label : `${label}, so far`);
    return html("div", {}, term, html("dd", {}, html("b", {}, lead), rest));
  });
  return html("dl", { class: "cards" }, ...made);
}

function listenToKeys(player: Player, episodes: Episodes): void {
  const keys: Record<string, () => void> = {
    ArrowLeft: () => player.move(-1),
    ArrowRight: () => player.move(1),
    Home: () => player.move(-Infinity),
    End: () => player.move(Infinity),
    j: () => episodes.move(1),
    k: () => episodes.move(-1),
  };
  document.addEventListener("keydown", (event) => {
    const action = keys[event.key] ?? keys[event.key.toLowerCase()];
    const { target, altKey, ctrlKey, metaKey } = event;
    const isTyping = target instanceof HTMLSelectElement || target instanceof HTMLInputElement;
    if (!action || isTyping || altKey || ctrlKey || metaKey) return;
    event.preventDefault();
    action();
  });
}

export function showPage(openCell: OpenCell): void {
  let data: PageData = JSON.parse(document.getElementById("data")?.textContent ?? "");
  const [player, episodes] = [new Player(openCell), new Episodes()];
  const [header, overview, timing] = [html("header"), html("div"), html("div")];
  let shown: RunView | undefined;

  const showRun = (run: RunView): void => {
    shown = run;
    document.title = `${run.name} · SODA`;
    showHeader(header, run, data);
    const galleries = run.panels.flatMap((panel) =>
      "charts" in panel ? gallerySection(panel) : [],
    );
    const tables = run.panels.flatMap((panel) => ("rows" in panel ? tableSection(panel) : []));
    refill(overview, cards(run), ...galleries);
    const phases = run.phases.rows.length > 0 && tableSection(run.phases);
    refill(timing, note(run.omitted), ...tables, charts(run), phases);
    episodes.setRun(
      run,
      data.runs.filter((other) => other !== run),
    );
  };
  const show = (hasMoved: boolean): void => {
    const { run: wanted = 0, episode, step } = here();
    const run = data.runs[wanted] ?? data.runs[0];
    if (!run) return;
    if (run !== shown) showRun(run);
    episodes.show(hasMoved);
    const { chosen } = episodes;
    player.show(
      run,
      `${wanted}/${run.name}`,
      chosen,
      chosen?.episode === episode ? step : undefined,
    );
  };
  const bringIntoView = (): void => {
    const { episode, filter } = here();
    if (episode !== undefined) player.element.scrollIntoView();
    else if (filter) episodes.element.scrollIntoView();
  };
  onMove((isJump) => {
    show(true);
    if (isJump) bringIntoView();
  });
  listenToKeys(player, episodes);

  const [first] = data.runs;
  const onView = (view: RunView): void => {
    data = { ...data, runs: [view] };
    show(false);
  };
  document.body.append(
    html(
      "main",
      {},
      ...(data.isLive && first ? livePanel(first, openCell, onView) : []),
      ...(data.comparisons ?? []).map(tableSection),
      data.comparisons && sideBySide(data.runs),
      header,
      overview,
      player.element,
      episodes.element,
      timing,
    ),
  );
  show(true);
  if (!data.isLive) bringIntoView();
}
