/**
 * Episodes that the task's teacher played, for every side to replay. A model that would lose at its
 * first step is then still timed on whole episodes, and no side's answers change the questions.
 */
import type { Token } from "node-llama-cpp";
import type { Message } from "../../core/contracts.ts";
import { Fault } from "../../core/errors.ts";
import type { ModelSession } from "../../core/model.ts";
import type { Sink } from "../../runs/events.ts";
import { openPlayer, type Player } from "../../runs/player.ts";
import type { PolicyMaker } from "../../runs/plugins/policy.ts";
import { type Prepared, prepareRun } from "../../runs/prepare.ts";
import { Supervisor, surroundingsOf } from "../../runs/supervisor.ts";
import { BENCH_TASKS } from "../../tasks/index.ts";
import { FROM_FLAGS } from "../flags.ts";
import { loadRegistry } from "../runtime.ts";

export interface Cue {
  readonly prompt: readonly Message[];
  /** The teacher's, which leads to the next prompt. */
  readonly action: unknown;
  /** For the limit, which is told the reply. */
  readonly tokens?: { readonly prompt: readonly Token[]; readonly reply: readonly Token[] };
}

export interface Script {
  readonly episode: number;
  readonly cues: readonly Cue[];
  readonly maxTokens: number;
}

/** A run of one of `BENCH_TASKS`, as JSON. */
export interface BenchRun {
  readonly task: string;
  readonly settings: Readonly<Record<string, unknown>>;
}

export async function prepareBenchRun({ task, settings }: BenchRun): Promise<Prepared> {
  const registry = await loadRegistry([], task);
  return prepareRun(registry, {
    task: registry.task(task, { file: "bench" }),
    settings: { ...BENCH_TASKS[task], ...settings },
    origin: FROM_FLAGS,
  });
}

/** A player with nobody watching. An episode that faults, or is stopped, rejects. */
export async function lonePlayer(
  prepared: Prepared,
  session: ModelSession | undefined,
  emit: Sink,
  signal: AbortSignal,
): Promise<Pick<Player, "play" | "close">> {
  const supervisor = new Supervisor({ confirm: undefined, remote: false }, emit);
  const surroundings = surroundingsOf(supervisor, emit);
  const seat = { player: "bench", session, supervisor, surroundings, emit };
  const player = await openPlayer(prepared, seat);
  const stop = (): void => supervisor.stop();
  return {
    async play(job) {
      signal.addEventListener("abort", stop);
      const played = await player
        .play(job)
        .finally(() => signal.removeEventListener("abort", stop));
      signal.throwIfAborted();
      if (played.episode.outcome === "fault") throw new Fault(played.episode.message);
      return played;
    },
    close: () => player.close(),
  };
}

/** Gives the next episodes of the run, as many as are asked for, each once. */
export interface Recorder {
  record(isEnough: (scripts: readonly Script[]) => boolean): Promise<Script[]>;
  close(): Promise<void>;
}

export async function openRecorder(run: BenchRun, signal: AbortSignal): Promise<Recorder> {
  const settings = { ...run.settings, policy: "solver" };
  const prepared = await prepareBenchRun({ ...run, settings });
  let cues: Cue[] = [];
  const policy: PolicyMaker = {
    usesModel: false,
    make: (kit) => ({
      async decide(question) {
        const answer = await prepared.policy.make(kit).decide(question);
        cues.push({ prompt: question.prompt, action: answer.action });
        return answer;
      },
    }),
  };
  const player = await lonePlayer({ ...prepared, policy }, undefined, () => {}, signal);
  let episode = 0;
  return {
    async record(isEnough) {
      const scripts: Script[] = [];
      for (; !isEnough(scripts); episode++) {
        cues = [];
        await player.play({ episode });
        scripts.push({ episode, cues, maxTokens: prepared.settings.maxTokens });
      }
      return scripts;
    },
    close: () => player.close(),
  };
}

export const stepsIn = (scripts: readonly Script[]): number =>
  scripts.reduce((steps, { cues }) => steps + cues.length, 0);

/** The first `inAll` steps, with at most `each` from one episode. */
export function shortened(scripts: readonly Script[], inAll: number, each = inAll): Script[] {
  const kept: Script[] = [];
  for (const script of scripts) {
    const cues = script.cues.slice(0, Math.min(each, inAll - stepsIn(kept)));
    if (cues.length > 0) kept.push({ ...script, cues });
  }
  return kept;
}
