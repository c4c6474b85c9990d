import { type Picture, questionPicture, type Table } from "../../core/picture.ts";
import type { StepRecord } from "../../core/rows.ts";
import type { AccuracyScore } from "../../records/accuracy.ts";
import { shareFigure } from "../../records/figures.ts";
import { LETTERS, SPOD_CATEGORIES, type SpodCategory } from "./rules/names.ts";
import { type SpodState, turnOf } from "./rules/world.ts";

/** From the SODA paper's table 2, in percent and in the order of `SPOD_CATEGORIES`. */
const PAPER = {
  "Qwen3-4B": [93.8, 66.3, 95.7, 89.8, 98.4, 91.9, 73.6, 87.9, 42.1, 38.3, 54.7, 34.3, 34.5],
  "SODA-4B": [99.5, 82.1, 97.3, 88.9, 100, 93.6, 98.3, 98.6, 46.7, 60.3, 59.4, 31.4, 76.8],
  "Qwen3-14B": [100, 96.6, 100, 94.2, 100, 95.7, 91.6, 93.3, 63.9, 80.1, 79.7, 42.8, 72.1],
  "SODA-14B": [100, 97.6, 99.8, 99.3, 100, 98.2, 100, 100, 95.1, 99.8, 97.3, 63.9, 95.1],
};

export function besidePaper({ tasks }: AccuracyScore): Table {
  return {
    title: "Accuracy",
    head: ["Task", "This run", "Last turn", ...Object.keys(PAPER).map((name) => `Paper, ${name}`)],
    rows: Object.entries(tasks).map(([name, task]) => [
      name,
      shareFigure(task.accuracy, task.accuracyCi95),
      task.turns > task.items ? shareFigure(task.lastTurnAccuracy, task.lastTurnAccuracyCi95) : "",
      ...Object.values(PAPER).map(
        (row) => `${row[SPOD_CATEGORIES.indexOf(name as SpodCategory)]}%`,
      ),
    ]),
    note: "Guessing scores 25%. The paper's figures (its table 2) come from its authors' items, which are not published. This run's items are a regeneration, with other wording and other wrong options.",
  };
}

export function spodPicture(state: SpodState, { action }: StepRecord): Picture {
  const { question, options, key } = turnOf(state);
  const lines = [question, ...options.map((option, i) => `${LETTERS[i]}: ${option}`)];
  return questionPicture(lines.join("\n"), key, action);
}
