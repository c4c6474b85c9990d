/** Judges a run's recorded replies and actions again, by the rules alone. */

import type { Answer, Call } from "../core/contracts.ts";
import { InputError, messageOf } from "../core/errors.ts";
import { Judged, judge } from "../core/judged.ts";
import { isScored, type Rejection } from "../core/outcomes.ts";
import { READING_VERSION } from "../core/reading/reply.ts";
import type { StepRecord } from "../core/rows.ts";
import { readingVersionOf } from "./format.ts";
import { readEpisodes, type StoredEpisode } from "./read-episodes.ts";
import { type Audit, needsPlugin, type OpenRun, type StoredRules } from "./stored-task.ts";

export interface Mismatch {
  readonly episode: number;
  readonly step?: number;
  readonly message: string;
}

export interface ReplayResult {
  episodes: number;
  steps: number;
  mismatchCount: number;
  /** The first of them. */
  readonly mismatches: Mismatch[];
  /** Replies that the run's version of the reader read otherwise than today's. They are no mismatch. */
  correctedReadingCount: number;
  readonly correctedReadings: Mismatch[];
  /** Lines that are not records, such as a torn last one. */
  readonly unreadable: string[];
}

const MAX_LISTED = 100;

export function callsOf(step: StepRecord): Call[] {
  const { stage, prompt, reply, calls = [] } = step;
  const first = step.firstRejection ?? (step.calls ? undefined : step.rejection);
  // In a prompt chain that went on, the first refusal is a later call's.
  const rejection = calls.some((call) => call.stage) ? undefined : first;
  return [{ ...(stage && { stage }), prompt, reply, ...(rejection && { rejection }) }, ...calls];
}

/** Why the step's last answer was refused, where the task went on all the same. */
export function forfeitIn(step: StepRecord): Rejection | undefined {
  return step.action === null ? undefined : callsOf(step).at(-1)?.rejection;
}

export function verdictOf(step: StepRecord): string {
  if (step.isCall) return "";
  const { action, rejection = forfeitIn(step), superseded } = step;
  if (action !== null && !rejection) return `${action} was carried out`;
  if (rejection) return `Refused (${rejection.outcome}): ${rejection.message}`;
  return superseded === undefined ? "The step was cut short" : `Called off: ${superseded}`;
}

/** Every version of the reader reads an action's own spelling, alone or as a closing Act line. */
function isPlain(text: string, spelled: string): boolean {
  const lastLine = text.trimEnd().split("\n").at(-1);
  return lastLine === `Act: ${spelled}` || text.trim() === spelled;
}

/**
 * Reads the step's replies again, and gives the action that the last one was judged to have. Where
 * today's reading is not the recorded one, `differs` is told, and the recorded one is given.
 */
function reread(
  world: StoredRules["world"],
  state: unknown,
  step: StepRecord,
  differs: (message: string, inAnyVersion: boolean) => void,
): Judged<unknown, unknown> | Rejection | undefined {
  const verdictOn = (answer: Answer<unknown>): Judged<unknown, unknown> | Rejection =>
    answer.rejection ?? judge(world, state, answer.action);
  let verdict: Judged<unknown, unknown> | Rejection | undefined;
  const calls = callsOf(step);
  for (const [i, { stage = "act", reply, prefill, rejection }] of calls.entries()) {
    verdict = undefined;
    if (stage !== "act") continue;
    // An action that was chosen in parts is judged once it is whole.
    if (prefill !== undefined && calls[i + 1]?.prefill === prefill + reply) continue;
    // Only the back end saw the token limit, and a step that was cut short has no verdict.
    if (rejection ? rejection.outcome === "truncated" : step.action === null) continue;
    const text = (prefill?.slice(prefill.lastIndexOf("Act:")) ?? "") + reply;
    const answer = world.parse(text, state);
    verdict = verdictOn(answer);
    const reason = verdict instanceof Judged ? undefined : verdict.reason;
    const asked = answer.rejection ? undefined : world.spell(answer.action);
    if (rejection ? reason === rejection.reason : !reason && asked === step.action) continue;
    differs(
      rejection || reason
        ? `recorded as ${rejection?.reason ?? "legal"}, but judged ${reason ?? "legal"}`
        : `${step.action} was carried out, but the reply gives ${asked}`,
      asked !== undefined && isPlain(text, asked),
    );
    verdict = rejection ?? verdictOn(world.parse(`Act: ${step.action}`, state, text));
  }
  return verdict;
}

/** The recorded action has no spelling today, so nothing can be said of what followed it. */
const UNKNOWN = Symbol("unknown");

