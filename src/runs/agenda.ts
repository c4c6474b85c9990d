/** Hands out a run's episodes in order, each once, to however many places play them. */
import { messageOf } from "../core/errors.ts";
import type { EpisodeRecord } from "../core/rows.ts";
import type { Job } from "./loop.ts";
import type { Play, Played } from "./player.ts";
import type { Schedule } from "./plugins/plan.ts";
import { Supervisor } from "./supervisor.ts";

export class Agenda {
  readonly #schedule: Schedule | undefined;
  readonly #done = new Set<number>();
  /** Kept only for a schedule. */
  readonly #rows: EpisodeRecord[] = [];
  readonly #waiting: (() => void)[] = [];
  /** Every episode below this has finished. */
  #settled = 0;
  #next = 0;
  /** How many the run has. A schedule may lower it. */
  episodes: number;

  constructor(episodes: number, schedule: Schedule | undefined) {
    this.episodes = episodes;
    this.#schedule = schedule;
  }

  /** Takes an episode that counts, whether it was played now or before a resume. */
  finish(row: EpisodeRecord): void {
    this.#done.add(row.episode);
    if (this.#schedule) this.#rows[row.episode] = row;
    while (this.#done.delete(this.#settled)) this.#settled += 1;
    this.wake();
  }

  /** Lets the places that wait for a schedule look again. */
  wake(): void {
    for (const wake of this.#waiting.splice(0)) wake();
  }

  /** Undefined when none is left, or the run is stopped. */
  async take(stop: AbortSignal): Promise<Job | undefined> {
    while (this.#next < this.episodes && !stop.aborted) {
      const episode = this.#next;
      const needed = Math.max(0, episode + 1 - (this.#schedule?.lag ?? Infinity));
      if (episode < this.#settled || this.#done.has(episode)) this.#next += 1;
      else if (this.#settled < needed) await new Promise<void>((wake) => this.#waiting.push(wake));
      else {
        const cue = this.#schedule?.next(this.#rows.slice(0, needed), episode);
        if (this.#schedule && cue === undefined) this.episodes = episode;
        else return { episode: this.#next++, cue };
      }
    }
    return undefined;
  }
}

/** Plays the agenda out. A fault stops every place; its message is the result. */
export async function playAll(
  agenda: Agenda,
  places: readonly Play[],
  supervisor: Supervisor,
  store: (played: Played, job: Job) => void,
): Promise<string | undefined> {
  const { signal } = supervisor;
  signal.addEventListener("abort", () => agenda.wake());
  let fault: string | undefined;
  const fail = (message: string): void => {
    fault ??= message;
    supervisor.stop();
  };
  const work = async (play: Play): Promise<void> => {
    for (let job; (job = await agenda.take(signal)); ) {
      try {
        const played = await play(job);
        if (!played) continue;
        store(played, job);
        const { outcome, message, worker } = played.episode as EpisodeRecord & { worker?: string };
        if (outcome === "fault")
          fail(`episode ${job.episode}${worker ? `, on ${worker}` : ""}: ${message}`);
      } catch (error) {
        if (error !== signal.reason) fail(`episode ${job.episode}: ${messageOf(error)}`);
      }
    }
  };
  await Promise.all(
    places.map((play) => work(play).catch((error: unknown) => fail(messageOf(error)))),
  );
  return fault;
}
