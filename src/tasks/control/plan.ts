import { longestOf } from "../../core/contracts.ts";
import { Fault } from "../../core/errors.ts";
import type { Plan } from "../../runs/plugins/plan.ts";
import { movesAt, planAfter, planFor, startsOf, stepsIn, type TeamPlan } from "./rules/planner.ts";
import { describeControl } from "./rules/prompt.ts";
import { type ControlState, categoryOf, lengthOf, type Moves, movesIn } from "./rules/rules.ts";
import { lengthToGo, tidy } from "./rules/solver.ts";
import type { ControlSettings } from "./settings.ts";
import { controlSource } from "./source.ts";

/** Follows one plan through an episode. Planning afresh at each step could go round in circles. */
function planFollower(): (state: ControlState) => Moves {
  let last: { readonly goals: ControlState["goals"]; readonly plan: TeamPlan } | undefined;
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

export function controlPlan(settings: ControlSettings): Plan<ControlState, Moves> {
  const source = controlSource(settings);
  return {
    episodes: source.episodes,
    start: (episode) => source.start(episode).start,
    longestPrompt: longestOf(source.extremes.map(describeControl)),
    about: { inputsSha256: source.inputsSha256 },
    notices: source.notices,
    async open() {
      const follow = planFollower();
      return { solve: ({ state }) => follow(state) };
    },
    facts({ start, record, steps }) {
      const { grid, agents } = start;
      const moves = steps.flatMap(({ action }) => movesIn(action ?? ""));
      // A run that goes on from a recorded step has a start of its own, which may have no plan.
      const plan = planFor(start) ?? source.start(record.episode).plan;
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
  };
}
