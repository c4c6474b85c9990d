import { isDeepStrictEqual } from "node:util";
import type { StepRecord } from "../../core/rows.ts";
import { meanFigure, rateFigure } from "../../records/figures.ts";
import type { StoredWorld } from "../../records/stored-world.ts";
import type { RunSummary } from "../../runs/events.ts";
import { mazeStateOf } from "../maze/rules/world.ts";
import { planFor } from "./rules/planner.ts";
import { applyMoves, type ControlState, isSolved, type Moves, movesIn } from "./rules/rules.ts";
import { teachControl } from "./rules/teacher.ts";
import { controlWorld } from "./rules/world.ts";
import { type ControlScore, ControlScorer } from "./score.ts";

function stateOf(step: StepRecord): ControlState {
  const { agents, goals } = step.state as ControlState;
  return { grid: mazeStateOf(step.state).grid, agents, goals };
}

export const storedControl: StoredWorld<ControlState, Moves> = {
  world: controlWorld,
  stateAt: (_, step) => stateOf(step),
  contradiction({ steps }, { step }, after) {
    const next = steps[step + 1];
    return !next || isDeepStrictEqual(controlWorld.record(after), next.state)
      ? undefined
      : "the next step's state does not follow from this action";
  },
  endsAsRecorded: ({ record }, last) =>
    (record?.outcome === "success") === (last !== undefined && isSolved(last)),
  pictureOf(state, { action, attempted }) {
    const moves = movesIn(action ?? attempted ?? "");
    return {
      kind: "agents",
      grid: state.grid.lines(),
      agents: state.agents,
      goals: state.goals,
      aims: moves.length > 0 ? applyMoves(state, moves).agents : [],
      isRefused: action === null,
    };
  },
  regretUnit: "cells",
  createScorer: () => new ControlScorer(),
  yardsticks: async (summary) => [
    {
      title: "Beside the teacher",
      head: ["Task", "Solved", "Steps", "The teacher's steps", "Shortest path"],
      rows: Object.entries((summary as RunSummary & ControlScore).tasks).map(([name, task]) => [
        name,
        rateFigure(task.success, "trials"),
        meanFigure(task.steps, "steps"),
        meanFigure(task.teacherSteps, "steps"),
        task.shortestPath ? rateFigure(task.shortestPath, "solved") : "",
      ]),
      note: "Steps are of the trials that this run solved. The teacher solves every trial; with several agents, its plan need not be the quickest.",
    },
  ],
  forContinuing: {},
  openTeacher: async () => ({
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
};
