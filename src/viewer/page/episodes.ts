import type { EpisodeRow, RunView } from "../view.ts";
import { button, html } from "./dom.ts";
import { Player } from "./player.ts";

const PAGE = 12;
const COLUMNS = {
  episode: "Episode",
  outcome: "Outcome",
  steps: "Steps",
  latencyMs: "Step, ms",
  detail: "Detail",
} as const;
type Column = keyof typeof COLUMNS;

/** The list of episodes, with the player above it. */
export class Episodes {
  readonly player = new Player();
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
      button("Previous", () => this.move(-PAGE)),
      button("Next", () => this.move(PAGE)),
      this.#count,
    ),
    this.#table,
  );
  #run: RunView | undefined;
  /** The other runs, whose outcomes stand beside this one's. */
  #others: { name: string; outcomes: Map<number, string> }[] = [];
  #rows: EpisodeRow[] = [];
  #chosen: number | undefined;
  /** The episode in the player, which a refresh of the list must not wind back. */
  #opened: number | undefined;
  #order: { column: Column; sign: number } | undefined;

  constructor() {
    this.#filter.addEventListener("input", () => this.#list());
  }

  show(run: RunView, others: readonly RunView[]): void {
    if (run.name !== this.#run?.name || others.length > 0) this.#opened = undefined;
    this.#run = run;
    this.#others = others.map(({ name, rows }) => ({
      name,
      outcomes: new Map(rows.map(({ episode, outcome }) => [episode, outcome])),
    }));
    this.#list();
  }

  move(by: number): void {
    const from = Math.max(
      0,
      this.#rows.findIndex(({ episode }) => episode === this.#chosen),
    );
    const index = Math.max(0, Math.min(this.#rows.length - 1, from + by));
    const chosen = this.#rows[index];
    this.#chosen = chosen?.episode;
    if (this.#run && chosen && this.#opened !== chosen.episode) this.player.open(this.#run, chosen);
    this.#opened = this.#chosen;
    const start = index - (index % PAGE);
    const page = this.#rows.slice(start, start + PAGE);
    this.#count.textContent = `${start + Math.min(1, page.length)} to ${start + page.length} of ${this.#rows.length}`;
    const heads = Object.entries(COLUMNS).map(([column, label]) => {
      const sign = this.#order?.column === column ? this.#order.sign : 0;
      const sort = (): void => {
        this.#order = { column: column as Column, sign: -sign || 1 };
        this.#chosen = undefined;
        this.#list();
      };
      return html("th", {}, button(label + ["  ↓", "", "  ↑"][sign + 1], sort));
    });
    const head = html("tr", {}, ...heads, ...this.#others.map(({ name }) => html("th", {}, name)));
    const body = page.map((row, i) => {
      const cells = [
        ...Object.keys(COLUMNS).map((column) => String(row[column as Column] ?? "")),
        ...this.#others.map(({ outcomes }) => outcomes.get(row.episode) ?? ""),
      ];
      const line = html(
        "tr",
        { class: row.failed ? "failed" : "", "aria-selected": String(row === chosen) },
        ...cells.map((cell) => html("td", {}, cell)),
      );
      line.addEventListener("click", () => {
        this.move(start + i - index);
        this.player.element.scrollIntoView({ block: "nearest" });
      });
      return line;
    });
    this.#table.replaceChildren(
      html("table", {}, html("thead", {}, head), html("tbody", {}, ...body)),
    );
  }

  #list(): void {
    const wanted = this.#filter.value.trim().toLowerCase();
    const order = this.#order;
    const compare = (a: EpisodeRow, b: EpisodeRow): number => {
      if (!order) return Number(b.failed) - Number(a.failed);
      const [x, y] = [a[order.column] ?? 0, b[order.column] ?? 0];
      return order.sign * (Number(x > y) - Number(x < y));
    };
    this.#rows = (this.#run?.rows ?? [])
      .filter(({ episode, outcome, detail }) =>
        /^\d+$/.test(wanted)
          ? episode === Number(wanted)
          : `${outcome} ${detail}`.toLowerCase().includes(wanted),
      )
      .sort((a, b) => compare(a, b) || a.episode - b.episode);
    this.move(0);
  }
}
