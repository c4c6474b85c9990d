import { at, InputError, inputErrorAt } from "../../core/errors.ts";
import { fingerprint } from "../../core/random.ts";
import type { Plan } from "../../runs/plugins/plan.ts";
import { namesIn } from "../spod/categories.ts";
import { type Question, readSpace } from "./files.ts";
import { itemsIn } from "./rules/rotations.ts";
import { type SpaceAnswer, type SpaceState, spaceWorld } from "./rules/world.ts";
import { marksOf } from "./score.ts";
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

/** `recorded` is the `run.json` of a run that goes on. It keeps the items that it began with. */
export function spacePlan(
  settings: SpaceSettings,
  recorded?: object,
): Plan<SpaceState, SpaceAnswer> {
  const groupsRotations = !recorded || "groupsRotations" in recorded;
  const { folder, tasks, items } = settings;
  const files = readSpace(folder, tasks === undefined ? undefined : namesIn(tasks));
  const ranked = files.flatMap(({ task, questions }) => {
    const choices = choicesOf(questions);
    if (
      /^(model|chain)$/.test(settings.policy) &&
      settings.guard === "constrained" &&
      choices.length > MAX_CHOICES
    )
      throw new InputError(
        `guard: ${task} has ${choices.length} different answers, and the constrained guard takes up to ${MAX_CHOICES}`,
      );
    const all = groupsRotations ? itemsIn(task, questions) : questions.map((one) => [one]);
    return all.slice(0, items).flatMap((rows, rank) => {
      const rotated = rows.length > 1 && { rotationOf: at(rows, 0).item };
      return rows.map((row) => ({ rank, start: { task, ...row, ...rotated, choices } }));
    });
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
    episodes: starts.length,
    longestPrompt: spaceWorld.describe(
      starts.reduce((a, b) => (b.question.length > a.question.length ? b : a)),
    ),
    about: {
      inputsSha256: fingerprint(starts.map((start) => fingerprint(spaceWorld.record(start)))),
      skippedByTask,
      ...(groupsRotations && { groupsRotations }),
    },
    notices: files
      .filter(({ questions }) =>
        questions.some(({ key }) => typeof key === "string" && /^-?\d+$/.test(key)),
      )
      .map(
        ({ task }) =>
          `${task} has answers that are numbers in quotes, which a number without them does not match`,
      ),
    start: (episode) => at(starts, episode),
    // A benchmark has no teacher, so that nothing is trained on it.
    open: async () => ({ solve: ({ state }) => ({ answer: state.key }) }),
    facts: ({ state }) => marksOf(state),
  };
}
