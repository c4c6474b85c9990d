import type { Link } from "../kinematics.ts";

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
  readonly links: readonly Link[];
}

export const UR_MODELS: Readonly<Record<string, UrModel>> = {
  ur5e: { label: "UR5e", lengthsM: [0.1625, -0.425, -0.3922, 0.1333, 0.0997, 0.0996], links: [] },
};
