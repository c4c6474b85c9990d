/** What every simulated rig must do. The real ones meet the same in test/ros. */
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import recorder from "../../examples/rig.js";
import { runMaze } from "../../src/index.ts";
import { largestGap } from "../../src/robot/kinematics.ts";
import { BUILT_IN_RIGS } from "../../src/robot/rigs/open.ts";
import { scratch } from "../support/files.ts";
import { robotFile } from "../support/robot.ts";

const simulated = Object.entries<any>({ ...BUILT_IN_RIGS, ...recorder.rigs }).filter(
  ([, driver]) => driver.isSimulated,
);

test.each(simulated)(
  "the rig %s starts where asked, arrives, feels what it holds, and obeys a stop",
  async (name, driver) => {
    const felt: unknown[] = [];
    let last: any;
    const open = async (request: any) => {
      const rig = await driver.open(request);
      onTestFinished(() => rig.close?.());
      expect(largestGap(rig.arm.joints(), request.startRad)).toBeLessThan(0.002);
      const arm = {
        joints: () => rig.arm.joints(),
        halt: () => rig.arm.halt(),
        async follow(trajectory: any, signal: AbortSignal) {
          await rig.arm.follow(trajectory, signal);
          expect(largestGap(rig.arm.joints(), trajectory.at(-1).positions)).toBeLessThan(0.002);
          last = { rig, trajectory };
        },
      };
      const gripper = {
        holding: () => rig.gripper.holding(),
        async grip(fingers: string, signal: AbortSignal) {
          await rig.gripper.grip(fingers, signal);
          felt.push([fingers, rig.gripper.holding()]);
        },
      };
      return { arm, gripper, layOut: rig.layOut?.bind(rig) };
    };
    const options = { file: join(scratch(), "motions.csv") };
    const robot = robotFile(name === "mujoco" ? "ur5e-mujoco" : "ur5e-sim", {
      driver: "watched",
      options,
      physics: undefined,
    });
    const plugins = [{ rigs: { watched: { isSimulated: true, open } } }];
    const summary = await runMaze(
      { robot, map: "AOT\n", policy: "solver", out: scratch() },
      { plugins },
    );
    expect([summary.fault, summary.successRate]).toEqual([undefined, 1]);
    expect(felt.slice(-2)).toEqual([
      ["closed", true],
      ["open", false],
    ]);

    const { rig, trajectory } = last;
    const before = rig.arm.joints();
    await expect(rig.arm.follow(trajectory.toReversed(), AbortSignal.abort())).rejects.toThrow();
    await rig.arm.halt();
    expect(largestGap(rig.arm.joints(), before)).toBeLessThan(0.002);
  },
);
