import { z } from "zod";
import { decimal, oneOf, whole } from "../../io/fields.ts";
import { rosName } from "../ros/name.ts";
import { modelOf } from "./models.ts";

const ADDRESS_ERROR = "expected the robot's address, like 192.168.1.10 or 192.168.1.10:63352";
const address = z
  .string({ error: ADDRESS_ERROR })
  .trim()
  .refine((text) => /^[\w.:[\]-]+$/.test(text) && URL.canParse(`tcp://${text}`), ADDRESS_ERROR);
const byte = whole(0, 255);
const jointPosition = decimal(-7, 7);

/** The keys that say how the gripper is reached. A file has exactly one. */
const CONNECTIONS = ["port", "toolPort", "urcap", "action"] as const;

export const gripperSchema = z.strictObject({
  model: oneOf(["2f-85", "2f-140", "hand-e"]).optional(),
  port: z.string().min(1).optional(),
  toolPort: address.optional(),
  urcap: address.optional(),
  action: rosName.min(1).optional(),
  joint: z.string().trim().min(1).optional(),
  jointRange: z
    .tuple([jointPosition, jointPosition], { error: "expected [wide open, shut]" })
    .refine(([open, shut]) => open !== shut, "expected two different positions")
    .optional(),
  openPosition: whole(0, 220),
  speed: byte.default(64),
  force: byte.default(32),
  timeoutS: decimal(0.1, 60).default(10),
});

export type GripperSettings = z.output<typeof gripperSchema>;

/** The joint that a `GripperCommand` action moves, if it is known. */
export function fingerJointOf(
  settings: GripperSettings,
): { name: string; range: readonly [open: number, shut: number] } | undefined {
  const usual = modelOf(settings).joint;
  const [name, range] = [settings.joint ?? usual?.name, settings.jointRange ?? usual?.range];
  return name !== undefined && range ? { name, range } : undefined;
}

/** What is wrong among the keys of `gripper`. */
export function gripperFlaw(settings: GripperSettings): string | undefined {
  const given = CONNECTIONS.filter((key) => settings[key] !== undefined);
  if (given.length === 0) return `needs one of ${CONNECTIONS.join(", ")}, to say how it is reached`;
  if (given.length > 1) return `has both ${given.join(" and ")}; keep one`;
  if (settings.action === undefined)
    return (settings.joint ?? settings.jointRange) && "joint and jointRange apply only with action";
  return fingerJointOf(settings)
    ? undefined
    : `a ${settings.model}'s action needs joint and jointRange: [wide open, shut], as its driver has them`;
}
