/** The SODA paper's tables 4, 7 and 8, with these runs as their rows. */
import { markdownTable } from "../files/markdown.ts";
import { stepMs } from "../loop/records.ts";
import { type OpenRun, Recount } from "../records/open-run.ts";
import { readEpisodes } from "../runs/read-episodes.ts";
import type { ChessScore } from "../tasks/chess/score.ts";
import type { MazeScore } from "../tasks/maze/score.ts";

const fixed = (value: number | null, digits: number, scale = 1): string =>
  value === null ? "-" : (value * scale).toFixed(digits);
const seconds = (ms: number | null): string => (ms === null ? "-" : (ms / 1000).toPrecision(3));

export async function paperTables(runs: readonly OpenRun[]): Promise<string> {
  const [chess, trials, mazes]: [string[][], string[][], string[][]] = [[], [], []];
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
  const table = (title: string, head: string, rows: string[][]): string =>
    rows.length === 0 ? "" : `## ${title}\n\n${markdownTable(head.split("|"), rows)}\n\n`;
  return (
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
