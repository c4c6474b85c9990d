/** The table and the arm of a stored run, as MCAP topics. */
import {
  block,
  color,
  FIXED_COLOR,
  LOOSE_COLOR,
  sendArm,
  sendEntities,
} from "../../../records/export/entities.ts";
import { measuredScene } from "../../../records/export/measured.ts";
import type { Scene, Timeline } from "../../../records/export/scene.ts";
import { storedWorkcell } from "../../../robot/cell.ts";
import type { Joints } from "../../../robot/kinematics.ts";
import type { RunInfo } from "../../../runs/events.ts";
import type { Cell } from "../rules/grid.ts";
import type { MazeState } from "../rules/rules.ts";
import { mazeStateOf } from "../rules/world.ts";
import { ArmMotion, SAMPLE_S } from "./motion.ts";
import { MAZE_TABLE, type MazeWorkcell } from "./table.ts";

/** The blocks where the maze has them. With physics, `/scene/solids` has where they really are. */
function cubesOf(workcell: MazeWorkcell, state: MazeState): object[] {
  const { obstacle, object, grid, driver } = workcell.robot;
  const halfYaw = Math.atan2(grid.rowStepM[1], grid.rowStepM[0]) / 2;
  const turn = [0, 0, Math.sin(halfYaw), Math.cos(halfYaw)] as const;
  const cube = (cell: Cell, size: typeof obstacle, tint: object): object =>
    block(size, [...workcell.pointAbove(cell, size.heightM / 2), ...turn], tint);
  const target = cube(state.target, { ...obstacle, heightM: 0.002 }, color(0, 0.62, 0.45));
  if (driver === "mujoco") return [target];
  return [
    ...state.grid.obstacles.map((cell) => cube(cell, obstacle, FIXED_COLOR)),
    target,
    ...(state.holding ? [] : [cube(state.object, object, LOOSE_COLOR)]),
  ];
}

function simulatedScene(workcell: MazeWorkcell, timeline: Timeline): Omit<Scene, "shows"> {
  const motion = new ArmMotion(workcell);
  const move = async (samples: readonly Joints[]): Promise<void> => {
    for (const position of samples) {
      timeline.pass(SAMPLE_S * 1000);
      await sendArm(timeline, workcell, position);
    }
  };
  return {
    metadata: { jointStates: "simulated from the recorded actions, not measured" },
    observe: async (step) => move(step.step === 0 ? await motion.reset(step) : []),
    act: async (step) => move(await motion.act(step)),
    close: () => motion.close(),
  };
}

export function armRecording(run: RunInfo, folder: string, timeline: Timeline): Scene | undefined {
  const workcell = storedWorkcell(run, MAZE_TABLE);
  const motion =
    measuredScene(folder, timeline, workcell) ?? (workcell && simulatedScene(workcell, timeline));
  if (!motion) return undefined;
  return {
    ...motion,
    shows: ({ record }) => record !== undefined && record.body !== "grid",
    async observe(step, episode) {
      const cubes = workcell && cubesOf(workcell, mazeStateOf(step.state));
      if (cubes) await sendEntities(timeline, "/scene/table", [["table", { cubes }]]);
      await motion.observe(step, episode);
    },
  };
}
