import type { Table } from "../../core/picture.ts";
import { type AccuracyScore, accuracyFigures } from "../../records/accuracy.ts";
import { type Figure, shareFigure } from "../../records/figures.ts";
import type { Replay } from "../../records/stored-task.ts";
import type { SpaceState } from "./rules/world.ts";
import { marksOf, type SpaceScore } from "./score.ts";

/** From the SODA paper's table 3, in percent. */
const PAPER_MODELS = ["Qwen3-4B", "SODA-4B", "Qwen3-14B", "SODA-14B"];
const PAPER = new Map([
  ["PTT_text", [97, 98.5, 98, 98.8]],
  ["SAtt_text", [100, 100, 100, 100]],
  ["CBTT_text", [76, 84, 93, 96]],
  ["SAdd_text", [96.5, 99, 97.5, 100]],
  ["MRT_text", [58.8, 70, 64.4, 76.3]],
  ["MPFB_text", [31.5, 37.5, 37, 39.5]],
  ["JLO_text", [59.5, 63.5, 61.5, 68.5]],
]);

export function besidePaper({ tasks }: AccuracyScore): Table {
  return {
    title: "Accuracy",
    head: ["Task", "This run", ...PAPER_MODELS.map((name) => `Paper, ${name}`)],
    rows: Object.entries(tasks).map(([name, { accuracy, accuracyCi95 }]) => [
      name,
      shareFigure(accuracy, accuracyCi95),
      ...(PAPER.get(name)?.map((score) => `${score}%`) ?? PAPER_MODELS.map(() => "")),
    ]),
    note: "The paper's figures are the SODA paper's table 3, matched to this run's tasks by name alone.",
  };
}

export function spaceFigures(score: SpaceScore): Figure[] {
  const { skipped, quotedNumbers } = score;
  return [
    ...accuracyFigures(score),
    ["Skipped", skipped > 0 ? `${skipped} with an image or a video` : ""],
    ["Quoted numbers", quotedNumbers > 0 ? `${quotedNumbers} wrong only by their quotes` : ""],
  ];
}

export const spaceReplay: Partial<Replay<SpaceState>> = {
  contradiction: (_, { regret }, after) =>
    regret === 1 - marksOf(after).correct
      ? undefined
      : "its mark does not follow from its answer and the key",
  endsAsRecorded({ record }, last) {
    const correct = last ? marksOf(last).correct : 0;
    return record?.correct === correct && (record.outcome === "success") === (correct === 1);
  },
};
