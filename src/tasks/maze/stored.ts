import { isDeepStrictEqual } from "node:util";
import { runEpisode } from "../../core/episode.ts";
import { at } from "../../core/errors.ts";
import { randomPolicy } from "../../core/policies/baselines.ts";
import { Random } from "../../core/random.ts";
import { VirtualBody } from "../../core/virtual-body.ts";
import { meanFigure, rateFigure } from "../../records/figures.ts";
import type { StoredEpisode } from "../../records/read-episodes.ts";
import { rateOf, Sample } from "../../records/statistics.ts";
import type { StoredWorld } from "../../records/stored-world.ts";
import { successOf } from "../../records/tally.ts";
import type { RunInfo, RunSummary } from "../../runs/events.ts";
import type { MazePicture, Table } from "../../viewer/view.ts";
import { isTimed } from "./arm/settings.ts";
import type { Cell } from "./rules/grid.ts";
import { applyAction, type MazeAction, type MazeState } from "./rules/rules.ts";
import { bestActions, stepsToGo } from "./rules/solver.ts";
import { mazeStateOf, mazeWorld } from "./rules/world.ts";
import { type MazeScore, MazeScorer } from "./score.ts";
import { type MazeSettings, stepLimit } from "./settings.ts";
import { mazeTeacher } from "./teacher.ts";

type Recorded = Pick<MazePicture, "grid" | "arm" | "object" | "target" | "holding">;

function shortestFrom(start: MazeState): Cell[] {
  const cells = [start.arm];
  for (let state = start; !state.delivered && Number.isFinite(stepsToGo(state)); ) {
    const action = at(bestActions(state), 0);
    if (action.kind === "move") cells.push(action.cell);
    state = applyAction(state, action);
  }
  return cells;
}

/** Plays what `--policy random` would have, and asks the solver, on the recorded mazes. */
async function baselines(
  settings: MazeSettings,
  sample: readonly StoredEpisode[],
): Promise<string[][]> {
  const [solver, random] = [new Sample(), new Sample()];
  for (const { episode, steps } of sample) {
    const start = mazeStateOf(at(steps, 0).state);
    const maxSteps = stepLimit(settings, start.grid);
    const { record } = await runEpisode({
      episode,
      start,
      world: mazeWorld,
      policy: randomPolicy(mazeWorld),
      body: new VirtualBody(mazeWorld),
      randomFor: (step) => new Random("policy", settings.seed, episode, step),
      limits: {
        maxSteps,
        maxVisits: settings.maxVisits,
        stepTimeoutMs: 1e6,
        episodeTimeoutMs: 1e6,
      },
      onStep: () => {},
    });
    if (record.outcome === "success") random.addGroup([record.steps]);
    if (stepsToGo(start) <= maxSteps) solver.addGroup([stepsToGo(start)]);
  }
  return Object.entries({ Solver: solver.summary(), Random: random.summary() }).map(
    ([name, lengths]) => [
      name,
      rateFigure(rateOf(lengths.count, sample.length), "mazes"),
      meanFigure(lengths, "steps"),
      "",
    ],
  );
}

export function storedMaze(run: RunInfo): StoredWorld<MazeState, MazeAction> {
  const settings = run.settings as MazeSettings;
  const { robot } = run as { robot?: { ros?: object } | null };
  const takesTime = isTimed(settings, robot);
  return {
    world: mazeWorld,
    stateAt: (_, step) => mazeStateOf(step.state),
    contradiction({ steps }, { step }, after) {
      const next = steps[step + 1];
      // With perception the world may change between steps.
      if (!next || settings.perception !== undefined) return undefined;
      return isDeepStrictEqual(mazeWorld.record(after), next.state)
        ? undefined
        : "the next step's state does not follow from this action";
    },
    endsAsRecorded: ({ record }, last) =>
      (record?.outcome === "success") === (last?.delivered === true),
    pictureOf(state, { attempted }) {
      const refused = attempted && mazeWorld.parse(`Act: ${attempted}`, state).action?.cell;
      const recorded = mazeWorld.record(state) as Recorded;
      return {
        kind: "maze",
        ...recorded,
        shortest: shortestFrom(state),
        ...(refused && { refused }),
      };
    },
    regretUnit: "steps",
    createScorer: () => new MazeScorer(takesTime),
    async yardsticks(given, sample): Promise<Table[]> {
      const summary = given as RunSummary & MazeScore;
      const isPapers = Object.keys(summary.successBySize).join() === "5x5";
      const own = [
        "This run",
        rateFigure(successOf(summary.outcomes, summary.scoredEpisodes), "mazes"),
        meanFigure(summary.pathLength, "steps"),
        meanFigure(summary.stepLatencyMs, "ms"),
      ];
      const paper = [
        ["Paper, Qwen-4B", "35%", "6.4 steps", "7,500 ms"],
        ["Paper, SODA-4B", "90%", "7.6 steps", "9,100 ms"],
      ];
      const differences = ` The paper's figures (its table 8) come from 4B models on a real arm under the strict guard, on mazes of its own with 2 to 5 obstacles. This run used ${summary.model ?? `the ${summary.policy} policy`} on ${Object.keys(summary.bodies).join(" and ")} under the ${summary.guard} guard, on other mazes and hardware.`;
      return [
        {
          title: "Baselines",
          head: ["Player", "Solved", "Path length", "Step latency"],
          rows: [own, ...(await baselines(settings, sample)), ...(isPapers ? paper : [])],
          note: `The solver and the random policy are worked out on the first ${sample.length} recorded mazes.${isPapers ? differences : ""}`,
        },
      ];
    },
    forContinuing: {
      robot: "none",
      perception: undefined,
      dryRun: false,
      realTime: false,
      speed: undefined,
    },
    openTeacher: async () => mazeTeacher(settings),
  };
}
