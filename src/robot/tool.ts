import type { Vec3 } from "./geometry.ts";
import { padGapM } from "./grippers/models.ts";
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

/** A 2F-85's own fingers widen toward the palm. This fits MuJoCo Menagerie's model within 3 mm. */
function robotiqWidthM(gapM: number, aboveTipsM: number): number {
  return gapM + 0.015 + 1.12 * aboveTipsM;
}

/** Not a flaw, since the fingertips may be the user's own. */
export function toolNotices({ name, tool, gripper }: Robot): string[] {
  if (!gripper || (gripper.model ?? "2f-85") !== "2f-85") return [];
  const widthM = robotiqWidthM(padGapM(gripper), Math.min(tool.fingerLengthM, 0.06));
  return widthM - tool.openWidthM > 0.005
    ? [
        `${name} has a tool.openWidthM of ${tool.openWidthM}, but a 2F-85's own fingers are about ${widthM.toFixed(3)} wide there; measure them, or they may hit an obstacle`,
      ]
    : [];
}
