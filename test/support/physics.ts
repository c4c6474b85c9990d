import { onTestFinished } from "vitest";
import { Random } from "../../src/core/random.ts";
import { Manipulator } from "../../src/robot/manipulator.ts";
import { openMujocoRig } from "../../src/robot/rigs/mujoco/rig.ts";
import { requestFor } from "../../src/robot/rigs/open.ts";
import { readMazeWorkcell } from "../../src/tasks/maze/arm/table.ts";
import { robotFile } from "./robot.ts";

export const NEVER = new AbortController().signal;

/** A manipulator in MuJoCo at the sample table, with the given sections of its robot file changed. */
export async function physicsCell(changes = {}, { realTime = false, from = "ur5e-mujoco" } = {}) {
  const workcell = readMazeWorkcell(robotFile(from, { driver: "mujoco", ...changes }));
  const rig: any = {
    ...(await openMujocoRig(requestFor(workcell, realTime))),
    confirm: async () => {},
  };
  onTestFinished(() => rig.close());
  const hand = new Manipulator(workcell, rig);
  const spot = (row: number, col: number) => workcell.pointAbove([row, col], 0);
  const solid = (name: string, row: number, col: number, more = {}) => ({
    name,
    shape: "box",
    baseM: spot(row, col),
    widthM: 0.02,
    heightM: 0.02,
    loose: {},
    ...more,
  });
  return {
    workcell,
    rig,
    hand,
    spot,
    solid,
    layOut: (solids: any[], random = new Random("test")) => hand.layOut(solids, random),
    carry: (a: number[], b: number[], graspM = 0.007) =>
      hand.carry(spot(a[0], a[1]), spot(b[0], b[1]), graspM, NEVER),
    placeOf: (name: string) => rig.restingPlaces().find((place: any) => place.name === name),
  };
}
