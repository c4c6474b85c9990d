import type { Message } from "../../core/contracts.ts";
import { at, Fault } from "../../core/errors.ts";
import { VirtualBody } from "../../core/virtual-body.ts";
import type { Task } from "../../runs/task.ts";
import { movesAt, type Plan, planAfter, planFor, startsOf, stepsIn } from "./rules/planner.ts";
import { type ControlState, categoryOf, lengthOf, type Moves, movesIn } from "./rules/rules.ts";
import { lengthToGo, regretOf, tidy } from "./rules/solver.ts";
import { controlWorld } from "./rules/world.ts";
import { type ControlFacts, type ControlScore, ControlScorer } from "./score.ts";
import type { ControlSettings } from "./settings.ts";
import { controlSource } from "./source.ts";

/** Follows one plan through an episode. Planning afresh at each step could go round in circles. */
function planFollower(): (state: ControlState) => Moves {
  let last: { readonly goals: ControlState["goals"]; readonly plan: Plan } | undefined;
  return (state) => {
    const isOnPlan =
      last?.goals === state.goals && startsOf(last.plan).join() === state.agents.join();
    const plan = isOnPlan ? last?.plan : planFor(state);
    const moves = plan && movesAt(plan, 0);
    if (!plan || !moves) throw new Fault("the teacher found no plan from this state");
    last = { goals: state.goals, plan: planAfter(plan, 1) };
    return moves;
  };
}

const sizeOf = (prompt: readonly Message[]): number =>
  prompt.reduce((sum, { content }) => sum + content.length, 0);

export function controlTask(
  settings: ControlSettings,
): Task<ControlState, Moves, ControlFacts, ControlScore> {
  const source = controlSource(settings);
  return {
    world: controlWorld,
    episodes: source.count,
    longestPrompt: source.extremes
      .map((state) => controlWorld.describe(state))
      .reduce((a, b) => (sizeOf(b) > sizeOf(a) ? b : a)),
    about: { inputsSha256: source.inputsSha256 },
    notices: () => [...source.notices],
    setup(episode) {
      const { start } = source.problem(episode);
      const maxSteps = settings.maxSteps ?? 4 * start.grid.rows * start.grid.cols;
      return { start, maxSteps, maxVisits: settings.maxVisits };
    },
    async openLane() {
      const [body, follow] = [new VirtualBody(controlWorld), planFollower()];
      return {
        bodyFor: () => body,
        solve: ({ state }) => follow(state),
        regretOf: (state, moves) =>
          moves.length === 1 ? regretOf(state, at(moves, 0)) : undefined,
        close: async () => {},
      };
    },
    factsOf({ start }, { record, steps }) {
      const { grid, agents } = start;
      const moves = steps.flatMap(({ action }) => movesIn(action ?? ""));
      // A run that goes on from a recorded step has a start of its own, which may have no plan.
      const plan = planFor(start) ?? source.problem(record.episode).plan;
      return {
        task: categoryOf(start),
        ...source.origin(record.episode),
        rows: grid.rows,
        cols: grid.cols,
        agents: agents.length,
        obstacles: grid.obstacles.length,
        teacherSteps: stepsIn(plan),
        length: tidy(moves.reduce((sum, move) => sum + lengthOf(move), 0)),
        ...(agents.length === 1 && { optimalLength: tidy(lengthToGo(start)) }),
      };
    },
    createScorer: () => new ControlScorer(),
  };
}
