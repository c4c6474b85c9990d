/** The motion that a run measured, for the report's replay. */
import { join } from "node:path";
import { at } from "../core/errors.ts";
import type { StoredEpisode } from "../records/read-episodes.ts";
import { EpisodeLog } from "../records/read-log.ts";
import type { StoredCell } from "../records/stored-task.ts";
import { Props } from "../robot/cell.ts";
import { JOINTS_LOG, type JointRow } from "../robot/joint-log.ts";
import type { EpisodeRow, Motion, TableChange } from "./view.ts";

/** The page fills in between samples. */
const SAMPLE_S = 0.07;

/** Each step's `act` in `joints.jsonl`. A step that was not carried out shares the next one's. */
function actsOf({ actOf }: StoredCell, whole: StoredEpisode): number[] {
  let next = 1;
  return whole.steps.map((step) => actOf?.(whole, step) ?? (step.action === null ? next : next++));
}

/** Without physics, the solids follow the recorded steps. The fingers move at an action's lowest point. */
function changesBySteps(
  cell: StoredCell,
  whole: StoredEpisode,
  rows: readonly JointRow[],
): TableChange[] {
  const { workcell } = cell;
  const [props, acts] = [new Props(workcell), actsOf(cell, whole)];
  const heightOf = ({ positions }: JointRow): number =>
    workcell.heightOf(workcell.tipOf(positions));
  return whole.steps.flatMap((step, i) => {
    const own = at(acts, i);
    props.layOut(cell.solidsOf?.(step.state) ?? []);
    const timeS = i === 0 ? 0 : (rows.findLast(({ act }) => act < own)?.timeS ?? 0);
    const before = { timeS, solids: props.solids };
    const [fingers, during] = [cell.gripOf?.(step), rows.filter(({ act }) => act === own)];
    if (!fingers || during.length === 0) return before;
    const lowest = during.reduce((a, b) => (heightOf(b) < heightOf(a) ? b : a));
    props.grip(fingers, lowest.positions);
    return [before, { timeS: lowest.timeS, solids: props.solids }];
  });
}

function samplesOf(acts: readonly number[], rows: readonly JointRow[]): Motion["samples"] {
  let keptS = -Infinity;
  return rows.flatMap(({ timeS, act, positions }, i) => {
    const next = rows[i + 1];
    const isAtRest = next?.act !== act || next.timeS - timeS > SAMPLE_S;
    if (timeS - keptS < SAMPLE_S && !isAtRest) return [];
    keptS = timeS;
    const step = acts.findLastIndex((own) => own <= act);
    return [[timeS, step, ...positions.map((angle) => Number(angle.toFixed(4)))] as const];
  });
}

/** Reads the motion of episodes as they ended, and keeps what fits: so much for failures, and again for the rest. */
export class MotionReader {
  readonly motions: Record<number, Motion> = {};
  readonly #cell: StoredCell;
  readonly #joints: EpisodeLog<JointRow>;
  readonly #poses: EpisodeLog<TableChange>;
  readonly #left: { failures: number; others: number };

  constructor(folder: string, cell: StoredCell, characters: number) {
    this.#cell = cell;
    this.#joints = new EpisodeLog(join(folder, JOINTS_LOG));
    this.#poses = new EpisodeLog(join(folder, "poses.jsonl"));
    this.#left = { failures: characters, others: characters };
  }

  /** `row` is given where the page holds the episode's steps. */
  async add(whole: StoredEpisode, row: EpisodeRow | undefined): Promise<void> {
    const rows = await this.#joints.take(whole.episode);
    const measured = rows.length > 0 ? await this.#poses.take(whole.episode) : [];
    const kind = row?.failed ? "failures" : "others";
    if (!row || rows.length === 0 || this.#left[kind] <= 0) return;
    const hasPhysics = measured.length > 0;
    const changes = hasPhysics ? measured : changesBySteps(this.#cell, whole, rows);
    const motion = { samples: samplesOf(actsOf(this.#cell, whole), rows), changes, hasPhysics };
    this.#left[kind] -= JSON.stringify(motion).length;
    if (this.#left[kind] >= 0) this.motions[whole.episode] = motion;
  }

  async close(): Promise<void> {
    await Promise.all([this.#joints.close(), this.#poses.close()]);
  }
}
