import { existsSync, writeFileSync } from "node:fs";
import { dirname, relative, resolve } from "node:path";
import { stringify } from "yaml";
import { at, InputError, inputErrorAt, messageOf } from "../../core/errors.ts";
import { add, length, scale, type Vec3 } from "../../robot/geometry.ts";
import { BUILT_IN_DRIVERS, parseRobot, workcellOf } from "../../robot/robot-file.ts";
import { openLink } from "../../robot/ros/connect.ts";
import { RosArm } from "../../robot/ros/ros-arm.ts";
import type { Confirm } from "../../runs/supervisor.ts";
import { MAZE_TABLE, type MazeRobot } from "../../tasks/maze/arm/table.ts";
import { type Cell, spellCell } from "../../tasks/maze/rules/grid.ts";
import type { CalibrateSettings } from "./settings.ts";

const HOME_ABOVE_TRAVEL_M = 0.15;

const rounded = (values: readonly number[]): number[] =>
  values.map((value) => Number(value.toFixed(6)) + 0);
const point = (vector: Vec3): [number, number, number] =>
  rounded(vector) as [number, number, number];

/** Reads the fingertips' position at each cell. It only listens to the arm; a person moves it. */
async function teach(
  robot: MazeRobot,
  cells: readonly Cell[],
  confirm: Confirm,
): Promise<Vec3[] | undefined> {
  if (!robot.ros)
    throw new InputError(
      `${robot.name} is simulated, so give --top-left, --top-right and --bottom-left`,
    );
  const workcell = workcellOf(robot, MAZE_TABLE, BUILT_IN_DRIVERS);
  const link = await openLink(robot.ros);
  try {
    const arm = await RosArm.find(link, robot.ros);
    const points: Vec3[] = [];
    for (const cell of cells) {
      const asked = new AbortController();
      const request = `With freedrive, rest the closed fingertips on the table at the centre of cell ${spellCell(cell)}, the tool upright.`;
      const agreed = await confirm(request, asked.signal).finally(() => asked.abort());
      if (!agreed) return undefined;
      const problem = arm.state.jointsProblem();
      if (problem !== undefined) throw new InputError(problem);
      points.push(workcell.tipOf(arm.joints()));
    }
    return points;
  } finally {
    link.close();
  }
}

/** Derives the grid from three corner cells and writes a robot file. Undefined when called off. */
export async function calibrate(
  settings: CalibrateSettings,
  confirm: Confirm,
): Promise<string | undefined> {
  const { out, topLeft, topRight, bottomLeft } = settings;
  if (existsSync(out)) throw inputErrorAt({ file: out }, "already exists; choose another --out");
  const base = parseRobot(settings.robot, MAZE_TABLE, BUILT_IN_DRIVERS).robot;
  const { rows = base.grid.rows, cols = base.grid.cols } = settings;
  if (rows < 2 || cols < 2) throw new InputError("three corners need a table of at least 2x2");
  const given = [topLeft, topRight, bottomLeft].filter((corner) => corner !== undefined);
  if (given.length % 3 !== 0)
    throw new InputError("give all of --top-left, --top-right and --bottom-left, or none");
  const corners =
    given.length === 3
      ? given
      : await teach(
          base,
          [
            [0, 0],
            [0, cols - 1],
            [rows - 1, 0],
          ],
          confirm,
        );
  if (!corners) return undefined;

  const step = (corner: number, cells: number): Vec3 =>
    scale(add(at(corners, corner), at(corners, 0), -1), 1 / (cells - 1));
  const grid = {
    rows,
    cols,
    originM: point(at(corners, 0)),
    rowStepM: point(step(2, rows)),
    colStepM: point(step(1, cols)),
    taught: true,
  };
  const table = workcellOf({ ...base, grid }, MAZE_TABLE, BUILT_IN_DRIVERS);
  const home = table.jointsFor(
    table.pointAbove([(rows - 1) / 2, (cols - 1) / 2], base.heights.travelM + HOME_ABOVE_TRAVEL_M),
  );
  const robot: MazeRobot = { ...base, grid, homeRad: rounded(home ?? base.homeRad) };
  const flaw = MAZE_TABLE.flawOf(workcellOf(robot, MAZE_TABLE, BUILT_IN_DRIVERS));
  if (flaw) {
    const flags = ["top-left", "top-right", "bottom-left"].map(
      (name, i) => `--${name}=${point(at(corners, i)).join()}`,
    );
    throw new InputError(
      `this table cannot be used: ${flaw.key}: ${flaw.message}. The corners were ${flags.join(" ")}`,
    );
  }

  const calibration = robot.calibration && relative(resolve(dirname(out)), robot.calibration);
  try {
    writeFileSync(
      out,
      `# Written by soda calibrate. docs/arm.md explains each key.\n${stringify({ ...robot, calibration })}`,
      { flag: "wx" },
    );
  } catch (error) {
    throw inputErrorAt(
      { file: out },
      `${messageOf(error)}. The corners were ${corners.map((corner) => point(corner).join()).join(" ")}`,
    );
  }
  const [rowMm, colMm] = [grid.rowStepM, grid.colStepM].map((vector) =>
    (length(vector) * 1000).toFixed(1),
  );
  const tilt = (Math.acos(Math.min(1, table.up[2])) * 180) / Math.PI;
  return `Wrote ${out}: ${rows}x${cols} cells of ${rowMm} by ${colMm} mm, tilted ${tilt.toFixed(2)}°. Every cell is in reach. Check those sizes with a ruler.`;
}
