/** One compiled scene and its state. */
import type { MainModule, MjData, MjModel } from "@mujoco/mujoco";
import { at, Fault } from "../../../core/errors.ts";
import type { Pose, Vec3 } from "../../geometry.ts";
import type { Joints } from "../../kinematics.ts";
import { type Layout, layoutXml, type Placed } from "./layout.ts";
import { LINKS, type Machine } from "./machine.ts";

/** How far a servo trails its target, as behind UR's ROS 2 driver (`servoj_lookahead_time`). */
const SERVO_LAG_S = 0.03;
/** The error at which a servo gives its joint's whole torque. */
const FULL_TORQUE_RAD = 0.003;
const STILL_PER_S = 0.002;

/** Something that can be touched. `solid` is an index into the layout's. */
export interface Part {
  readonly name: string;
  readonly kind: "table" | "solid" | "finger" | "robot";
  readonly solid?: number;
}

export interface Contact {
  readonly parts: readonly [Part, Part];
  readonly pointM: Vec3;
}

/** The positions of the arm's joints, then of the gripper's. */
export type Posture = readonly number[];

function vectorAt(values: Float64Array, index: number): Vec3 {
  return [at(values, 3 * index), at(values, 3 * index + 1), at(values, 3 * index + 2)];
}

function poseAt(positions: Float64Array, matrices: Float64Array, index: number): Pose {
  const column = (i: number): Vec3 => {
    const first = 9 * index + i;
    return [at(matrices, first), at(matrices, first + 3), at(matrices, first + 6)];
  };
  return { x: column(0), y: column(1), z: column(2), position: vectorAt(positions, index) };
}

function partOf(body: string, { solids }: Layout): Part {
  const [owner, name = ""] = body.split("/").slice(-2);
  if (owner === "solid")
    return { kind: "solid", name: at(solids, Number(name)).solid.name, solid: Number(name) };
  if (owner === "arm")
    return { kind: "robot", name: `the ${name.replace("_link", "").replace("_", " ")}` };
  if (owner !== "gripper") return { kind: "table", name: "the table" };
  return /^(left|right)_/.test(name)
    ? { kind: "finger", name: "a finger" }
    : { kind: "robot", name: "the gripper's body" };
}

/** Views of MuJoCo's arrays are never kept: they go dead whenever its memory grows. */
export class World {
  readonly layout: Layout;
  readonly #mujoco: MainModule;
  readonly #model: MjModel;
  readonly #data: MjData;
  readonly #commands: Machine["commands"];
  /** By geom. */
  readonly #parts: readonly Part[];
  readonly #solidBodies: readonly number[];
  readonly #pads: readonly number[];
  readonly #flange: number;
  /** The robot comes last in `qpos` and in `qvel`, and its arm first. */
  readonly #firstPosition: number;
  readonly #firstSpeed: number;
  readonly #stiffness: readonly number[];
  #timeS = 0;

  constructor(mujoco: MainModule, machine: Machine, layout: Layout, posture: Posture) {
    const model = mujoco.from_xml_string(layoutXml(layout, machine.file));
    const { mjOBJ_BODY, mjOBJ_GEOM, mjOBJ_SITE } = mujoco.mjtObj;
    const idOf = ({ value }: { value: number }, name: string): number => {
      const id = mujoco.mj_name2id(model, value, name);
      if (id < 0) throw new Error(`it lacks ${name}`);
      return id;
    };
    this.layout = layout;
    this.#mujoco = mujoco;
    this.#model = model;
    this.#commands = machine.commands;
    this.#parts = Array.from(model.geom_bodyid as Int32Array, (body) =>
      partOf(mujoco.mj_id2name(model, mjOBJ_BODY.value, body), layout),
    );
    this.#solidBodies = layout.solids.map((_, i) => idOf(mjOBJ_BODY, `solid/${i}`));
    this.#pads = ["left", "right"].map((side) => idOf(mjOBJ_GEOM, `arm/gripper/${side}_pad1`));
    this.#flange = idOf(mjOBJ_SITE, "arm/attachment_site");
    const shoulder = model.body_jntadr[idOf(mjOBJ_BODY, `arm/${LINKS[0]}`)];
    this.#firstPosition = model.jnt_qposadr[shoulder];
    this.#firstSpeed = model.jnt_dofadr[shoulder];
    // Menagerie's own servos trail by 0.2 s and sag by centimetres, so every arm gets these.
    this.#stiffness = LINKS.map((_, i) => {
      const stiffness = model.actuator_forcerange[2 * i + 1] / FULL_TORQUE_RAD;
      model.actuator_ctrllimited[i] = 0;
      model.actuator_gainprm[mujoco.mjNGAIN * i] = stiffness;
      model.actuator_biasprm.set([0, -stiffness, -stiffness * SERVO_LAG_S], mujoco.mjNBIAS * i);
      return stiffness;
    });
    this.#data = new mujoco.MjData(model);
    this.#data.qpos.set(posture, this.#firstPosition);
    mujoco.mj_forward(model, this.#data);
  }

  /** The servos are also sent the torque that the arm's own weight takes, as a controller does. */
  step(target: Joints, fingers: "open" | "closed"): void {
    const { ctrl, qfrc_bias: weight } = this.#data;
    for (const [i, stiffness] of this.#stiffness.entries())
      ctrl[i] = at(target, i) + weight[this.#firstSpeed + i] / stiffness;
    ctrl[LINKS.length] = this.#commands[fingers];
    this.#mujoco.mj_step(this.#model, this.#data);
    // MuJoCo answers a number out of range by starting again from time 0.
    const { time } = this.#data;
    if (time <= this.#timeS) throw new Fault("the simulation became unstable");
    this.#timeS = time;
  }

  posture(): Posture {
    return Array.from(this.#data.qpos.subarray(this.#firstPosition));
  }

  joints(): Joints {
    return this.posture().slice(0, LINKS.length);
  }

  isStill(): boolean {
    return (this.#data.qvel as Float64Array).every((speed) => Math.abs(speed) < STILL_PER_S);
  }

  flange(): Pose {
    return poseAt(this.#data.site_xpos, this.#data.site_xmat, this.#flange);
  }

  /** The centres of the two pads. */
  pads(): Vec3[] {
    return this.#pads.map((pad) => vectorAt(this.#data.geom_xpos, pad));
  }

  /** Between the pads' faces. */
  gapM(): number {
    const [left = 0, right = 0] = this.#pads;
    return Math.max(0, this.#mujoco.mj_geomDistance(this.#model, this.#data, left, right, 1, null));
  }

  solid(index: number): Placed {
    const centre = poseAt(this.#data.xpos, this.#data.xmat, at(this.#solidBodies, index));
    return { solid: at(this.layout.solids, index).solid, centre };
  }

  /** The indices of the loose solids that are not asleep. */
  stirring(): number[] {
    const awake = this.#data.body_awake;
    return [...this.#solidBodies.keys()].filter((i) => awake[at(this.#solidBodies, i)] === 1);
  }

  contactCount(): number {
    return this.#data.ncon;
  }

  /** Slow, since MuJoCo copies them all. */
  contacts(): Contact[] {
    const list = this.#data.contact;
    const contacts = Array.from({ length: list.size() }, (_, i): Contact => {
      const contact = list.get(i) as NonNullable<ReturnType<typeof list.get>>;
      const parts = [at(this.#parts, contact.geom1), at(this.#parts, contact.geom2)] as const;
      const pointM = vectorAt(contact.pos, 0);
      contact.delete();
      return { parts, pointM };
    });
    list.delete();
    return contacts;
  }

  close(): void {
    this.#data.delete();
    this.#model.delete();
  }
}
