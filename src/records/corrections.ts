/** Turns the steps that went wrong in stored runs into examples with the teacher's reply. */

import { join } from "node:path";
import type { Message } from "../core/contracts.ts";
import { inputErrorAt, messageOf } from "../core/errors.ts";
import { fingerprint } from "../core/random.ts";
import type { StepRecord } from "../core/rows.ts";
import type { Example } from "../core/teaching/example.ts";
import { writeRows } from "../io/write-rows.ts";
import { readEpisodes, type StoredEpisode } from "./read-episodes.ts";
import { type Corrector, needsPlugin, type OpenRun, type StoredRules } from "./stored-task.ts";

type Kind = "failed" | "wasteful";

interface Mistake {
  readonly kind: Kind;
  /** Undefined for a chain, whose own prompts do not ask for an action. */
  readonly prompt: readonly Message[] | undefined;
  /** The legal action that the prompt led to. The teacher may turn out to agree with it. */
  readonly action?: string;
}

export interface Correction extends Example {
  readonly source: { run: string; episode: number; step: number; kind: Kind };
}

export type Counts = Record<Kind | "steps" | "repeated", number>;

function mistakesIn(
  { run }: OpenRun,
  { record, steps }: StoredEpisode,
  step: StepRecord,
  minRegret: number,
): Mistake[] {
  // A retry is a question of its own. A constrained call, or a stage of a chain, is not.
  const retries =
    run.settings.policy === "model" && run.settings.guard === "retry" ? (step.calls ?? []) : [];
  const first = {
    prompt: step.stage === undefined ? step.prompt : undefined,
    rejection: step.firstRejection ?? step.rejection,
  };
  const lostPuzzle = record?.outcome === "wrong_move" && step === steps.at(-1);
  const { action, regret = 0 } = step;
  return [first, ...retries].flatMap(({ prompt, rejection }): Mistake[] => {
    if (rejection) return [{ kind: "failed", prompt }];
    if (action === null) return [];
    if (lostPuzzle) return [{ kind: "failed", prompt, action }];
    return regret > 0 && regret >= minRegret ? [{ kind: "wasteful", prompt, action }] : [];
  });
}

function stateOf(
  rules: StoredRules,
  folder: string,
  episode: StoredEpisode,
  step: StepRecord,
): unknown {
  try {
    return rules.stateAt(episode, step);
  } catch (error) {
    throw inputErrorAt(
      { file: join(folder, "steps.jsonl") },
      `episode ${step.episode}, step ${step.step} has no usable state: ${messageOf(error)}`,
    );
  }
}

interface Teachable {
  readonly open: OpenRun;
  readonly rules: StoredRules;
  readonly openCorrector: () => Promise<Corrector>;
}

function teachable(open: OpenRun): Teachable {
  const { rules, openAudit, openCorrector } = open.task;
  if (rules && openCorrector) return { open, rules, openCorrector };
  if (!rules && !openAudit) throw needsPlugin(open);
  throw inputErrorAt(
    { file: open.folder },
    `is a ${open.run.command} run, which has no teacher to correct it; see soda data --help`,
  );
}

/** Each prompt is written once, however often it went wrong. */
export async function writeCorrections(
  opened: readonly OpenRun[],
  {
    minRegret,
    out,
  }: { readonly minRegret?: number | undefined; readonly out?: string | undefined },
  signal: AbortSignal,
  warn: (message: string) => void,
): Promise<Counts> {
  const runs = opened.map(teachable);
  const counts: Counts = { steps: 0, failed: 0, wasteful: 0, repeated: 0 };
  const seen = new Set<string>();

  async function* correct(
    { open, rules }: Teachable,
    teacher: Corrector,
  ): AsyncGenerator<Correction> {
    const damaged = (place: string): void => warn(`${place}: not a record; skipped`);
    for await (const episode of readEpisodes(open.folder, damaged)) {
      counts.steps += episode.steps.length;
      for (const step of episode.steps) {
        const mistakes = mistakesIn(open, episode, step, minRegret ?? teacher.minRegret);
        if (mistakes.length === 0) continue;
        const state = stateOf(rules, open.folder, episode, step);
        const lesson = await teacher.teach(state);
        if (!lesson) continue;
        for (const { kind, prompt = rules.world.describe(state), action } of mistakes) {
          if (action !== undefined && lesson.answers.includes(action)) continue;
          const key = fingerprint(prompt);
          counts[seen.has(key) ? "repeated" : kind] += 1;
          if (seen.has(key)) continue;
          seen.add(key);
          yield {
            messages: [...prompt, { role: "assistant", content: lesson.reply }],
            answers: lesson.answers,
            source: { run: open.name, episode: step.episode, step: step.step, kind },
          };
        }
      }
    }
  }

  async function* rows(): AsyncGenerator<Correction> {
    for (const run of runs) {
      const teacher = await run.openCorrector();
      try {
        for (const notice of teacher.notices) warn(`${run.open.folder}: ${notice}`);
        yield* correct(run, teacher);
      } finally {
        await teacher.close();
      }
    }
  }

  await writeRows(rows(), out, signal);
  return counts;
}
