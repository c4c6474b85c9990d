import { at, InputError, inputErrorAt } from "../../core/errors.ts";
import { fingerprint } from "../../core/random.ts";
import { VirtualBody } from "../../core/virtual-body.ts";
import type { Marks } from "../../records/accuracy.ts";
import { usesModel } from "../../runs/settings.ts";
import type { Task } from "../../runs/task.ts";
import { namesIn } from "../spod/categories.ts";
import { type Question, readSpace } from "./files.ts";
import { isRight, type SpaceAnswer, type SpaceState, spaceWorld } from "./rules/world.ts";
import { type SpaceScore, SpaceScorer } from "./score.ts";
import type { SpaceSettings } from "./settings.ts";

const FOUR_OPTIONS = [1, 2, 3, 4];
const MAX_CHOICES = 256;

/** The same for a whole task, so that they say nothing about one question. */
function choicesOf(questions: readonly Question[]): unknown[] {
  const spelled = new Set(questions.map(({ key }) => JSON.stringify(key)));
  const isNumbered = questions.every(({ key }) => FOUR_OPTIONS.some((option) => option === key));
  if (isNumbered || spelled.size === 1)
    for (const option of FOUR_OPTIONS) spelled.add(String(option));
  return [...spelled].sort().map((text) => JSON.parse(text));
}

export function marksOf(state: SpaceState): Marks {
  const { task, item, given } = state;
  const right = given !== undefined && isRight(state, given);
  return {
    task,
    item,
    turns: 1,
    answered: Number(given !== undefined),
    correct: Number(right),
    lastCorrect: right,
  };
}

export function spaceTask(
  settings: SpaceSettings,
): Task<SpaceState, SpaceAnswer, Marks, SpaceScore> {
  const { folder, tasks, items } = settings;
  const files = readSpace(folder, tasks === undefined ? undefined : namesIn(tasks));
  const ranked = files.flatMap(({ task, questions }) => {
    const choices = choicesOf(questions);
    if (usesModel(settings) && settings.guard === "constrained" && choices.length > MAX_CHOICES)
      throw new InputError(
        `guard: ${task} has ${choices.length} different answers, and the constrained guard takes up to ${MAX_CHOICES}`,
      );
    return questions
      .slice(0, items)
      .map((question, rank) => ({ rank, start: { task, ...question, choices } }));
  });
  // Tasks take turns, so that a run cut short has covered them evenly.
  const starts = ranked.sort((a, b) => a.rank - b.rank).map(({ start }): SpaceState => start);
  if (starts.length === 0)
    throw inputErrorAt(
      { file: folder },
      "every question has an image or a video, and only text is scored",
    );
  const skippedByTask = Object.fromEntries(files.map(({ task, skipped }) => [task, skipped]));
  return {
    world: spaceWorld,
    episodes: starts.length,
    longestPrompt: spaceWorld.describe(
      starts.reduce((a, b) => (b.question.length > a.question.length ? b : a)),
    ),
    withheld: ["key"],
    about: {
      inputsSha256: fingerprint(starts.map((start) => fingerprint(spaceWorld.record(start)))),
      skippedByTask,
    },
    notices: () =>
      files
        .filter(({ questions }) =>
          questions.some(({ key }) => typeof key === "string" && /^-?\d+$/.test(key)),
        )
        .map(
          ({ task }) =>
            `${task} has answers that are numbers in quotes, which a number without them does not match`,
        ),
    setup: (episode) => ({ start: at(starts, episode), maxSteps: 1, maxVisits: Infinity }),
    async openLane() {
      const body = new VirtualBody(spaceWorld);
      return {
        bodyFor: () => body,
        solve: ({ state }) => ({ answer: state.key }),
        regretOf: (state, action) => Number(!isRight(state, action)),
        close: async () => {},
      };
    },
    factsOf: (_, { state }) => marksOf(state),
    createScorer: () => new SpaceScorer(skippedByTask),
  };
}
