import type { Picture, Shape, Table } from "../../core/picture.ts";
import type { StepRecord } from "../../core/rows.ts";
import { type Figure, meanCell, meanFigure, rateCell, rateFigure } from "../../records/figures.ts";
import type { RunSummary } from "../../records/format.ts";
import type { TableRun } from "../../records/stored-task.ts";
import { goalShapes } from "../maze/picture.ts";
import { applyMoves, type ControlState, movesIn } from "./rules/rules.ts";
import type { ControlScore } from "./score.ts";

export function controlFigures({ tasks }: ControlScore): Figure[] {
  return Object.entries(tasks).map(([name, { success, steps, teacherSteps, shortestPath }]) => {
    const solved = [
      `${steps.mean?.toFixed(2)} steps to the teacher's ${teacherSteps.mean?.toFixed(2)}`,
      ...(shortestPath ? [`${shortestPath.count} by a shortest path`] : []),
    ];
    return [name, [rateFigure(success, "solved"), ...(steps.count > 0 ? solved : [])].join("; ")];
  });
}

export function controlPicture(state: ControlState, { action, attempted }: StepRecord): Picture {
  const moves = movesIn(action ?? attempted ?? "");
  const aims = moves.length > 0 ? applyMoves(state, moves).agents : [];
  const look =
    action === null ? ({ color: "red", dash: "dashed" } as const) : ({ color: "blue" } as const);
  return {
    grid: state.grid.lines(),
    shapes: [
      ...state.goals.flatMap((goal, i) => goalShapes(goal, String(i + 1))),
      ...state.agents.flatMap((agent, i): Shape[] => [
        { kind: "line", through: [agent, aims[i] ?? agent], ...look },
        { kind: "disc", at: agent, color: "blue" },
        { kind: "text", at: agent, text: String(i + 1), color: "white" },
      ]),
    ],
    label: `Grid with agents at ${state.agents.map((square) => square.join(", ")).join("; ")}`,
    caption: "Discs: agents. Squares: their goals. Lines: this step's moves, dashed if refused.",
  };
}

export function besideTeacher({ tasks }: ControlScore): Table[] {
  return [
    {
      title: "Beside the teacher",
      head: ["Task", "Solved", "Steps", "The teacher's steps", "Shortest path"],
      rows: Object.entries(tasks).map(([name, task]) => [
        name,
        rateFigure(task.success, "trials"),
        meanFigure(task.steps, "steps"),
        meanFigure(task.teacherSteps, "steps"),
        task.shortestPath ? rateFigure(task.shortestPath, "solved") : "",
      ]),
      note: "Steps are of the trials that this run solved. The teacher solves every trial; with several agents, its plan need not be the quickest.",
    },
  ];
}

export function controlTables(runs: readonly TableRun[]): Table[] {
  const rows = runs.flatMap(({ name, summary }) =>
    Object.entries((summary as RunSummary & ControlScore).tasks).map(([category, score]) => [
      name,
      category,
      rateCell(score.success),
      meanCell(score.steps),
      meanCell(score.teacherSteps),
    ]),
  );
  return [
    {
      title: "Control tasks, with 95% intervals",
      head: ["Model", "Task", "Success (%)", "Mean steps", "Teacher's mean steps"],
      rows,
    },
  ];
}
