import { at } from "../../core/errors.ts";
import { type Picture, questionPicture, type Table } from "../../core/picture.ts";
import type { StepRecord } from "../../core/rows.ts";
import { type AccuracyScore, accuracyFigures, accuracyTables } from "../../records/accuracy.ts";
import { type Figure, percent, shareFigure } from "../../records/figures.ts";
import type { TableRun } from "../../records/stored-task.ts";
import { LETTERS, SPOD_CATEGORIES, type SpodCategory } from "./rules/names.ts";
import { type SpodState, turnOf } from "./rules/world.ts";

/** From the SODA paper's table 2, in percent and in the order of `SPOD_CATEGORIES`. */
const PAPER = {
  "Qwen3-4B": [93.8, 66.3, 95.7, 89.8, 98.4, 91.9, 73.6, 87.9, 42.1, 38.3, 54.7, 34.3, 34.5],
  "SODA-4B": [99.5, 82.1, 97.3, 88.9, 100, 93.6, 98.3, 98.6, 46.7, 60.3, 59.4, 31.4, 76.8],
  "Qwen3-14B": [100, 96.6, 100, 94.2, 100, 95.7, 91.6, 93.3, 63.9, 80.1, 79.7, 42.8, 72.1],
  "SODA-14B": [100, 97.6, 99.8, 99.3, 100, 98.2, 100, 100, 95.1, 99.8, 97.3, 63.9, 95.1],
};

const TITLES: Readonly<Record<SpodCategory, string>> = {
  OLD: "object location distance",
  SP: "shortest path",
  RD: "relative direction",
  MP: "memory path",
  PS: "packing shapes",
  MR: "mental rotation",
  MPR: "multi-point relation",
  DPR: "double-point relation",
  DR: "door rotation",
  DRM: "door rotation, multi-turn",
  SRM: "spatial relation, multi-turn",
  MRM: "mental rotation, multi-turn",
  CMM: "coordinates movement, multi-turn",
};

const titled = (name: string): string =>
  name in TITLES ? `${name} (${TITLES[name as SpodCategory]})` : name;

export const spodFigures = (score: AccuracyScore): Figure[] =>
  accuracyFigures(score).map(([name, value]) => [titled(name), value]);

export const spodHeadline = ({ meanAccuracy }: AccuracyScore): Figure[] =>
  meanAccuracy === null ? [] : [["Mean accuracy", percent(meanAccuracy)]];

const paperScores = (name: string): number[] =>
  Object.values(PAPER).map((row) => at(row, SPOD_CATEGORIES.indexOf(name as SpodCategory)));

export function spodTables(runs: readonly TableRun[]): Table[] {
  return accuracyTables("Table 2: SPOD-Bench regenerated", runs).map((table) => ({
    ...table,
    paperRows: Object.keys(PAPER).map((model, i) => [
      `Paper, ${model}`,
      ...table.head.slice(1).map((name) => at(paperScores(name), i).toFixed(1)),
    ]),
  }));
}

export function besidePaper({ tasks }: AccuracyScore): Table {
  return {
    title: "Accuracy",
    head: ["Task", "This run", "Last turn", ...Object.keys(PAPER).map((name) => `Paper, ${name}`)],
    rows: Object.entries(tasks).map(([name, task]) => [
      titled(name),
      shareFigure(task.accuracy, task.accuracyCi95),
      task.turns > task.items ? shareFigure(task.lastTurnAccuracy, task.lastTurnAccuracyCi95) : "",
      ...paperScores(name).map((score) => `${score}%`),
    ]),
    note: "Guessing scores 25%. The paper's figures (its table 2) come from its authors' items, which are not published. This run's items are a regeneration, with other wording and other wrong options.",
  };
}

export function spodPicture(state: SpodState, { action }: StepRecord): Picture {
  const { question, options, key } = turnOf(state);
  const lines = [question, ...options.map((option, i) => `${LETTERS[i]}: ${option}`)];
  return questionPicture(lines.join("\n"), key, action);
}
