import type { EpisodeRow, RunView } from "../view.ts";
import { button, html, refill, setText } from "./dom.ts";
import { go, here } from "./place.ts";

const PAGE = 12;
const COLUMNS = {
  episode: "Episode",
  outcome: "Outcome",
  steps: "Steps",
  latencyMs: "Step, ms",
  detail: "Detail",
} as const;
type Column = keyof typeof COLUMNS;

const plain = (text: string): string => text.toLowerCase().replaceAll("_", " ");

function matches({ episode, outcome, detail }: EpisodeRow, wanted: string): boolean {
  if (/^\d+$/.test(wanted)) return episode === Number(wanted);
  const words = plain(`${outcome} ${detail}`);
  return wanted.split(" ").every((word) => words.includes(word));
}

/** The list of episodes. Its page turns when the reader moves, and never because a run has grown. */
export class Episodes {
  readonly #table = html("div", { class: "scroll" });
  readonly #count = html("span", { class: "note" });
  readonly #filter = html("input", {
    type: "search",
    placeholder: "Filter",
    "aria-label": "Filter episodes",
  });
  readonly element = html(
    "section",
    { class: "episodes" },
    html("h2", {}, "Episodes"),
    html(
      "div",
      { class: "controls" },
      this.#filter,
      button("Previous", () => this.#turn(-1)),
      button("Next", () => this.#turn(1)),
      this.#count,
    ),
    this.#table,
  );
  #run: RunView | undefined;
  /** The other runs, whose outcomes stand beside this one's. */
  #others: { name: string; outcomes: Map<number, string> }[] = [];
  #rows: EpisodeRow[] = [];
  #listed: string | undefined;
  #page = 0;
  #order: { column: Column; sign: number } | undefined;
  /** The episode that the address names, or else the first of the list. */
  chosen: EpisodeRow | undefined;

  constructor() {
    this.#filter.addEventListener("input", () =>
      go({ filter: this.#filter.value, episode: undefined, step: undefined }),
    );
  }

  setRun(run: RunView, others: readonly RunView[]): void {
    this.#run = run;
    this.#others = others.map(({ name, rows }) => ({
      name,
      outcomes: new Map(rows.map(({ episode, outcome }) => [episode, outcome])),
    }));
    this.#listed = undefined;
  }

  show(hasMoved: boolean): void {
    const { filter = "", episode } = here();
    if (this.#filter.value !== filter) this.#filter.value = filter;
    if (this.#listed !== filter) this.#list(filter);
    this.chosen = this.#run?.rows.find((row) => row.episode === episode) ?? this.#rows[0];
    if (hasMoved) this.#page = Math.floor(this.#chosenIndex() / PAGE);
    this.#turn(0);
  }

  move(by: number): void {
    const row = this.#rows[this.#chosenIndex() + by];
    if (row) go({ episode: row.episode, step: undefined });
  }

  #chosenIndex(): number {
    return Math.max(0, this.chosen ? this.#rows.indexOf(this.chosen) : 0);
  }

  #turn(by: number): void {
    const { length } = this.#rows;
    this.#page = Math.max(0, Math.min(Math.ceil(length / PAGE) - 1, this.#page + by));
    const start = this.#page * PAGE;
    const page = this.#rows.slice(start, start + PAGE);
    const none = this.#run?.rows.length ? "No episode matches" : "No episode has ended";
    setText(this.#count, length > 0 ? `${start + 1} to ${start + page.length} of ${length}` : none);
    const heads = Object.entries(COLUMNS).map(([column, label]) => {
      const sign = this.#order?.column === column ? this.#order.sign : 0;
      const sort = (): void => {
        this.#order = { column: column as Column, sign: -sign || 1 };
        this.#listed = undefined;
        go({ episode: undefined, step: undefined });
      };
      const arrow = ["\u00a0↓", "", "\u00a0↑"][sign + 1];
      return html("th", {}, button(label + arrow, sort, { "data-key": column }));
    });
    const head = html("tr", {}, ...heads, ...this.#others.map(({ name }) => html("th", {}, name)));
    const body = html("tbody", {}, ...page.map((row) => this.#line(row)));
    refill(this.#table, html("table", {}, html("thead", {}, head), body));
  }

  #line(row: EpisodeRow): HTMLElement {
    const { episode, outcome, steps, latencyMs, detail } = row;
    const cells = [
      html("button", { type: "button", "data-key": `episode${episode}` }, String(episode)),
      ...[outcome, steps, latencyMs ?? "", detail].map(String),
      ...this.#others.map(({ outcomes }) => outcomes.get(episode) ?? ""),
    ];
    const line = html(
      "tr",
      { class: row.failed ? "failed" : "", "aria-selected": String(row === this.chosen) },
      ...cells.map((cell) => html("td", {}, cell)),
    );
    line.addEventListener("click", () => go({ episode, step: undefined }, true));
    return line;
  }

  #list(filter: string): void {
    const order = this.#order;
    const compare = (a: EpisodeRow, b: EpisodeRow): number => {
      if (!order) return Number(b.failed) - Number(a.failed);
      const [x, y] = [a[order.column] ?? 0, b[order.column] ?? 0];
      return order.sign * (Number(x > y) - Number(x < y));
    };
    const wanted = plain(filter.trim());
    this.#listed = filter;
    this.#rows = (this.#run?.rows ?? [])
      .filter((row) => matches(row, wanted))
      .sort((a, b) => compare(a, b) || a.episode - b.episode);
  }
}
