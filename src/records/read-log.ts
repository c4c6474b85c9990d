import { linesOf, rowIn } from "./read-episodes.ts";

/**
 * One of a run's further logs, such as `joints.jsonl`, in which an episode's rows lie together.
 * Asked in about the order in which they ended, it holds only a few episodes at a time.
 */
export class EpisodeLog<Row extends object> {
  readonly #lines: AsyncGenerator<string>;
  readonly #read = new Map<number, Row[]>();
  /** The episode of the last row read, which may have more. */
  #open: number | undefined;

  constructor(file: string) {
    this.#lines = linesOf(file);
  }

  /** Gives each episode's rows once. */
  async take(episode: number): Promise<Row[]> {
    while (!this.#read.has(episode) || this.#open === episode) {
      const line = await this.#lines.next();
      if (line.done) break;
      const row = rowIn<Row & { episode: number }>(line.value);
      if (!row) continue;
      const rows = this.#read.get(row.episode) ?? [];
      this.#read.set((this.#open = row.episode), rows);
      rows.push(row);
    }
    const rows = this.#read.get(episode) ?? [];
    this.#read.delete(episode);
    return rows;
  }

  async close(): Promise<void> {
    await this.#lines.return(undefined);
  }
}
