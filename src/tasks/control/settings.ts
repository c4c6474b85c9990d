import { z } from "zod";
import { whole } from "../../io/fields.ts";
import { setting } from "../../io/flag-help.ts";
import type { CommonSettings } from "../../runs/settings.ts";
import { mazeSettings, shapeOf } from "../maze/settings.ts";
import { categoryList } from "../spod/categories.ts";
import { CONTROL_CATEGORIES, hasMany, MAX_AGENTS, MIN_SIDE } from "./rules/names.ts";

export const DEFAULT_TRIALS = 50;
export const DEFAULT_SIZE = "3-9";

const maze = mazeSettings.shape;

export const controlSettings = z
  .strictObject({
    tasks: setting(categoryList(CONTROL_CATEGORIES).optional(), {
      value: "names",
      text: `which tasks to play, from ${CONTROL_CATEGORIES.join(",")} (default: all)`,
      many: true,
    }),
    trials: setting(whole(1, 1_000_000).optional(), {
      value: "n",
      text: `how many trials of each task; with --map, the most to play (default: ${DEFAULT_TRIALS})`,
    }),
    size: setting(maze.size.optional(), {
      value: "size",
      text: `the size: N, ROWSxCOLS, or a range for a square's side (default: ${DEFAULT_SIZE})`,
    }),
    density: setting(maze.density.optional(), {
      value: "share",
      text: "the share of cells blocked, or a range (default: 0.2-0.5 for OP, 0.1-0.3 for MCO)",
    }),
    agents: setting(whole(1, MAX_AGENTS).optional(), {
      value: "n",
      text: "how many agents MCF and MCO have; with --map, how many rows make an episode (default: the side, up to 9; with --map, 1)",
    }),
    map: setting(maze.map.optional(), {
      value: "path",
      text: "Moving AI scenarios or other maps, in place of generated grids",
      input: true,
      many: true,
    }),
  })
  .superRefine((settings, context) => {
    const refuse = (key: string, message: string): void =>
      context.addIssue({ code: "custom", path: [key], message });
    if (settings.map !== undefined) {
      const clash = (["tasks", "size", "density"] as const).find(
        (key) => settings[key] !== undefined,
      );
      if (clash) refuse(clash, "applies to generated grids, not to a map");
      return;
    }
    const { rows, cols } = shapeOf({ size: settings.size ?? DEFAULT_SIZE });
    if (Math.min(rows[0], cols[0]) < MIN_SIDE) refuse("size", `a side is at least ${MIN_SIDE}`);
    if (settings.agents === 1 && (settings.tasks ?? CONTROL_CATEGORIES).some(hasMany))
      refuse("agents", "MCF and MCO have at least 2; for one agent, choose the tasks FOP and OP");
  });

export type ControlSettings = z.output<typeof controlSettings> & CommonSettings;
