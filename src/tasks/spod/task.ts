import type { Message } from "../../core/contracts.ts";
import { at } from "../../core/errors.ts";
import { Random } from "../../core/random.ts";
import { VirtualBody } from "../../core/virtual-body.ts";
import { type AccuracyScore, AccuracyScorer, type Marks } from "../../records/accuracy.ts";
import type { Task } from "../../runs/task.ts";
import { drawItem } from "./rules/item.ts";
import { SPOD_CATEGORIES, type SpodCategory, UNANSWERED } from "./rules/names.ts";
import { askedIn, dialogueOf } from "./rules/prompt.ts";
import {
  choose,
  type SpodAction,
  type SpodState,
  spodWorld,
  startOf,
  turnOf,
} from "./rules/world.ts";
import type { SpodSettings } from "./settings.ts";

/** Items of each task that are measured to find a long prompt. */
const MEASURED_ITEMS = 8;

/** An item depends on the seed, its task and its number, and not on which other tasks run. */
export function benchItem(seed: number, task: SpodCategory, item: number): SpodState {
  return startOf(task, drawItem(task, "trial", new Random("spod", seed, task, item)).turns);
}

export function marksOf({ task, turns, past }: SpodState): Omit<Marks, "item"> {
  const marks = past.map(({ answer, key }) => answer === key);
  return {
    task,
    turns,
    answered: past.filter(({ answer }) => answer !== UNANSWERED).length,
    correct: marks.filter(Boolean).length,
    lastCorrect: marks[turns - 1] ?? false,
  };
}

/** Empty replies stand for the model's own, for which the context keeps room. */
function longestPromptOf(tasks: readonly SpodCategory[], seed: number): Message[] {
  const dialogues = tasks.flatMap((task) =>
    Array.from({ length: MEASURED_ITEMS }, (_, item) =>
      (benchItem(seed, task, item).script ?? []).map((turn, i) => askedIn(task, turn, i)),
    ),
  );
  const longest = dialogues.reduce((a, b) =>
    (b.length - a.length || b.join("").length - a.join("").length) > 0 ? b : a,
  );
  return dialogueOf(longest, Array<string>(longest.length - 1).fill(""));
}

export function spodTask(
  settings: SpodSettings,
): Task<SpodState, SpodAction, Marks, AccuracyScore> {
  const { tasks = SPOD_CATEGORIES, items, seed } = settings;
  const itemOf = (episode: number): number => Math.floor(episode / tasks.length);
  return {
    world: spodWorld,
    episodes: tasks.length * items,
    longestPrompt: longestPromptOf(tasks, seed),
    isDialogue: true,
    withheld: ["key", "past"],
    about: {},
    notices: () => [],
    setup(episode) {
      // Tasks take turns, so that a run cut short has covered them evenly.
      const start = benchItem(seed, at(tasks, episode % tasks.length), itemOf(episode));
      return { start, maxSteps: start.turns, maxVisits: Infinity };
    },
    async openLane() {
      const body = new VirtualBody(spodWorld);
      return {
        bodyFor: () => body,
        solve: ({ state }) => choose(turnOf(state).key),
        regretOf: (state, { answer }) => Number(answer !== turnOf(state).key),
        close: async () => {},
      };
    },
    factsOf: (_, { record, state }) => ({ ...marksOf(state), item: itemOf(record.episode) }),
    createScorer: () => new AccuracyScorer(SPOD_CATEGORIES),
  };
}
