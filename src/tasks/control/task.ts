import type { z } from "zod";
import { at } from "../../core/errors.ts";
import type { RunSummary } from "../../records/format.ts";
import { defineTask } from "../../runs/plugins/task.ts";
import { mazeStateOf } from "../maze/rules/world.ts";
import { stepLimit } from "../maze/settings.ts";
import { besideTeacher, controlFigures, controlPicture, controlTables } from "./report.ts";
import { planFor } from "./rules/planner.ts";
import type { ControlState, Moves } from "./rules/rules.ts";
import { regretOf } from "./rules/solver.ts";
import { teachControl } from "./rules/teacher.ts";
import { controlWorld } from "./rules/world.ts";
import { type ControlScore, ControlScorer } from "./score.ts";
import { controlSettings } from "./settings.ts";

/** One agent or many, steered across a grid. */
export const controlTask = defineTask<
  ControlState,
  Moves,
  z.output<typeof controlSettings>,
  z.input<typeof controlSettings>
>({
  ...controlWorld,
  command: "control",
  description: "steer one agent or many across a grid, in eight directions",
  settings: controlSettings,
  prepare: async (settings) => (await import("./plan.ts")).controlPlan(settings),
  restore(recorded) {
    const { agents, goals } = recorded as ControlState;
    return { grid: mazeStateOf(recorded).grid, agents, goals };
  },
  stepLimit,
  regret: (state, moves) => (moves.length === 1 ? regretOf(state, at(moves, 0)) : undefined),
  regretUnit: "cells",
  picture: controlPicture,
  scorer: () => new ControlScorer(),
  summarize: (summary: RunSummary & ControlScore) => controlFigures(summary),
  report: ({ summary }) => besideTeacher(summary as RunSummary & ControlScore),
  tables: controlTables,
  openCorrector: () => ({
    // The least that a move can waste is 2 - √2.
    minRegret: 0.5,
    notices: [
      "these are trials: judge a model that learns from them on another seed, and at sizes with many layouts",
    ],
    async teach(state) {
      const plan = planFor(state);
      return plan && teachControl(state, plan);
    },
    close: async () => {},
  }),
});
