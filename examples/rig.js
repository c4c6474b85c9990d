// A rig that writes each motion to a CSV file, where a real one would send it to its controller:
//   soda maze --plugin examples/rig.js --robot examples/rig.yaml --trials 3
import { appendFileSync, writeFileSync } from "node:fs";

/** @type {import("soda-runtime").RigDriver} */
const recorder = {
  // Without this, SODA asks a person before each motion, runs slowly and wants a taught table.
  isSimulated: true,
  open({ robot, startRad }) {
    const { file = "motions.csv" } = /** @type {{ file?: string }} */ (robot.options ?? {});
    writeFileSync(file, "timeS,j1,j2,j3,j4,j5,j6,fingers\n");
    let [joints, clockS, fingers] = [startRad, 0, "open"];
    return {
      arm: {
        joints: () => joints,
        async follow(trajectory, signal) {
          signal.throwIfAborted();
          const rows = trajectory.map(({ timeS, positions }) => [
            clockS + timeS,
            ...positions,
            fingers,
          ]);
          appendFileSync(file, rows.map((row) => `${row.join()}\n`).join(""));
          joints = trajectory.at(-1)?.positions ?? joints;
          clockS += trajectory.at(-1)?.timeS ?? 0;
        },
        async halt() {},
      },
      gripper: {
        async grip(asked) {
          fingers = asked;
        },
        // A real gripper reports what its fingers feel.
        holding: () => fingers === "closed",
      },
    };
  },
};

export default { rigs: { recorder } };
