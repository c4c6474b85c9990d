import { isDeepStrictEqual } from "node:util";
import type { StepRecord } from "../../core/rows.ts";
import { type AccuracyScore, AccuracyScorer } from "../../records/accuracy.ts";
import { shareFigure } from "../../records/figures.ts";
import type { StoredWorld } from "../../records/stored-world.ts";
import type { RunSummary } from "../../runs/events.ts";
import type { Table } from "../../viewer/view.ts";
import type { Turn } from "./rules/item.ts";
import { LETTERS, SPOD_CATEGORIES, type SpodCategory } from "./rules/names.ts";
import { type SpodAction, type SpodState, spodWorld, turnOf } from "./rules/world.ts";
import { marksOf } from "./task.ts";

/** From the SODA paper's table 2, in percent and in the order of `SPOD_CATEGORIES`. */
const PAPER = {
  "Qwen3-4B": [93.8, 66.3, 95.7, 89.8, 98.4, 91.9, 73.6, 87.9, 42.1, 38.3, 54.7, 34.3, 34.5],
  "SODA-4B": [99.5, 82.1, 97.3, 88.9, 100, 93.6, 98.3, 98.6, 46.7, 60.3, 59.4, 31.4, 76.8],
  "Qwen3-14B": [100, 96.6, 100, 94.2, 100, 95.7, 91.6, 93.3, 63.9, 80.1, 79.7, 42.8, 72.1],
  "SODA-14B": [100, 97.6, 99.8, 99.3, 100, 98.2, 100, 100, 95.1, 99.8, 97.3, 63.9, 95.1],
};

function stateOf({ state }: StepRecord): SpodState {
  const { task, turns, past, question, options, key } = state as SpodState & Turn;
  return { task, turns, past, current: { question, options, key } };
}

/** A reply's text is left out, for a policy may have put it together from several calls. */
const answersIn = (past: SpodState["past"]): string[][] =>
  past.map(({ asked, answer, key }) => [asked, answer, key]);

function besidePaper({ tasks }: AccuracyScore): Table {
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

export const storedSpod: StoredWorld<SpodState, SpodAction> = {
  world: spodWorld,
  stateAt: (_, step) => stateOf(step),
  contradiction({ steps }, step, { past }) {
    if (step.regret !== Number(step.action !== turnOf(stateOf(step)).key))
      return "its mark does not follow from its answer and the key";
    const next = steps[step.step + 1];
    return !next || isDeepStrictEqual(answersIn(stateOf(next).past), answersIn(past))
      ? undefined
      : "the next turn's dialogue does not follow from this reply";
  },
  endsAsRecorded({ record, steps: [first] }, last) {
    const state = last ?? (first && stateOf(first));
    if (!state) return record?.correct === 0;
    const isMarked = Object.entries(marksOf(state)).every(
      ([key, value]) => record?.[key] === value,
    );
    return (
      isMarked &&
      (record?.outcome === "success") === (spodWorld.ending(state)?.outcome === "success")
    );
  },
  pictureOf(state, { action }) {
    const { question, options, key } = turnOf(state);
    return {
      kind: "question",
      text: [question, ...options.map((option, i) => `${LETTERS[i]}: ${option}`)].join("\n"),
      right: key,
      given: action ?? undefined,
    };
  },
  regretUnit: "marks",
  createScorer: () => new AccuracyScorer(SPOD_CATEGORIES),
  yardsticks: async (summary) => [besidePaper(summary as RunSummary & AccuracyScore)],
  forContinuing: {},
};
