/** Robotiq's grippers share their registers, and differ in size. */
export interface GripperModel {
  /** Between the pads, wide open. */
  readonly strokeM: number;
  /** The Hand-E's manual lists only Modbus function 4 for reading; the 2F's first manual only 3. */
  readonly statusIn: "HoldingRegisters" | "InputRegisters";
  /** At force 0 and at force 255. */
  readonly forceN: readonly [least: number, most: number];
  /** As ros2_robotiq_gripper describes it. The Hand-E's drivers agree on no joint. */
  readonly joint?: { readonly name: string; readonly range: readonly [open: number, shut: number] };
}

const GRIPPER_MODELS = {
  "2f-85": {
    strokeM: 0.085,
    statusIn: "HoldingRegisters",
    forceN: [20, 235],
    joint: { name: "robotiq_85_left_knuckle_joint", range: [0, 0.7929] },
  },
  "2f-140": {
    strokeM: 0.14,
    statusIn: "HoldingRegisters",
    forceN: [10, 125],
    joint: { name: "finger_joint", range: [0, 0.695] },
  },
  "hand-e": { strokeM: 0.05, statusIn: "InputRegisters", forceN: [20, 130] },
} as const satisfies Record<string, GripperModel>;

interface Modelled {
  readonly model?: keyof typeof GRIPPER_MODELS | undefined;
}

export function modelOf({ model }: Modelled): GripperModel {
  return GRIPPER_MODELS[model ?? "2f-85"];
}

/** ros2_robotiq_gripper takes these positions for wide open and for touching pads. */
const [OPEN_POSITION, SHUT_POSITION] = [3, 230];

/** From 0, wide open, to 1, for a position from 0 to 255. */
export function shareShut(position: number): number {
  return Math.max(0, (position - OPEN_POSITION) / (SHUT_POSITION - OPEN_POSITION));
}

/** About how far apart the pads are at `openPosition`. */
export function padGapM(settings: Modelled & { readonly openPosition: number }): number {
  return modelOf(settings).strokeM * (1 - shareShut(settings.openPosition));
}
