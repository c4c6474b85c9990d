import { z } from "zod";
import { decimal } from "../io/fields.ts";
import { setting } from "../io/flag-help.ts";
import { dataSettings } from "../runs/data.ts";

export const fromRunSettings = z.strictObject({
  minRegret: setting(decimal(0, 1e9).optional(), {
    value: "n",
    text: "the least regret of a wasteful step (default: any, or 100 centipawns in chess)",
  }),
  out: dataSettings.out,
});

export type FromRunSettings = z.output<typeof fromRunSettings>;
