/** A robot and its table as MCAP topics: ROS's `JointState`, and Foxglove's `SceneUpdate`. */
import type { Vec3 } from "../../robot/geometry.ts";
import type { Joints } from "../../robot/kinematics.ts";
import type { StoredPose, StoredSolid } from "../../robot/rigs/mujoco/poses.ts";
import type { Workcell } from "../../robot/workcell.ts";
import type { Timeline } from "./scene.ts";

const SHAPES = "metadata arrows cubes spheres cylinders lines triangles texts models".split(" ");
const DELETE_ALL = 1;

const xyz = ([x, y, z]: Vec3): object => ({ x, y, z });
export const color = (r: number, g: number, b: number): object => ({ r, g, b, a: 1 });
export const FIXED_COLOR = color(0.4, 0.4, 0.4);
export const LOOSE_COLOR = color(0.9, 0.62, 0);

function poseOf([px, py, pz, x, y, z, w]: StoredPose): object {
  return { position: xyz([px, py, pz]), orientation: { x, y, z, w } };
}

/** A cube's fields are a cylinder's too, but for the scales of its two ends. */
export function block(
  { widthM, heightM }: Pick<StoredSolid, "widthM" | "heightM">,
  pose: StoredPose,
  tint: object,
): object {
  return { pose: poseOf(pose), size: xyz([widthM, widthM, heightM]), color: tint };
}

export function shapesOf(solid: StoredSolid): object {
  const shape = block(solid, solid.pose, solid.loose ? LOOSE_COLOR : FIXED_COLOR);
  return solid.shape === "box"
    ? { cubes: [shape] }
    : { cylinders: [{ ...shape, bottom_scale: 1, top_scale: 1 }] };
}

/** Each entity replaces the one of its name. `isWhole` removes the topic's others. */
export function sendEntities(
  timeline: Timeline,
  topic: string,
  shapesByName: readonly (readonly [string, object])[],
  isWhole = false,
): Promise<void> {
  const timestamp = timeline.stamp();
  const common = {
    timestamp,
    frame_id: "base",
    lifetime: { sec: 0, nsec: 0 },
    frame_locked: false,
    ...Object.fromEntries(SHAPES.map((key) => [key, []])),
  };
  return timeline.send(topic, "foxglove.SceneUpdate", {
    deletions: isWhole ? [{ timestamp, type: DELETE_ALL, id: "" }] : [],
    entities: shapesByName.map(([id, shapes]) => ({ id, ...common, ...shapes })),
  });
}

/** Without a workcell, as for a plug-in's own arm, the joints are numbered and nothing is drawn. */
export async function sendArm(
  timeline: Timeline,
  workcell: Workcell | undefined,
  position: Joints,
): Promise<void> {
  const name = position.map((_, i) => workcell?.kinematics.joints[i]?.name ?? `joint_${i + 1}`);
  const header = { stamp: timeline.stamp(), frame_id: "base" };
  await timeline.send("/joint_states", "sensor_msgs/msg/JointState", { header, name, position });
  if (!workcell) return;
  const line = {
    type: 0,
    pose: poseOf([0, 0, 0, 0, 0, 0, 1]),
    thickness: 0.02,
    scale_invariant: false,
    points: workcell.outlineOf(position).map(xyz),
    color: color(0, 0.45, 0.7),
    colors: [],
    indices: [],
  };
  await sendEntities(timeline, "/scene/arm", [["arm", { lines: [line] }]]);
}
