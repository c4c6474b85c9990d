/** The rig behind `driver: mujoco`. Its time passes only while something is told to move. */
import { setImmediate, setTimeout } from "node:timers/promises";
import loadMujoco, { type MainModule } from "@mujoco/mujoco";
import { at, Fault, InputError, messageOf } from "../../../core/errors.ts";
import { separation } from "../../geometry.ts";
import { flangeOf, largestGap } from "../../kinematics.ts";
import type { OpenRig, RigRequest, Trajectory } from "../../rig.ts";
import { durationOf, sample } from "../../trajectory.ts";
import { builtMachine, strokeS } from "./machine.ts";
import { readMenagerie } from "./menagerie.ts";
import { STEP_S } from "./mjcf.ts";
import { physicsSchema } from "./settings.ts";
import { MAX_SETTLING_S, Simulation, STEPS_PER_SAMPLE } from "./simulation.ts";
import { World } from "./world.ts";

const START_TOLERANCE_RAD = 0.02;
/** More than any arm's calibration differs from nominal. */
const MAX_MODEL_ERROR_M = 0.04;

/** One module serves every rig of a process. */
let loading: Promise<MainModule> | undefined;

/** Steps the simulation through one command at a time. */
class Drive {
  readonly #simulation: Simulation;
  readonly #realTime: boolean;
  #command: symbol | undefined;
  #isAtRest = true;

  constructor(simulation: Simulation, realTime: boolean) {
    this.#simulation = simulation;
    this.#realTime = realTime;
  }

  async follow(trajectory: Trajectory, signal: AbortSignal): Promise<void> {
    const simulation = this.#simulation;
    if (largestGap(simulation.world.joints(), at(trajectory, 0).positions) > START_TOLERANCE_RAD)
      throw new Fault("the trajectory does not start where the arm is");
    simulation.referee.beginMotion(simulation.world);
    await this.#run(durationOf(trajectory), signal, (timeS) => {
      simulation.target = sample(trajectory, timeS);
    });
  }

  async grip(fingers: "open" | "closed", durationS: number, signal: AbortSignal): Promise<void> {
    const simulation = this.#simulation;
    const { referee, world } = simulation;
    if (fingers === simulation.fingers) return;
    signal.throwIfAborted();
    simulation.fingers = fingers;
    if (fingers === "closed") referee.beginGrasp(world);
    else referee.beginRelease();
    await this.#run(durationS, signal);
    if (fingers === "open") referee.release();
    else if (!simulation.isHolding()) referee.missGrasp(world);
    this.#check();
  }

  /** Holds the arm where it is, and lets whatever it has set moving come to rest. */
  async halt(): Promise<void> {
    const simulation = this.#simulation;
    this.#command = undefined;
    if (this.#isAtRest) return;
    simulation.target = simulation.world.joints();
    for (let timeS = 0; !this.#hasSettled(timeS); timeS += STEP_S) simulation.step();
    this.#isAtRest = true;
  }

  async #run(durationS: number, signal: AbortSignal, aim?: (timeS: number) => void): Promise<void> {
    const command = (this.#command = Symbol());
    const sinceMs = performance.now();
    signal.throwIfAborted();
    this.#isAtRest = false;
    for (let steps = 1; ; steps++) {
      const timeS = steps * STEP_S;
      aim?.(timeS);
      this.#simulation.step();
      this.#check();
      if (timeS >= durationS && this.#hasSettled(timeS - durationS)) break;
      if (steps % STEPS_PER_SAMPLE !== 0) continue;
      const aheadMs = this.#realTime ? sinceMs + timeS * 1000 - performance.now() : 0;
      await (aheadMs > 0 ? setTimeout(aheadMs) : setImmediate());
      signal.throwIfAborted();
      if (this.#command !== command) throw new Fault("the arm was halted on its way");
    }
    this.#isAtRest = true;
  }

  #hasSettled(waitedS: number): boolean {
    return waitedS >= MAX_SETTLING_S || this.#simulation.world.isStill();
  }

  #check(): void {
    const { fault } = this.#simulation.referee;
    if (fault !== undefined) throw new Fault(fault);
  }
}

async function simulationFor(request: RigRequest): Promise<Simulation> {
  const { robot, kinematics, tableInBase, startRad } = request;
  const settings = robot.physics ?? physicsSchema.parse({});
  const mujoco = await (loading ??= loadMujoco());
  try {
    const machine = settings.menagerie
      ? readMenagerie(mujoco, robot.arm, settings.menagerie)
      : builtMachine(mujoco, robot, kinematics, settings);
    const simulation = new Simulation(
      (layout, posture) => new World(mujoco, machine, layout, posture),
      settings,
      tableInBase,
      startRad,
    );
    const { world } = simulation;
    const missM = separation(
      world.flange().position,
      flangeOf(kinematics, world.joints()).position,
    );
    if (missM <= MAX_MODEL_ERROR_M) return simulation;
    world.close();
    throw new Error(`its flange is ${(missM * 1000).toFixed(0)} mm from that of a ${robot.arm}`);
  } catch (error) {
    if (error instanceof InputError) throw error;
    const source = settings.menagerie?.folder ?? robot.name;
    throw new InputError(
      `the MuJoCo model from ${source} cannot be used: ${messageOf(error).trim()}`,
    );
  }
}

export async function openMujocoRig(request: RigRequest): Promise<OpenRig> {
  const { robot, realTime } = request;
  const simulation = await simulationFor(request);
  const drive = new Drive(simulation, realTime);
  return {
    arm: {
      problem: () => simulation.referee.fault,
      joints: () => simulation.world.joints(),
      follow: (trajectory, signal) => drive.follow(trajectory, signal),
      halt: () => drive.halt(),
      onSample(listener) {
        simulation.onSample = listener;
      },
    },
    gripper: {
      grip: (fingers, signal) => drive.grip(fingers, strokeS(robot), signal),
      holding: () => simulation.isHolding(),
    },
    layOut: (solids, random) => simulation.layOut(solids, random),
    restingPlaces: () => simulation.restingPlaces(),
    takeMeasurements: () => simulation.takeMeasurements(),
    async close() {
      await drive.halt();
      simulation.close();
    },
  };
}
