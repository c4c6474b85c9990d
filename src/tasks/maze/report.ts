import { runEpisode } from "../../core/episode.ts";
import { at } from "../../core/errors.ts";
import type { Table } from "../../core/picture.ts";
import { randomPolicy } from "../../core/policies/baselines.ts";
import { Random } from "../../core/random.ts";
import { stepMs } from "../../core/rows.ts";
import { VirtualBody } from "../../core/virtual-body.ts";
import { meanCell, meanFigure, rateCell, rateFigure, seconds } from "../../records/figures.ts";
import type { RunSummary } from "../../records/format.ts";
import type { StoredEpisode } from "../../records/read-episodes.ts";
import { rateOf, Sample } from "../../records/statistics.ts";
import type { TableRun } from "../../records/stored-task.ts";
import { successOf } from "../../records/tally.ts";
import type { ReportRequest } from "../../runs/plugins/task.ts";
import { stepsToGo } from "./rules/solver.ts";
import { mazeStateOf, mazeWorld } from "./rules/world.ts";
import type { MazeScore } from "./score.ts";
import { type MazeSettings, stepLimit } from "./settings.ts";

/** The SODA paper's table 8: percent solved, steps, and seconds a step. */
const PAPER = [
  ["Paper, Qwen-4B", 35, 6.4, 7.5],
  ["Paper, SODA-4B", 90, 7.6, 9.1],
] as const;

/** Plays what `--policy random` would have, and asks the solver, on the recorded mazes. */
async function baselines(
  settings: MazeSettings,
  sample: readonly StoredEpisode[],
): Promise<string[][]> {
  const [solver, random] = [new Sample(), new Sample()];
  for (const { episode, steps } of sample) {
    const start = mazeStateOf(at(steps, 0).state);
    const maxSteps = settings.maxSteps ?? stepLimit(start);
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

export async function mazeBaselines({
  run: { settings },
  summary: given,
  sample,
}: ReportRequest<MazeSettings>): Promise<Table[]> {
  const summary = given as RunSummary & MazeScore;
  const isPapers = Object.keys(summary.successBySize).join() === "5x5";
  const own = [
    "This run",
    rateFigure(successOf(summary), "mazes"),
    meanFigure(summary.pathLength, "steps"),
    meanFigure(summary.stepLatencyMs, "ms"),
  ];
  const paper = PAPER.map(([name, solved, steps, latencyS]) => [
    name,
    `${solved}%`,
    `${steps} steps`,
    `${latencyS * 1000} ms`,
  ]);
  const differences = ` The paper's figures (its table 8) come from 4B models on a real arm under the strict guard, on mazes of its own with 2 to 5 obstacles. This run used ${summary.model ?? `the ${summary.policy} policy`} on ${Object.keys(summary.bodies).join(" and ")} under the ${summary.guard} guard, on other mazes and hardware.`;
  return [
    {
      title: "Baselines",
      head: ["Player", "Solved", "Path length", "Step latency"],
      rows: [own, ...(await baselines(settings, sample)), ...(isPapers ? paper : [])],
      note: `The solver and the random policy are worked out on the first ${sample.length} recorded mazes.${isPapers ? differences : ""}`,
    },
  ];
}

/** The SODA paper's tables 7 and 8. */
export async function mazeTables(runs: readonly TableRun[]): Promise<Table[]> {
  const trials: string[][] = [];
  for (const run of runs)
    for await (const { record, steps } of run.episodes()) {
      if (!record) continue;
      const solved = record.outcome === "success";
      const totalMs = steps.reduce((sum, step) => sum + stepMs(step), 0);
      trials.push([
        String(record.episode),
        String(record.obstacles),
        run.name,
        solved ? "Success" : `Failure (${record.outcome.replaceAll("_", " ")})`,
        solved ? String(steps.filter(({ action }) => action !== null).length) : "-",
        seconds(steps.length > 0 ? totalMs / steps.length : null),
      ]);
    }
  const means = runs.map(({ name, summary }) => [
    name,
    rateCell(successOf(summary)),
    meanCell((summary as RunSummary & MazeScore).pathLength),
    meanCell(summary.stepLatencyMs, seconds),
  ]);
  const latency = "Mean step latency (s)";
  return [
    {
      title: "Table 7: trials",
      head: ["Trial", "Obstacles", "Model", "Result", "Path length", latency],
      rows: trials,
    },
    {
      title: "Table 8: mazes, with 95% intervals",
      head: ["Model", "Success (%)", "Mean path length", latency],
      rows: means,
      paperRows: PAPER.map((row) => row.map(String)),
    },
  ];
}
