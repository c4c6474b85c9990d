/** The table and the arm of a stored run, as MCAP topics. */

import type { Scene, Timeline } from "../../../records/export/scene.ts";
import type { Joints } from "../../../robot/kinematics.ts";
import type { RunInfo } from "../../../runs/events.ts";
import { mazeStateOf } from "../rules/world.ts";
import { armScene, tableScene } from "./entities.ts";
import { ArmMotion, SAMPLE_S } from "./motion.ts";

export function armRecording(run: RunInfo, _folder: string, timeline: Timeline): Scene | undefined {
  const motion = ArmMotion.of(run);
  if (!motion) return undefined;
  const { workcell } = motion;
  const name = workcell.kinematics.joints.map((joint) => joint.name);
  const move = async (samples: readonly Joints[]): Promise<void> => {
    for (const position of samples) {
      timeline.pass(SAMPLE_S * 1000);
      const stamp = timeline.stamp();
      const state = { header: { stamp, frame_id: "base" }, name, position };
      await timeline.send("/joint_states", "sensor_msgs/msg/JointState", state);
      await timeline.send(
        "/scene/arm",
        "foxglove.SceneUpdate",
        armScene(workcell, position, stamp),
      );
    }
  };
  return {
    metadata: { jointStates: "simulated from the recorded actions, not measured" },
    shows: ({ record }) => record !== undefined && record.body !== "grid",
    async observe(step) {
      const table = tableScene(workcell, mazeStateOf(step.state), timeline.stamp());
      await timeline.send("/scene/table", "foxglove.SceneUpdate", table);
      if (step.step === 0) await move(await motion.reset(step));
    },
    act: async (step) => move(await motion.act(step)),
    close: () => motion.close(),
  };
}
