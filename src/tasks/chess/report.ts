import type { Table } from "../../core/picture.ts";
import { fixed, meanCell, meanFigure, rateCell, rateFigure } from "../../records/figures.ts";
import type { RunSummary } from "../../records/format.ts";
import type { TableRun } from "../../records/stored-task.ts";
import { successOf } from "../../records/tally.ts";
import type { ReportRequest } from "../../runs/plugins/task.ts";
import type { ChessScore } from "./score.ts";
import type { ChessSettings } from "./settings.ts";

/** The SODA paper's table 4: percent completed, and mean legal moves. */
const PAPER = [
  ["Paper, Qwen3-4B", "4", "10.50"],
  ["Paper, o3", "27", "24.10"],
  ["Paper, SODA-4B", "86", "14.87"],
  ["Paper, SODA-14B", "94", "16.01"],
] as const;

export function chessBaselines({ run, summary: given }: ReportRequest<ChessSettings>): Table[] {
  const forPuzzles = run.settings.puzzles !== undefined;
  const summary = given as RunSummary & ChessScore;
  const { opponent = "" } = run as { opponent?: string };
  const isPapers = /stockfish/i.test(opponent);
  const row = (name: string, of: typeof summary): string[] => [
    name,
    rateFigure(successOf(of), "games"),
    meanFigure(of.legalMoves, "moves"),
  ];
  const random = summary.randomBaseline;
  const differences = ` The paper's figures (its table 4) come from models of 4B parameters or more, under the strict guard. This run used ${summary.model ?? `the ${summary.policy} policy`} under the ${summary.guard} guard, against ${opponent} with its own strength and openings.`;
  return [
    {
      title: "Baselines",
      head: ["Player", forPuzzles ? "Solved" : "Completed", "Legal moves"],
      rows: [
        row("This run", summary),
        ...(random ? [row("Random", random)] : []),
        ...(isPapers
          ? PAPER.map(([name, done, moves]) => [name, `${done}%`, `${moves} moves`])
          : []),
      ],
      note: `To see the engine as a baseline, report this run together with one under --policy solver.${isPapers ? differences : ""}`,
    },
  ];
}

/** The SODA paper's table 4. */
export function chessTables(runs: readonly TableRun[]): Table[] {
  const rows = runs.flatMap(({ name, summary }) => {
    const { match, legalMoves } = summary as RunSummary & ChessScore;
    const moves = [fixed(legalMoves.max, 0), fixed(legalMoves.min, 0), meanCell(legalMoves)];
    return match ? [[name, ...moves, rateCell(successOf(summary))]] : [];
  });
  const head = [
    "Model",
    "Max legal moves",
    "Min legal moves",
    "Mean legal moves",
    "Completion (%)",
  ];
  const paperRows = PAPER.map(([name, done, moves]) => [name, "-", "-", moves, done]);
  return [{ title: "Table 4: chess, with 95% intervals", head, rows, paperRows }];
}
