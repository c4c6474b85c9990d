import { z } from "zod";
import { decimal, whole } from "../../io/fields.ts";

const byte = whole(0, 255);

export const gripperSchema = z.strictObject({
  port: z.string().min(1),
  openPosition: whole(0, 220),
  speed: byte.default(64),
  force: byte.default(32),
  timeoutS: decimal(0.1, 60).default(10),
});

export type GripperSettings = z.output<typeof gripperSchema>;
