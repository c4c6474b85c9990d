/** The SODA paper's tables 2, 3, 4, 7 and 8, with these runs as their rows. */

import { stepMs } from "../../core/rows.ts";
import { markdownTable } from "../../io/markdown.ts";
import type { RunSummary } from "../../runs/events.ts";
import type { ChessScore } from "../../tasks/chess/score.ts";
import type { ControlScore } from "../../tasks/control/score.ts";
import type { MazeScore } from "../../tasks/maze/score.ts";
import { type AccuracyScore, accuracyTable } from "../accuracy.ts";
import { type OpenRun, Recount } from "../open-run.ts";
import { readEpisodes } from "../read-episodes.ts";

const fixed = (value: number | null, digits: number, scale = 1): string =>
  value === null ? "-" : (value * scale).toFixed(digits);
const seconds = (ms: number | null): string => (ms === null ? "-" : (ms / 1000).toPrecision(3));

export async function paperTables(runs: readonly OpenRun[]): Promise<string> {
  const [chess, trials, mazes]: [string[][], string[][], string[][]] = [[], [], []];
  const control: string[][] = [];
  const benchmarks = {
    spod: [] as [string, AccuracyScore][],
    space: [] as [string, AccuracyScore][],
  };
  for (const open of runs) {
    const { command, model, settings } = open.run;
    const chained = settings.policy === "chain" ? ", chain" : "";
    const player = model ? `${model.name}, ${settings.guard}${chained}` : settings.policy;
    const name = runs.length > 1 ? `${player} (${open.name})` : player;
    const recount = new Recount(open);
    for await (const episode of readEpisodes(open.folder)) {
      recount.add(episode);
      const { record, steps } = episode;
      if (command !== "maze" || !record) continue;
      const solved = record.outcome === "success";
      const totalMs = steps.reduce((sum, step) => sum + stepMs(step), 0);
      trials.push([
        String(record.episode),
        String(record.obstacles),
        name,
        solved ? "Success" : `Failure (${record.outcome.replaceAll("_", " ")})`,
        solved ? String(steps.filter(({ action }) => action !== null).length) : "-",
        seconds(steps.length > 0 ? totalMs / steps.length : null),
      ]);
    }
    const summary = recount.summary();
    if (command === "spod" || command === "space")
      benchmarks[command].push([name, summary as RunSummary & AccuracyScore]);
    if (command === "control")
      for (const [task, score] of Object.entries((summary as RunSummary & ControlScore).tasks))
        control.push([
          name,
          task,
          fixed(score.success.rate, 2, 100),
          fixed(score.steps.mean, 2),
          fixed(score.teacherSteps.mean, 2),
        ]);
    const success = fixed(summary.successRate, 2, 100);
    const { legalMoves, pathLength, match } = summary as Partial<ChessScore & MazeScore>;
    if (match && legalMoves)
      chess.push([
        name,
        fixed(legalMoves.max, 0),
        fixed(legalMoves.min, 0),
        fixed(legalMoves.mean, 2),
        success,
      ]);
    if (pathLength)
      mazes.push([name, success, fixed(pathLength.mean, 2), seconds(summary.stepLatencyMs.mean)]);
  }
  const table = (title: string, head: string | string[], rows: string[][]): string =>
    rows.length === 0
      ? ""
      : `## ${title}\n\n${markdownTable(typeof head === "string" ? head.split("|") : head, rows)}\n\n`;
  const accuracies = (title: string, players: [string, AccuracyScore][]): string => {
    const { tasks, rows } = accuracyTable(players);
    return table(`${title}, accuracy (%) with 95% intervals`, ["Model", ...tasks], rows);
  };
  return (
    accuracies("Table 2: SPOD-Bench regenerated", benchmarks.spod) +
    accuracies("Table 3: SPACE", benchmarks.space) +
    table("Control tasks", "Model|Task|Success (%)|Mean steps|Teacher's mean steps", control) +
    table(
      "Table 4: chess",
      "Model|Max legal moves|Min legal moves|Mean legal moves|Completion (%)",
      chess,
    ) +
    table(
      "Table 7: trials",
      "Trial|Obstacles|Model|Result|Path length|Mean step latency (s)",
      trials,
    ) +
    table("Table 8: mazes", "Model|Success (%)|Mean path length|Mean step latency (s)", mazes)
  );
}
