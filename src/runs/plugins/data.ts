/** Training data from any task that has a teacher. */

import { z } from "zod";
import type { World } from "../../core/contracts.ts";
import { Fault } from "../../core/errors.ts";
import { RETRY_PHRASES, retryPrompt } from "../../core/policies/retry.ts";
import { Random } from "../../core/random.ts";
import { NO_ACTION } from "../../core/reading/reply.ts";
import type { Example } from "../../core/teaching/example.ts";
import { STAGE_HEADINGS, withoutAct, writeStages } from "../../core/teaching/stages.ts";
import { type Origin, parseFields } from "../../io/fields.ts";
import { type Fields, fieldsOf, parseSettings } from "../../io/standard-schema.ts";
import { writeRows } from "../../io/write-rows.ts";
import type { Corrector } from "../../records/stored-task.ts";
import { type DataSettings, dataSettings } from "../data.ts";
import type { CommonSettings } from "../settings.ts";
import { ownFields, parseTaskSettings } from "./settings.ts";
import { type AnyRulesTask, type AnyTask, isStudy } from "./task.ts";
import { lessonOf, stepLimitOf, worldOf } from "./world.ts";

/** Enough examples to meet each of a task's phrases. */
const PHRASE_EXAMPLES = 500;
const MAX_EMPTY_EPISODES = 1000;

/** A stage that the teacher gives no words for states the bare facts. */
async function teach(
  task: AnyRulesTask,
  world: World<unknown, unknown>,
  state: unknown,
  settings: CommonSettings,
): Promise<{ action: unknown; reply: string; answers: string[] }> {
  const { action, ...stages } = lessonOf(await task.teacher?.(state, settings));
  const act = world.spell(action);
  const against = world.check(state, action);
  if (against)
    throw new Fault(
      `task ${task.name}: its teacher chose ${act}, which is refused: ${against.message}`,
    );
  const oneLine = (text: string): string => text.trim().replace(/\s*\n\s*/g, " / ");
  const reply = writeStages({
    observe: oneLine(stages.observe ?? world.draw(state)),
    orient: oneLine(
      stages.orient ??
        `the legal actions are ${world
          .legalActions(state)
          .map((one) => world.spell(one))
          .join(", ")}.`,
    ),
    decide: oneLine(stages.decide ?? `${act} is best.`),
    act,
  });
  return { action, reply, answers: [act] };
}

export function teacherCorrector(task: AnyRulesTask, settings: CommonSettings): Corrector {
  const world = worldOf(task, settings);
  return {
    minRegret: 0,
    notices: ["judge a model that learns from these episodes on another seed"],
    teach: (state) => teach(task, world, state, settings),
    close: async () => {},
  };
}

/** The teacher plays episodes whose starts are drawn apart from those of any run. */
async function* examplesOf(
  task: AnyRulesTask,
  settings: CommonSettings & DataSettings,
): AsyncGenerator<Example> {
  const world = worldOf(task, settings);
  let left = settings.examples;
  for (let episode = 0, idle = 0; idle < MAX_EMPTY_EPISODES; episode++, idle++) {
    const random = new Random("task example", task.name, settings.seed, episode);
    let state = task.start?.(settings, random, episode);
    for (
      let steps = stepLimitOf(task, state, settings);
      steps > 0 && !world.ending(state);
      steps--
    ) {
      const { action, reply, answers } = await teach(task, world, state, settings);
      const prompt = world.describe(state);
      const asked =
        random.float() < settings.retryShare
          ? retryPrompt(prompt, withoutAct(reply), NO_ACTION)
          : prompt;
      yield { messages: [...asked, { role: "assistant", content: reply }], answers };
      if (--left === 0) return;
      [state, idle] = [world.apply(state, action), 0];
    }
  }
  throw new Fault(
    `task ${task.name}: its episodes are over before they begin, so there is nothing to teach`,
  );
}

async function* teacherRows(
  task: AnyRulesTask,
  settings: CommonSettings & DataSettings,
): AsyncGenerator<object> {
  if (!settings.vocabulary) return yield* examplesOf(task, settings);
  const texts: string[] = [];
  for await (const { messages } of examplesOf(task, { ...settings, examples: PHRASE_EXAMPLES }))
    texts.push(...messages.map(({ content }) => content));
  const words = new Set(texts.flatMap((text) => text.match(/ ?\p{L}{2,}/gu) ?? []));
  yield* [...STAGE_HEADINGS, ...RETRY_PHRASES, ...words].map((text) => ({ text }));
}

/** `soda data NAME`, with the flags that it takes. */
export interface DataCommand {
  readonly name: string;
  readonly description: string;
  readonly fields: Fields;
  write(
    given: Readonly<Record<string, unknown>>,
    origin: Origin,
    signal: AbortSignal,
  ): Promise<void>;
}

export function dataCommandOf(task: AnyTask): DataCommand | undefined {
  const { data } = task;
  if (data)
    return {
      name: data.name ?? task.name,
      description: data.description,
      fields: fieldsOf(data.settings),
      async write(given, origin, signal) {
        const { values } = await parseSettings(data.settings, given, origin);
        await writeRows(await data.rows(values), values.out as string | undefined, signal);
      },
    };
  if (isStudy(task) || !task.teacher || !task.start) return undefined;
  const shared = z.object(dataSettings);
  const own = ownFields(task);
  return {
    name: task.name,
    description: `write the ${task.name} teacher's examples as chat JSONL`,
    fields: { ...own, byKey: new Map([...own.byKey, ...fieldsOf(shared).byKey]) },
    async write(given, origin, signal) {
      const ours = parseFields(shared, given, origin);
      const rest = Object.entries(given).filter(([key]) => !Object.hasOwn(ours, key));
      const { settings } = await parseTaskSettings(task, Object.fromEntries(rest), origin);
      await writeRows(teacherRows(task, { ...settings, ...ours }), ours.out, signal);
    },
  };
}
