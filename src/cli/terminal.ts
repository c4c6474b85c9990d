import type { Outcome } from "../core/outcomes.ts";
import type { StepRecord } from "../core/rows.ts";
import type { EpisodeEvent, RunEvent, RunInfo } from "../runs/events.ts";

const SHOWN_REPLY_CHARACTERS = 1200;
const SHOWN_ACTIONS = 60;
const BAR_WIDTH = 24;

/** Replies and file names may hold escape codes. Shown as text, they do nothing. */
export function printable(text: string): string {
  const code = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return text.replace(/(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, code);
}

export function say(message: string): void {
  process.stderr.write(`${printable(message)}\n`);
}

function headline({ command, plannedEpisodes, settings, model, device }: RunInfo): string {
  const episodes = `${plannedEpisodes} ${command} episode${plannedEpisodes === 1 ? "" : "s"}`;
  if (!model)
    return `Running ${episodes} with the ${settings.policy} policy, seed ${settings.seed}`;
  const threads =
    device?.type === "cpu" ? `, ${device.threads} thread${device.threads === 1 ? "" : "s"}` : "";
  const where = device ? `${device.type.toUpperCase()} (${device.name}${threads})` : "workers";
  const guard = "guard" in settings ? `, guard ${settings.guard}` : "";
  const parallel = device && settings.parallel > 1 ? `, --parallel ${settings.parallel}` : "";
  return `Running ${episodes} with ${model.name} on ${where}${parallel}${guard}, seed ${settings.seed}`;
}

const indent = (text: string): string => text.replace(/^/gm, "  ");

function showReply({ step, reply }: StepRecord): string {
  const cut = reply.length > SHOWN_REPLY_CHARACTERS ? " ... (the rest is in steps.jsonl)" : "";
  return `Reply at step ${step}:\n${indent(reply.slice(0, SHOWN_REPLY_CHARACTERS) + cut)}`;
}

function showEpisode({ episode, steps, draw }: EpisodeEvent): string {
  const actions = steps.flatMap(({ action }) => action ?? []);
  const more = actions.length > SHOWN_ACTIONS ? " ..." : "";
  const between = actions.some((action) => action.includes(" ")) ? "; " : " ";
  const telling = steps.find((step) => step.rejection) ?? steps[0];
  return [
    `Episode ${episode.episode} starts from:\n${indent(draw())}`,
    ...(telling ? [showReply(telling)] : []),
    `Actions: ${actions.slice(0, SHOWN_ACTIONS).join(between) || "none"}${more}`,
    `Outcome: ${episode.outcome}${episode.message ? `: ${episode.message}` : ""}`,
  ].join("\n");
}

/** Shows a run on standard error: one episode in full, then a bar, or a line per tenth in a log. */
export class Progress {
  readonly #isLive = process.stderr.isTTY;
  #counted: readonly Outcome[] = [];
  #planned = 0;
  #done = 0;
  #successes = 0;
  #steps = 0;
  #drawnAt = performance.now();

  show(event: RunEvent): void {
    if (event.type === "notice" || event.type === "plan") {
      this.#clear();
      say(`${event.type === "plan" ? "plan" : "warning"}: ${event.message}`);
    }
    if (event.type === "start") {
      this.#clear();
      this.#done = this.#successes = this.#steps = 0;
      this.#planned = event.run.plannedEpisodes - event.episodesDone;
      this.#counted = event.run.successes ?? [];
      say(headline(event.run));
      if (event.episodesDone > 0)
        say(`Resuming: ${event.episodesDone} are done, and ${this.#planned} are left`);
    }
    if (event.type === "message") {
      this.#clear();
      say(`\n${event.message}`);
    }
    if (event.type === "watch") say(`Watch it at ${event.url}`);
    if (event.type === "step" || event.type === "call") {
      this.#steps += 1;
      this.#draw(false);
    }
    if (event.type === "episode") {
      this.#done += 1;
      if (this.#counted.includes(event.episode.outcome)) this.#successes += 1;
      if (this.#done === 1 && event.draw() !== "") {
        this.#clear();
        say(`\n${showEpisode(event)}\n`);
      }
      const tenth = (done: number): number => Math.floor((10 * done) / this.#planned);
      this.#draw(tenth(this.#done) > tenth(this.#done - 1));
    }
    if (event.type === "baseline") {
      this.#clear();
      say("Playing the random baseline on the same episodes");
    }
    if (event.type === "end") {
      this.#clear();
      if (!this.#isLive) say("");
    }
  }

  showDownload(doneBytes: number, totalBytes: number): void {
    if (doneBytes < totalBytes && !this.#isDue()) return;
    const megabytes = (bytes: number): string => (bytes / 1e6).toFixed(0);
    const counts = `${megabytes(doneBytes)}/${megabytes(totalBytes)} MB of the model downloaded`;
    this.#drawBar(doneBytes / totalBytes, counts);
  }

  #isDue(): boolean {
    return performance.now() - this.#drawnAt >= (this.#isLive ? 100 : 30_000);
  }

  #clear(): void {
    if (this.#isLive) process.stderr.write("\r\x1b[K");
  }

  #draw(now: boolean): void {
    if (!now && !this.#isDue()) return;
    const counts = `${this.#done}/${this.#planned} episodes, ${this.#successes} successful, ${this.#steps} steps`;
    this.#drawBar(this.#done / this.#planned, counts);
  }

  #drawBar(share: number, counts: string): void {
    this.#drawnAt = performance.now();
    if (!this.#isLive) return say(counts);
    const bar = "#".repeat(BAR_WIDTH * share).padEnd(BAR_WIDTH, "-");
    this.#clear();
    process.stderr.write(`[${bar}] ${counts}`.slice(0, (process.stderr.columns || 80) - 1));
  }
}
