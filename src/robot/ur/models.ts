/** Universal Robots' arms, by the `config/` folder and the meshes of `ur_description`. */
import { at } from "../../core/errors.ts";
import type { Cylinder, Link } from "../kinematics.ts";
import { CYLINDERS_MM } from "./cylinders.ts";

export interface UrModel {
  /** As its maker spells it. */
  readonly label: string;
  /** The standard Denavit-Hartenberg values that are not zero. */
  readonly lengthsM: readonly [
    d1: number,
    a2: number,
    a3: number,
    d4: number,
    d5: number,
    d6: number,
  ];
  readonly speedsDegPerS: readonly number[];
  readonly links: readonly Link[];
}

/** The upper arm passes beside the base, and the first and last wrist housings are a link apart. */
const LINKS = [
  { name: "base" },
  { name: "shoulder" },
  { name: "upper arm", clearOf: [0] },
  { name: "forearm" },
  { name: "wrist 1" },
  { name: "wrist 2" },
  { name: "wrist 3", clearOf: [4] },
];

type CylindersMm = readonly (readonly (readonly number[])[])[];

function cylinderOf(mm: readonly number[]): Cylinder {
  const m = (i: number): number => at(mm, i) / 1000;
  return { fromM: [m(0), m(1), m(2)], toM: [m(3), m(4), m(5)], radiusM: m(6) };
}

function model(
  label: string,
  lengthsM: UrModel["lengthsM"],
  speedsDegPerS: readonly number[],
  cylinders: CylindersMm,
): UrModel {
  const links = LINKS.map((link, i) => ({ ...link, cylinders: at(cylinders, i).map(cylinderOf) }));
  return { label, lengthsM, speedsDegPerS, links };
}

/**
 * Not fitted to meshes. The UR15 is of the UR30's design, with tubes 2 to 3% longer and joints about
 * nine tenths the size. It takes the UR30's cylinders, moved to its own joints, at their full size.
 */
const UR15_CYLINDERS_MM = CYLINDERS_MM.ur30.map((link) =>
  link.map((mm) =>
    mm.map((value, i) => {
      if (i === 6) return value;
      const middle = (at(mm, i % 3) + at(mm, (i % 3) + 3)) / 2;
      return i % 3 === 0 ? 1.02 * value : value - 0.1 * middle;
    }),
  ),
);

const EVEN = [180, 180, 180, 180, 180, 180];
const SMALL = [180, 180, 180, 360, 360, 360];
const LARGE = [120, 120, 180, 180, 180, 180];
const HEAVY = [120, 120, 150, 210, 210, 210];
const { ur3, ur5, ur10, ur3e, ur5e, ur10e, ur16e, ur20, ur30 } = CYLINDERS_MM;
const UR5E = model("UR5e", [0.1625, -0.425, -0.3922, 0.1333, 0.0997, 0.0996], EVEN, ur5e);
const UR10E = model("UR10e", [0.1807, -0.6127, -0.57155, 0.17415, 0.11985, 0.11655], LARGE, ur10e);

export const UR_MODELS: Readonly<Record<string, UrModel>> = {
  ur3: model("UR3", [0.1519, -0.24365, -0.21325, 0.11235, 0.08535, 0.0819], SMALL, ur3),
  ur5: model("UR5", [0.089159, -0.425, -0.39225, 0.10915, 0.09465, 0.0823], EVEN, ur5),
  ur10: model("UR10", [0.1273, -0.612, -0.5723, 0.163941, 0.1157, 0.0922], LARGE, ur10),
  ur3e: model("UR3e", [0.15185, -0.24355, -0.2132, 0.13105, 0.08535, 0.0921], SMALL, ur3e),
  ur5e: UR5E,
  ur7e: { ...UR5E, label: "UR7e" },
  ur10e: UR10E,
  ur12e: { ...UR10E, label: "UR12e" },
  ur16e: model("UR16e", [0.1807, -0.4784, -0.36, 0.17415, 0.11985, 0.11655], LARGE, ur16e),
  ur15: model(
    "UR15",
    [0.2186, -0.6475, -0.5164, 0.1824, 0.1361, 0.1434],
    [180, 180, 240, 300, 300, 300],
    UR15_CYLINDERS_MM,
  ),
  ur20: model("UR20", [0.2363, -0.862, -0.7287, 0.201, 0.1593, 0.1543], HEAVY, ur20),
  ur30: model("UR30", [0.2363, -0.637, -0.5037, 0.201, 0.1593, 0.1543], HEAVY, ur30),
};
