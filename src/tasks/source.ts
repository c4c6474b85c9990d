/** Where a run's starts come from: a generator, or files. */
export interface Source<Start> {
  readonly episodes: number;
  readonly notices: readonly string[];
  /** Of the starts, when they come from files. */
  readonly inputsSha256?: string | undefined;
  readonly start: (episode: number) => Start;
  /** Fields for `episodes.jsonl` that say where the start was found. */
  readonly origin: (episode: number) => object;
}