/** The state after the step's action, if it had one. Throws what does not match. */
function rejudge(
  stored: StoredRules,
  episode: StoredEpisode,
  step: StepRecord,
  onCorrected: ((message: string) => void) | undefined,
): unknown {
  const { world } = stored;
  const state = stored.stateAt(episode, step);
  const corrected: string[] = [];
  const verdict = reread(world, state, step, (message, inAnyVersion) => {
    if (inAnyVersion || !onCorrected) throw new Error(message);
    corrected.push(message);
  });
  let after: unknown;
  if (step.action !== null) {
    const forfeit = forfeitIn(step) && world.forfeit?.(state);
    const judged = forfeit === undefined ? verdict : judge(world, state, forfeit);
    if (!(judged instanceof Judged))
      throw new Error(`${step.action} was carried out, but the reply gives no legal action`);
    const asked = world.spell(judged.action);
    if (asked !== step.action && corrected.length === 0)
      throw new Error(`${step.action} was carried out, but the reply gives ${asked}`);
    after = asked === step.action ? world.apply(judged.state, judged.action) : UNKNOWN;
    const contradiction =
      after === UNKNOWN ? undefined : stored.contradiction(episode, step, after);
    if (contradiction !== undefined) throw new Error(contradiction);
  }
  for (const message of corrected) onCorrected?.(message);
  return after;
}

function findingsOf(
  rules: StoredRules | undefined,
  audit: Audit | undefined,
  whole: StoredEpisode,
  hasOtherReading: boolean,
): { mismatches: Mismatch[]; corrected: Mismatch[] } {
  const { episode, record, steps } = whole;
  const mismatches: Mismatch[] = [];
  const corrected: Mismatch[] = [];
  const attempt = (place: object, check: () => void): void => {
    try {
      check();
    } catch (error) {
      mismatches.push({ episode, ...place, message: messageOf(error) });
    }
  };
  let last: unknown;
  if (rules)
    for (const step of steps) {
      const place = { step: step.step };
      const correct = (message: string): void =>
        void corrected.push({ episode, ...place, message });
      attempt(place, () => {
        last = rejudge(rules, whole, step, hasOtherReading ? correct : undefined) ?? last;
      });
    }
  attempt({}, () => {
    if (!record) return;
    if (record.steps !== steps.length)
      throw new Error(`has ${steps.length} of its ${record.steps} steps`);
    if (mismatches.length > 0 || last === UNKNOWN || !isScored(record.outcome)) return;
    if (rules?.endsAsRecorded(whole, last) === false)
      throw new Error(`the rules do not give its outcome, ${record.outcome}`);
    const flaw = audit?.(whole);
    if (flaw !== undefined) throw new Error(flaw);
  });
  return { mismatches, corrected };
}

export async function findEpisode({ folder }: OpenRun, number: number): Promise<StoredEpisode> {
  for await (const episode of readEpisodes(folder)) if (episode.episode === number) return episode;
  throw new InputError(`--episode: ${folder} has no episode ${number}; they count from 0`);
}

export async function replayRun(open: OpenRun, only?: StoredEpisode): Promise<ReplayResult> {
  const { rules, openAudit } = open.task;
  if (!rules && !openAudit) throw needsPlugin(open);
  const audit = await openAudit?.();
  const result: ReplayResult = {
    episodes: 0,
    steps: 0,
    mismatchCount: 0,
    mismatches: [],
    correctedReadingCount: 0,
    correctedReadings: [],
    unreadable: [],
  };
  const hasOtherReading = readingVersionOf(open.run) !== READING_VERSION;
  const list = (listed: Mismatch[], found: readonly Mismatch[]): unknown =>
    listed.push(...found.slice(0, MAX_LISTED - listed.length));
  const damaged = (place: string): unknown =>
    result.unreadable.length < MAX_LISTED && result.unreadable.push(place);
  for await (const episode of only ? [only] : readEpisodes(open.folder, damaged)) {
    const { mismatches, corrected } = findingsOf(rules, audit, episode, hasOtherReading);
    result.episodes += 1;
    result.steps += episode.steps.length;
    result.mismatchCount += mismatches.length;
    result.correctedReadingCount += corrected.length;
    list(result.mismatches, mismatches);
    list(result.correctedReadings, corrected);
  }
  return result;
}

export function episodeInWords({ task }: OpenRun, episode: StoredEpisode): string {
  const { record, steps } = episode;
  const shown = steps.map((step) =>
    [
      `Step ${step.step}`,
      task.rules?.world.draw(task.rules.stateAt(episode, step)) ?? step.prompt.at(-1)?.content,
      ...callsOf(step).map(({ reply }) => reply.replace(/^/gm, "  ")),
      verdictOf(step) + (step.regret ? `; regret ${step.regret} ${task.regretUnit}` : ""),
    ].join("\n"),
  );
  return [...shown, `Outcome: ${record?.outcome ?? "unfinished"}`].join("\n\n");
}
