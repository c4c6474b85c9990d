import { z } from "zod";
import { decimal, whole } from "../../../io/fields.ts";

export const POSES_FILE = "poses.jsonl";

const offset = decimal(-0.1, 0.1);
const error = decimal(0, 0.1);

/** The `physics` section of a robot file. */
export const physicsSchema = z.strictObject({
  gripForceN: decimal(1, 300).default(20),
  openGapM: decimal(0.002, 1).optional(),
  tableOffsetM: z
    .tuple([offset, offset, offset], { error: "expected [x, y, z] in metres" })
    .default([0, 0, 0]),
  placementErrorM: error.default(0),
  calibrationErrorM: error.default(0),
  menagerie: z.strictObject({ folder: z.string().min(1), openPosition: whole(0, 220) }).optional(),
});

export type PhysicsSettings = z.output<typeof physicsSchema>;
