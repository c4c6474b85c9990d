import type { Message } from "../../core/contracts.ts";
import { at } from "../../core/errors.ts";
import { Random } from "../../core/random.ts";
import type { Plan } from "../../runs/plugins/plan.ts";
import { marksOf } from "./marks.ts";
import { drawItem } from "./rules/item.ts";
import { SPOD_CATEGORIES, type SpodCategory } from "./rules/names.ts";
import { askedIn, dialogueOf } from "./rules/prompt.ts";
import { choose, type SpodAction, type SpodState, startOf, turnOf } from "./rules/world.ts";
import type { SpodSettings } from "./settings.ts";

/** Items of each task that are measured to find a long prompt. */
const MEASURED_ITEMS = 8;

/** An item depends on the seed, its task and its number, and not on which other tasks run. */
export function benchItem(seed: number, task: SpodCategory, item: number): SpodState {
  return startOf(task, drawItem(task, "trial", new Random("spod", seed, task, item)).turns);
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

export function spodPlan({
  tasks = [...SPOD_CATEGORIES],
  items,
  seed,
}: SpodSettings): Plan<SpodState, SpodAction> {
  const itemOf = (episode: number): number => Math.floor(episode / tasks.length);
  return {
    episodes: tasks.length * items,
    // Categories take turns, so that a run cut short has covered them evenly.
    start: (episode) => benchItem(seed, at(tasks, episode % tasks.length), itemOf(episode)),
    longestPrompt: longestPromptOf(tasks, seed),
    // A benchmark has no teacher, so that nothing is trained on it.
    open: async () => ({ solve: ({ state }) => choose(turnOf(state).key) }),
    facts: ({ record, state }) => ({ ...marksOf(state), item: itemOf(record.episode) }),
  };
}
