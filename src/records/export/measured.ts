/** The motion that a run measured, in `joints.jsonl` and `poses.jsonl`, as MCAP topics. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { StepRecord } from "../../core/rows.ts";
import { JOINTS_LOG, type JointRow } from "../../robot/joint-log.ts";
import type { PoseRow, StoredSolid } from "../../robot/rigs/mujoco/poses.ts";
import { POSES_FILE } from "../../robot/rigs/mujoco/settings.ts";
import type { Workcell } from "../../robot/workcell.ts";
import type { StoredEpisode } from "../read-episodes.ts";
import { EpisodeLog } from "../read-log.ts";
import type { StoredCell } from "../stored-task.ts";
import { sendArm, sendEntities, shapesOf } from "./entities.ts";
import type { Scene, Timeline } from "./scene.ts";

/** A longer gap between samples is a wait for a decision, whose time the step itself lets pass. */
const MAX_GAP_S = 0.1;

/** One episode's rows, sent in order. */
class Playback {
  readonly #timeline: Timeline;
  readonly #workcell: Workcell | undefined;
  /** What is left to send, the next row last. */
  readonly #joints: JointRow[];
  readonly #poses: PoseRow[];
  #solids: readonly StoredSolid[] = [];
  #timeS: number;

  constructor(
    timeline: Timeline,
    workcell: Workcell | undefined,
    joints: JointRow[],
    poses: PoseRow[],
  ) {
    this.#timeline = timeline;
    this.#workcell = workcell;
    this.#timeS = joints[0]?.timeS ?? 0;
    this.#joints = joints.toReversed();
    this.#poses = poses.toReversed();
  }

  async through(act: number): Promise<void> {
    for (let row = this.#joints.at(-1); row && row.act <= act; row = this.#joints.at(-1)) {
      this.#joints.pop();
      this.#timeline.pass(Math.min(row.timeS - this.#timeS, MAX_GAP_S) * 1000);
      this.#timeS = row.timeS;
      await sendArm(this.#timeline, this.#workcell, row.positions);
      await this.#sendPoses(row.timeS);
    }
    if (this.#joints.length === 0) await this.#sendPoses(Infinity);
  }

  async #sendPoses(untilS: number): Promise<void> {
    for (let row = this.#poses.at(-1); row && row.timeS <= untilS; row = this.#poses.at(-1)) {
      this.#poses.pop();
      const { solids, moved = {} } = row;
      this.#solids = solids ?? this.#solids;
      const changed = this.#solids.flatMap((solid) => {
        const pose = solids ? solid.pose : moved[solid.name];
        return pose ? [[solid.name, shapesOf({ ...solid, pose })] as const] : [];
      });
      if (solids || changed.length > 0)
        await sendEntities(this.#timeline, "/scene/solids", changed, solids !== undefined);
    }
  }
}

/**
 * Undefined where the run has no measured joints. `actOf` gives a step's `act` in `joints.jsonl`,
 * for a task in which the arm does more than the steps' own actions.
 */
export function measuredScene(
  folder: string,
  timeline: Timeline,
  workcell: Workcell | undefined,
  actOf?: StoredCell["actOf"],
): Scene | undefined {
  if (!existsSync(join(folder, JOINTS_LOG))) return undefined;
  const joints = new EpisodeLog<JointRow>(join(folder, JOINTS_LOG));
  const poses = new EpisodeLog<PoseRow>(join(folder, POSES_FILE));
  let playback: Playback | undefined;
  let carriedOut = 0;
  const play = async (episode: number, act: number): Promise<void> => {
    playback ??= new Playback(
      timeline,
      workcell,
      await joints.take(episode),
      await poses.take(episode),
    );
    await playback.through(act);
  };
  const numberOf = (step: StepRecord, whole: StoredEpisode): number =>
    actOf?.(whole, step) ?? carriedOut + 1;
  return {
    metadata: { jointStates: "measured" },
    shows: ({ record }) => record !== undefined,
    observe: (step, whole) => play(step.episode, numberOf(step, whole) - 1),
    async act(step, whole) {
      await play(step.episode, numberOf(step, whole));
      carriedOut += 1;
    },
    async finish({ episode }) {
      await play(episode, Infinity);
      [playback, carriedOut] = [undefined, 0];
    },
    async close() {
      await joints.close();
      await poses.close();
    },
  };
}
