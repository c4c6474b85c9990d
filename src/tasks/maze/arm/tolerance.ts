/** How much error a table tolerates: the solver plays the same mazes in physics at each size of it. */
import { at, Fault } from "../../../core/errors.ts";
import { Judged, judge } from "../../../core/judged.ts";
import { Random } from "../../../core/random.ts";
import { markdownTable } from "../../../io/markdown.ts";
import { rateFigure } from "../../../records/figures.ts";
import { type RateSummary, rateOf } from "../../../records/statistics.ts";
import { openMujocoRig } from "../../../robot/rigs/mujoco/rig.ts";
import { physicsSchema } from "../../../robot/rigs/mujoco/settings.ts";
import { requestFor } from "../../../robot/rigs/open.ts";
import type { Drivers } from "../../../robot/robot-file.ts";
import { generateMaze } from "../rules/generate.ts";
import type { MazeState } from "../rules/rules.ts";
import { bestActions } from "../rules/solver.ts";
import { mazeWorld } from "../rules/world.ts";
import { ArmBody } from "./body.ts";
import type { ToleranceSettings } from "./settings.ts";
import { type MazeWorkcell, readMazeWorkcell } from "./table.ts";

const KINDS = ["placement", "calibration"] as const;
const DENSITY = [0.1, 0.3] as const;

export interface TolerancePoint {
  readonly kind: (typeof KINDS)[number];
  readonly errorMm: number;
  readonly success: RateSummary;
  /** Of the trials that succeeded, the furthest that the object lay from the target's centre. */
  readonly worstObjectErrorM: number | null;
  readonly faults: readonly { readonly trial: number; readonly fault: string }[];
}

/** How far the object ends from the target's centre, or what went wrong. */
async function rehearse(
  workcell: MazeWorkcell,
  errors: object,
  start: MazeState,
  random: Random,
): Promise<number | Fault> {
  const physics = physicsSchema.parse({ ...workcell.robot.physics, ...errors });
  const robot = { ...workcell.robot, physics };
  const rig = await openMujocoRig({ ...requestFor(workcell, false), robot });
  const body = new ArmBody(workcell, { ...rig, confirm: async () => {} });
  const { signal } = new AbortController();
  body.random = random;
  try {
    await body.reset(start, signal, () => {});
    for (let state = start; !state.delivered; state = await body.observe()) {
      const judged = judge(mazeWorld, state, at(bestActions(state), 0));
      if (!(judged instanceof Judged)) throw new Error("the solver's action was refused");
      await body.act(judged, signal);
    }
    return (
      body.objectErrorM(rig.restingPlaces?.() ?? []) ??
      new Fault("the object stayed in the fingers")
    );
  } catch (error) {
    if (error instanceof Fault) return error;
    throw error;
  } finally {
    await body.halt();
    await rig.close?.();
  }
}

/** Whatever the robot file's driver, nothing but MuJoCo is opened. */
export async function* toleranceCurve(
  { robot, errorsMm, trials, seed }: ToleranceSettings,
  drivers: Drivers,
): AsyncGenerator<TolerancePoint> {
  const workcell = readMazeWorkcell(robot, drivers);
  const { rows, cols } = workcell.robot.grid;
  const shape = { rows: [rows, rows], cols: [cols, cols], density: DENSITY } as const;
  for (const kind of KINDS) {
    for (const errorMm of errorsMm) {
      const errors = { [`${kind}ErrorM`]: errorMm / 1000 };
      const missesM: number[] = [];
      const faults: { trial: number; fault: string }[] = [];
      for (let trial = 0; trial < trials; trial++) {
        const start = generateMaze(shape, "trial", new Random("maze", seed, trial));
        const result = await rehearse(workcell, errors, start, new Random("table", seed, trial));
        if (result instanceof Fault) faults.push({ trial, fault: result.message });
        else missesM.push(result);
      }
      const worstObjectErrorM = missesM.length > 0 ? Math.max(...missesM) : null;
      yield { kind, errorMm, success: rateOf(missesM.length, trials), worstObjectErrorM, faults };
    }
  }
}

function tableOf(points: readonly TolerancePoint[]): string {
  return markdownTable(
    ["Error", "Up to", "Success [95% interval]", "Worst miss", "First fault"],
    points.map(({ kind, errorMm, success, worstObjectErrorM: missM, faults: [first] }) => [
      kind,
      `${errorMm} mm`,
      rateFigure(success, "trials"),
      missM === null ? "" : `${(missM * 1000).toFixed(1)} mm`,
      first ? `trial ${first.trial}: ${first.fault}` : "",
    ]),
  );
}

/** `tell` is given a line as each point is finished. */
export async function reportTolerance(
  settings: ToleranceSettings,
  drivers: Drivers,
  tell: (progress: string) => void,
): Promise<string> {
  const points: TolerancePoint[] = [];
  for await (const point of toleranceCurve(settings, drivers)) {
    const { kind, errorMm, success } = point;
    tell(`${kind} error of up to ${errorMm} mm: ${success.count} of ${success.of} trials`);
    points.push(point);
  }
  return settings.json ? JSON.stringify({ points }, null, 2) : tableOf(points);
}
