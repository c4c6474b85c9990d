/** Judges a run's recorded replies and actions again, by the rules alone. */

import type { Call } from "../core/contracts.ts";
import { InputError, messageOf } from "../core/errors.ts";
import { Judged, judge } from "../core/judged.ts";
import { isScored, type Rejection } from "../core/outcomes.ts";
import type { StepRecord } from "../core/rows.ts";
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

/** The state after the step's action, if it had one. Throws what does not match. */
function rejudge(stored: StoredRules, episode: StoredEpisode, step: StepRecord): unknown {
  const { world } = stored;
  const state = stored.stateAt(episode, step);
  let judged: Judged<unknown, unknown> | undefined;
  const calls = callsOf(step);
  for (const [i, { stage = "act", reply, prefill, rejection }] of calls.entries()) {
    judged = undefined;
    if (stage !== "act") continue;
    // An action that was chosen in parts is judged once it is whole.
    if (prefill !== undefined && calls[i + 1]?.prefill === prefill + reply) continue;
    // Only the back end saw the token limit, and a step that was cut short has no verdict.
    if (rejection ? rejection.outcome === "truncated" : step.action === null) continue;
    const answer = world.parse((prefill?.slice(prefill.lastIndexOf("Act:")) ?? "") + reply, state);
    const verdict = answer.rejection ?? judge(world, state, answer.action);
    const reason = verdict instanceof Judged ? undefined : verdict.reason;
    if (reason !== rejection?.reason)
      throw new Error(
        `recorded as ${rejection?.reason ?? "legal"}, but judged ${reason ?? "legal"}`,
      );
    if (verdict instanceof Judged) judged = verdict;
  }
  if (step.action === null) return undefined;
  const forfeit = forfeitIn(step) && world.forfeit?.(state);
  const forfeited = forfeit === undefined ? undefined : judge(world, state, forfeit);
  if (forfeited instanceof Judged) judged = forfeited;
  const asked = judged ? world.spell(judged.action) : "no legal action";
  if (!judged || asked !== step.action)
    throw new Error(`${step.action} was carried out, but the reply gives ${asked}`);
  const after = world.apply(judged.state, judged.action);
  const contradiction = stored.contradiction(episode, step, after);
  if (contradiction !== undefined) throw new Error(contradiction);
  return after;
}

function mismatchesOf(
  rules: StoredRules | undefined,
  audit: Audit | undefined,
  whole: StoredEpisode,
): Mismatch[] {
  const { episode, record, steps } = whole;
  const found: Mismatch[] = [];
  const attempt = (place: object, check: () => void): void => {
    try {
      check();
    } catch (error) {
      found.push({ episode, ...place, message: messageOf(error) });
    }
  };
  let last: unknown;
  if (rules)
    for (const step of steps)
      attempt({ step: step.step }, () => (last = rejudge(rules, whole, step) ?? last));
  attempt({}, () => {
    if (!record) return;
    if (record.steps !== steps.length)
      throw new Error(`has ${steps.length} of its ${record.steps} steps`);
    if (found.length > 0 || !isScored(record.outcome)) return;
    if (rules?.endsAsRecorded(whole, last) === false)
      throw new Error(`the rules do not give its outcome, ${record.outcome}`);
    const flaw = audit?.(whole);
    if (flaw !== undefined) throw new Error(flaw);
  });
  return found;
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
    unreadable: [],
  };
  const damaged = (place: string): unknown =>
    result.unreadable.length < MAX_LISTED && result.unreadable.push(place);
  for await (const episode of only ? [only] : readEpisodes(open.folder, damaged)) {
    const found = mismatchesOf(rules, audit, episode);
    result.episodes += 1;
    result.steps += episode.steps.length;
    result.mismatchCount += found.length;
    result.mismatches.push(...found.slice(0, MAX_LISTED - result.mismatches.length));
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
