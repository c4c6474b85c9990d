/** The arm and the gripper as a robot file describes them, under the names that Menagerie uses. */
import type { MainModule } from "@mujoco/mujoco";
import { at, InputError } from "../../../core/errors.ts";
import { fingerprint } from "../../../core/random.ts";
import { compose, IDENTITY, invert, scale } from "../../geometry.ts";
import type { Kinematics } from "../../kinematics.ts";
import type { Robot } from "../../robot.ts";
import { toolSizesM } from "../../tool.ts";
import { assemble } from "./assemble.ts";
import { DYNAMICS, type Dynamics } from "./masses.ts";
import { mjcf, placed, tag } from "./mjcf.ts";
import type { PhysicsSettings } from "./settings.ts";

export interface Machine {
  /** In the module's file system: the arm, whose root is `base`, with the gripper on it. */
  readonly file: string;
  /** What the gripper's actuator is sent. */
  readonly commands: { readonly open: number; readonly closed: number };
}

/** The body that each joint moves. */
export const LINKS = ["shoulder", "upper_arm", "forearm", "wrist_1", "wrist_2", "wrist_3"].map(
  (link) => `${link}_link`,
);

/** Of the arm's own parts only the gripper and the long links can meet. Solids meet all of them. */
const TOOL = { contype: 2, conaffinity: 1 };
const LONG_LINK = { contype: 0, conaffinity: 3 };
const WRIST = { contype: 0, conaffinity: 1 };

/** For the fingers' stops, and for what ties one finger to the other. */
const HARD = { solref: [0.005, 1], solimp: [0.99, 0.999, 0.0001] };

/** Estimates, which no maker publishes: a link's inertia as a rod, and a geared motor's. */
const ROD_RADIUS_M = 0.05;
const ROTOR_KG_M2_PER_NM = 0.01;
const FINGER_DRIVE_KG = 2;

/** About a Robotiq 2F-85's, with its coupling. */
const GRIPPER_BODY_KG = 0.9;
const FINGER_KG = 0.05;
const DEFAULT_GAP_SHARE = 0.75;
const MIN_STROKE_S = 0.1;

/** How long the fingers take from open to shut. */
export function strokeS({ limits }: Robot): number {
  return Math.max(limits.gripperS, MIN_STROKE_S);
}

function armXml(kinematics: Kinematics, { links, maxTorquesNm }: Dynamics): string {
  const frames = [IDENTITY, ...kinematics.framesOf(LINKS.map(() => 0))];
  const origins = LINKS.map((_, i) => compose(invert(at(frames, i)), at(frames, i + 1)));
  const shapesOf = (link: number): string[] =>
    (kinematics.links[link]?.cylinders ?? []).map(({ fromM, toM, radiusM }) =>
      tag("geom", {
        ...(link <= 3 ? LONG_LINK : WRIST),
        size: radiusM,
        type: "cylinder",
        fromto: [...fromM, ...toM],
      }),
    );
  const chain = LINKS.reduceRight(
    (inner, name, i) => {
      const [mass, ...pos] = at(links, i);
      const lengthM = Math.max(Math.abs(origins[i + 1]?.position[0] ?? 0), 2 * ROD_RADIUS_M);
      const across = (mass * (3 * ROD_RADIUS_M ** 2 + lengthM ** 2)) / 12;
      const diaginertia = [(mass * ROD_RADIUS_M ** 2) / 2, across, across];
      return tag(
        "body",
        { name, ...placed(at(origins, i)) },
        tag("inertial", { mass, pos, diaginertia }),
        tag("joint", { name, armature: ROTOR_KG_M2_PER_NM * at(maxTorquesNm, i) }),
        ...shapesOf(i + 1),
        inner,
      );
    },
    tag("site", { name: "attachment_site" }),
  );
  const servos = LINKS.map((joint, i) =>
    tag("position", { joint, forcerange: [-at(maxTorquesNm, i), at(maxTorquesNm, i)] }),
  );
  return mjcf(
    tag("worldbody", {}, tag("body", { name: "base" }, ...shapesOf(0), chain)),
    tag("actuator", {}, ...servos),
  );
}

/** One motor pushes both fingers at a constant force, and damping sets their speed. */
function gripperXml(robot: Robot, settings: PhysicsSettings): string {
  const sizesM = toolSizesM(robot);
  const [[openM, acrossM, longM], [, , bodyM]] = [sizesM.fingers, sizesM.body];
  const { gripForceN, openGapM = DEFAULT_GAP_SHARE * openM } = settings;
  const strokeM = openGapM / 2;
  const fingerM = openM / 2 - strokeM;
  const hard = { solreflimit: HARD.solref, solimplimit: HARD.solimp };
  const finger = (name: string, side: number): string =>
    tag(
      "body",
      { name, pos: [side * (strokeM + fingerM / 2), 0, bodyM + longM / 2] },
      tag("joint", {
        name,
        type: "slide",
        axis: [-side, 0, 0],
        range: [0, strokeM],
        armature: FINGER_DRIVE_KG,
        damping: (gripForceN * strokeS(robot)) / strokeM,
        ...hard,
      }),
      tag("geom", {
        name: `${name}1`,
        type: "box",
        size: [fingerM / 2, acrossM / 2, longM / 2],
        mass: FINGER_KG,
        ...TOOL,
      }),
    );
  const body = tag("geom", {
    type: "box",
    pos: [0, 0, bodyM / 2],
    size: scale(sizesM.body, 0.5),
    mass: GRIPPER_BODY_KG,
    ...TOOL,
  });
  const fingers = [finger("left_pad", -1), finger("right_pad", 1)];
  const pulled = ["left_pad", "right_pad"].map((joint) => tag("joint", { joint, coef: 1 }));
  return mjcf(
    tag("worldbody", {}, tag("body", { name: "base_mount" }, body, ...fingers)),
    tag("equality", {}, tag("joint", { joint1: "left_pad", joint2: "right_pad", ...HARD })),
    tag("tendon", {}, tag("fixed", { name: "both" }, ...pulled)),
    tag("actuator", {}, tag("motor", { tendon: "both", gear: gripForceN })),
  );
}

export function builtMachine(
  mujoco: MainModule,
  robot: Robot,
  kinematics: Kinematics,
  settings: PhysicsSettings,
): Machine {
  const dynamics = DYNAMICS[robot.arm];
  if (!dynamics) throw new InputError(`the masses of the arm ${robot.arm} are not known`);
  const arm = { file: "arm.xml", xml: armXml(kinematics, dynamics) };
  const gripper = { file: "gripper.xml", xml: gripperXml(robot, settings) };
  return {
    file: assemble(mujoco, `/${fingerprint([arm, gripper])}`, arm, gripper),
    commands: { open: -1, closed: 1 },
  };
}
