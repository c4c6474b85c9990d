import type { Vec3 } from "./geometry.ts";
import type { Robot } from "./robot.ts";

/** Wide open, a Robotiq 2F-85 is 148 mm across, and its body is 75 mm thick. */
const [BODY_WIDTH_M, BODY_THICKNESS_M, FINGER_THICKNESS_M] = [0.15, 0.08, 0.03];

/**
 * Two boxes that hold the gripper: the open fingers, and the body between them and the flange.
 * Sizes are along the flange's axes: as the fingers close, across that, and toward the fingertips.
 */
export function toolSizesM({ tool }: Robot): { readonly fingers: Vec3; readonly body: Vec3 } {
  const { lengthM, fingerLengthM, openWidthM } = tool;
  const { fingerThicknessM = Math.min(FINGER_THICKNESS_M, openWidthM) } = tool;
  const { bodyWidthM = BODY_WIDTH_M, bodyThicknessM = BODY_THICKNESS_M } = tool;
  return {
    fingers: [openWidthM, fingerThicknessM, fingerLengthM],
    body: [
      Math.max(bodyWidthM, openWidthM),
      Math.max(bodyThicknessM, fingerThicknessM),
      lengthM - fingerLengthM,
    ],
  };
}
