/** Finds the mistakes in a task that would otherwise spoil runs, replays or training data. */

import { isDeepStrictEqual } from "node:util";
import { Fault, InputError, messageOf } from "../../core/errors.ts";
import { randomPolicy } from "../../core/policies/baselines.ts";
import { Random } from "../../core/random.ts";
import { writeStages } from "../../core/teaching/stages.ts";
import type { Loop } from "../loop.ts";
import { FROM_CODE, prepareRun } from "../prepare.ts";
import { Registry } from "./registry.ts";
import { pictureIn } from "./stored.ts";
import { lessonOf, restoreIn } from "./world.ts";

export interface CheckOptions {
  /** The task's own settings. */
  readonly settings?: object;
  /** How many episodes to try, and how many steps of each. */
  readonly episodes?: number;
  readonly steps?: number;
}

/** Actions tried in each state, so that a task with very many stays quick to check. */
const TRIED_ACTIONS = 20;

function same(one: unknown, other: unknown, flaw: string): void {
  if (!isDeepStrictEqual(one, other)) throw new Fault(flaw);
}

/** Some legal actions, built part by part where a task gives them so. */
async function someActions(
  { task, settings, world }: Loop,
  state: unknown,
  random: Random,
): Promise<unknown[]> {
  if (!world.nextParts) {
    const all = world.legalActions(state);
    const spelled = all.map((action) => world.spell(action));
    same(
      task.legalActions(state, settings).map((action) => world.spell(action)),
      spelled,
      "legalActions differs between two calls on one state",
    );
    same(new Set(spelled).size, spelled.length, "legalActions lists an action twice");
    return random.sample(all, Math.min(all.length, TRIED_ACTIONS));
  }
  const question = {
    state,
    prompt: [],
    random,
    signal: new AbortController().signal,
    log: () => {},
  };
  return [(await randomPolicy(world).decide(question)).action];
}

async function checkState(loop: Loop, state: unknown, random: Random): Promise<unknown> {
  const { task, settings, world } = loop;
  const prompt = world.describe(state);
  same(world.describe(state), prompt, "describe differs between two calls on one state");
  const stored: unknown = JSON.parse(JSON.stringify(world.record(state)));
  const restored = restoreIn(task)(stored);
  // A task with its own way of replaying needs more than one stored step to restore a state.
  if (!task.replay) {
    same(
      JSON.stringify(world.record(restored)),
      JSON.stringify(stored),
      "a state does not survive being stored as JSON",
    );
    same(
      world.describe(restored),
      prompt,
      "a stored state is described otherwise than the state itself",
    );
  }
  const actions = await someActions(loop, state, random);
  const view = (after: unknown): unknown =>
    world.ending(after) ?? JSON.stringify(world.record(after));
  for (const action of actions) {
    const spelled = world.spell(action);
    same(
      world.check(state, action)?.message,
      undefined,
      `the legal action ${spelled} is refused by check`,
    );
    for (const reply of [
      spelled,
      writeStages({ observe: "so.", orient: "so.", decide: "so.", act: spelled }),
    ]) {
      const read = world.parse(reply, state);
      const found = read.rejection ? read.rejection.reason : world.spell(read.action);
      same(
        found,
        spelled,
        `the reply ${JSON.stringify(reply)} is read as ${found}, not as ${spelled}`,
      );
    }
    same(
      view(world.apply(state, action)),
      view(world.apply(state, action)),
      `apply differs between two calls with ${spelled}; keep any randomness in the state`,
    );
  }
  const [action] = actions;
  const latencyMs = { observe: 0, orient: 0, decide: 0, act: 0 };
  pictureIn(task, state, {
    episode: 0,
    step: 0,
    state: world.record(state),
    prompt,
    reply: "",
    action: world.spell(action),
    latencyMs,
  });
  if (task.teacher) {
    const taught = lessonOf(await task.teacher(state, settings)).action;
    const against = world.check(state, taught);
    if (against)
      throw new Fault(
        `the teacher chose ${world.spell(taught)}, which is refused: ${against.message}`,
      );
  }
  return world.apply(state, action);
}

/** Rejects with a Fault that names the first mistake, and the episode and step at which it shows. */
export async function checkRules(
  registry: Registry,
  name: string,
  { settings = {}, episodes = 10, steps = 30 }: CheckOptions = {},
): Promise<void> {
  const task = registry.task(name, { file: "checkTask" });
  const prepareAgain = async (): Promise<Loop> => {
    const { loop } = await prepareRun(registry, {
      task,
      settings: { policy: "random", ...settings },
      origin: FROM_CODE,
    });
    if (!loop) throw new InputError(`${name} plays its own episodes, so it has no rules to check`);
    return loop;
  };
  const [loop, again] = [await prepareAgain(), await prepareAgain()];
  const { world } = loop;
  for (let episode = 0; episode < Math.min(episodes, loop.plan.episodes ?? episodes); episode++) {
    let step = 0;
    try {
      const job = { episode, cue: loop.plan.schedule?.next([], 0) };
      let state = loop.startOf(job);
      same(
        JSON.stringify(world.record(again.startOf(job))),
        JSON.stringify(world.record(state)),
        "start differs for one seed; draw only from the random that it is given",
      );
      for (
        const random = new Random("check", episode);
        step < steps && !world.ending(state);
        step++
      )
        state = await checkState(loop, state, random);
    } catch (error) {
      throw new Fault(`${name}, episode ${episode}, step ${step}: ${messageOf(error)}`, {
        cause: error,
      });
    }
  }
}
