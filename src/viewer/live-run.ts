/** Follows one run for the live page. Nothing is drawn until the page asks. */

import type { ModelSession } from "../core/model.ts";
import { isSettled } from "../core/outcomes.ts";
import type { Square } from "../core/picture.ts";
import { type StepRecord, stepMs } from "../core/rows.ts";
import type { RunSummary } from "../records/format.ts";
import { readEpisodes, type StoredEpisode } from "../records/read-episodes.ts";
import type { OpenRun } from "../records/stored-task.ts";
import type { Sink } from "../runs/events.ts";
import type { PlayerMoment } from "../runs/player.ts";
import type { Playing } from "../runs/runtime.ts";
import type { Supervisor } from "../runs/supervisor.ts";
import { asDrawn, counted } from "./episode-view.ts";
import { rounded } from "./latencies.ts";
import { RunViewBuilder } from "./run-view.ts";
import type { MomentView, Now, RunView } from "./view.ts";

const LIMITS = { characters: 300_000, rows: 1000, sample: 0 };
const REPLY_CHARACTERS = 20_000;

const DOING: Readonly<Record<string, string>> = {
  reset: "going to the start",
  observe: "observing",
  orient: "orienting",
  decide: "deciding",
  check: "about to act",
  halt: "halting",
};

function doingOf(phase: string, { action, isOthersTurn }: PlayerMoment): string {
  if (phase === "observe" && isOthersTurn)
    return action ? `first, the opponent's ${action}` : "waiting for the opponent";
  if (phase === "act" || phase === "record")
    return action ? `carrying out ${action}` : "called off";
  return DOING[phase] ?? "ended";
}

/** What is known of the episode in the first place. */
interface Followed {
  readonly episode: number;
  /** By the step that each is for. */
  readonly replies: Map<number, { text: string }>;
  readonly steps: StepRecord[];
  readonly trail: (Square | undefined)[];
  phase: string;
  sinceMs: number;
}

export class LiveRun {
  readonly #open: OpenRun;
  readonly #playing: Playing;
  readonly #supervisor: Supervisor;
  readonly #builder: RunViewBuilder;
  readonly #notices: string[];
  #followed: Followed | undefined;
  #lastStep: StepRecord | undefined;
  #ended = 0;
  #done = 0;
  #baselineSinceMs: number | undefined;
  /** The last moment is kept, for the rig is closed soon after. */
  #end: { readonly summary: RunSummary; readonly moment: MomentView | undefined } | undefined;

  private constructor(
    open: OpenRun,
    playing: Playing,
    supervisor: Supervisor,
    builder: RunViewBuilder,
  ) {
    this.#open = open;
    this.#playing = playing;
    this.#supervisor = supervisor;
    this.#builder = builder;
    this.#notices = [...playing.notices];
  }

  /** Starts from what the folder already holds. */
  static async of(open: OpenRun, playing: Playing, supervisor: Supervisor): Promise<LiveRun> {
    const run = new LiveRun(open, playing, supervisor, await RunViewBuilder.of(open, LIMITS));
    for await (const episode of readEpisodes(open.folder)) run.#add(episode);
    return run;
  }

  /** Asks the session of the first place, and keeps its reply as it is written. */
  complete(
    session: ModelSession,
    request: Parameters<ModelSession["complete"]>[0],
  ): ReturnType<ModelSession["complete"]> {
    const reply = { text: request.prefill ?? "" };
    const moment = this.#playing.first?.moment();
    if (moment) this.#follow(moment.episode).replies.set(moment.thinkingFor, reply);
    const onText = (piece: string): undefined =>
      void (reply.text = (reply.text + piece).slice(-REPLY_CHARACTERS));
    return session.complete({ ...request, onText });
  }

