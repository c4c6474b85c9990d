/** Entities of Foxglove's `SceneUpdate`, in the frame of the arm's base. */
import type { Stamp } from "../../../records/export/scene.ts";
import type { Vec3 } from "../../../robot/geometry.ts";
import type { Joints } from "../../../robot/kinematics.ts";
import type { Cell } from "../rules/grid.ts";
import type { MazeState } from "../rules/rules.ts";
import type { MazeWorkcell } from "./table.ts";

const xyz = ([x, y, z]: Vec3): object => ({ x, y, z });
const color = (r: number, g: number, b: number): object => ({ r, g, b, a: 1 });

function pose(position: Vec3, yaw = 0): object {
  const orientation = { x: 0, y: 0, z: Math.sin(yaw / 2), w: Math.cos(yaw / 2) };
  return { position: xyz(position), orientation };
}

function update(id: string, timestamp: Stamp, shapes: object): object {
  const none = "metadata arrows cubes spheres cylinders lines triangles texts models".split(" ");
  const empty = Object.fromEntries(none.map((key) => [key, []]));
  const lifetime = { sec: 0, nsec: 0 };
  const entity = { id, timestamp, frame_id: "base", lifetime, frame_locked: false };
  return { deletions: [], entities: [{ ...entity, ...empty, ...shapes }] };
}

export function tableScene(workcell: MazeWorkcell, state: MazeState, timestamp: Stamp): object {
  const { obstacle, object, grid } = workcell.robot;
  const yaw = Math.atan2(grid.rowStepM[1], grid.rowStepM[0]);
  const cube = (cell: Cell, { widthM, heightM }: typeof object, tint: object): object => ({
    pose: pose(workcell.pointAbove(cell, heightM / 2), yaw),
    size: xyz([widthM, widthM, heightM]),
    color: tint,
  });
  const cubes = [
    ...state.grid.obstacles.map((cell) => cube(cell, obstacle, color(0.4, 0.4, 0.4))),
    cube(state.target, { ...obstacle, heightM: 0.002 }, color(0, 0.62, 0.45)),
    ...(state.holding ? [] : [cube(state.object, object, color(0.9, 0.62, 0))]),
  ];
  return update("table", timestamp, { cubes });
}

export function armScene(workcell: MazeWorkcell, joints: Joints, timestamp: Stamp): object {
  const line = {
    type: 0,
    pose: pose([0, 0, 0]),
    thickness: 0.02,
    scale_invariant: false,
    points: workcell.outlineOf(joints).map(xyz),
    color: color(0, 0.45, 0.7),
    colors: [],
    indices: [],
  };
  return update("arm", timestamp, { lines: [line] });
}