  readonly sink: Sink = (event) => {
    const followed = this.#playing.first?.moment()?.episode;
    const enter = (episode: number, phase: string): unknown =>
      episode === followed &&
      Object.assign(this.#follow(episode), { phase, sinceMs: performance.now() });
    if (event.type === "phase") enter(event.episode, event.phase);
    // A task that plays its own episodes has no phases, only calls.
    if (event.type === "call") enter(event.call.episode, "decide");
    if (event.type === "episode") enter(event.episode.episode, "done");
    if (event.type === "step") this.#lastStep = event.step;
    if (event.type === "step" && event.step.episode === followed)
      this.#follow(followed).steps.push(event.step);
    if (event.type === "notice") this.#notices.push(event.message);
    if (event.type === "baseline") this.#baselineSinceMs = performance.now();
    if (event.type === "end") this.#end = { summary: event.summary, moment: this.#moment() };
    if (event.type !== "episode") return;
    const record = event.episode as StoredEpisode["record"];
    if (record?.outcome === "fault") this.#notices.unshift(`Fault: ${record.message}`);
    this.#add({ episode: event.episode.episode, record, steps: event.steps });
  };

  async view(): Promise<RunView> {
    return { ...(await this.#builder.view()), cell: this.#playing.first?.station.cell?.shape };
  }

  now(hasEnded: boolean): Now {
    const { name, run } = this.#open;
    const { length: inFlight } = this.#playing.places;
    const others = inFlight > 1 && !this.#end ? `; one of ${inFlight} in flight is shown` : "";
    const moment = this.#baselineSinceMs === undefined ? this.#moment() : undefined;
    const sinceMs = this.#end ? undefined : (this.#baselineSinceMs ?? this.#followed?.sinceMs);
    const timing = [
      sinceMs !== undefined &&
        `This phase: ${((performance.now() - sinceMs) / 1000).toFixed(1)} s.`,
      this.#lastStep && `The last step took ${rounded(stepMs(this.#lastStep), 3)} ms to decide.`,
    ];
    return {
      status: this.#status(hasEnded),
      progress: `${name}: ${this.#done} of ${counted(run.plannedEpisodes, "episode")} done${others}`,
      timing: timing.filter(Boolean).join(" "),
      notices: this.#notices,
      hasEnded,
      version: `${name}/${this.#ended}`,
      moment,
    };
  }

  #status(hasEnded: boolean): string {
    const { status, fault } = this.#end?.summary ?? {};
    if (status === "fault") return `Stopped by a fault: ${fault}`;
    // A body that does not confirm its halt makes the run end in a fault.
    if (status === "aborted")
      return this.#end?.moment?.cell ? "Stopped, the arm is halted" : "Stopped";
    if (status) return hasEnded ? "Finished" : "This run is done, and the command goes on";
    if (this.#supervisor.signal.aborted) return "Stopping";
    if (this.#baselineSinceMs !== undefined) return "Playing the random baseline";
    const { state, request } = this.#supervisor.status;
    if (request !== undefined) return `Waiting for the operator: ${request}`;
    return state === "paused" ? "Paused" : "Running";
  }

  #add(whole: StoredEpisode): void {
    this.#builder.add(whole);
    this.#ended += 1;
    if (whole.record && isSettled(whole.record.outcome)) this.#done += 1;
  }

  #follow(episode: number): Followed {
    if (this.#followed?.episode !== episode) {
      const sinceMs = performance.now();
      this.#followed = {
        episode,
        replies: new Map(),
        steps: [],
        trail: [],
        phase: "decide",
        sinceMs,
      };
    }
    return this.#followed;
  }

  #pictureOf(step: StepRecord): MomentView["picture"] {
    const whole = { episode: step.episode, record: undefined, steps: [step] };
    return this.#open.task.pictureOf(whole, asDrawn(step));
  }

  #moment(): MomentView | undefined {
    if (this.#end) return this.#end.moment;
    const { first } = this.#playing;
    const moment = first?.moment();
    if (!moment) return this.#lastStep && this.#finishedMoment(this.#lastStep);
    const { episode, step } = moment;
    const { replies, steps, trail, phase } = this.#follow(episode);
    for (const done of steps.slice(trail.length, step)) trail.push(this.#pictureOf(done)?.trail);
    return {
      episode,
      step,
      doing: doingOf(phase, moment),
      picture: moment.picture(steps[step] && asDrawn(steps[step])),
      trail: trail.filter((square) => square !== undefined),
      reply: replies.get(step)?.text ?? "",
      nextReply: replies.get(step + 1)?.text ?? "",
      cell: first?.station.cell?.now(),
    };
  }

  /** Where other processes play, only the steps that they have finished are known. */
  #finishedMoment(last: StepRecord): MomentView {
    const { episode, step, reply } = last;
    const picture = this.#pictureOf(last);
    const doing = "done in another process";
    return { episode, step, doing, picture, trail: [], reply, nextReply: "", cell: undefined };
  }
}
