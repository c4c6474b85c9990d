/** One suite for each port, over every built-in part and example. The rigs' is in test/robot. */
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { judge } from "../../../src/core/judged.ts";
import { Random } from "../../../src/core/random.ts";
import { VirtualBody } from "../../../src/core/virtual-body.ts";
import { checkTask, run } from "../../../src/index.ts";
import { openModel } from "../../../src/llm/open.ts";
import { withBody } from "../../../src/runs/plugins/body.ts";
import { checkRules } from "../../../src/runs/plugins/check.ts";
import { isStudy } from "../../../src/runs/plugins/task.ts";
import { prepareRun } from "../../../src/runs/prepare.ts";
import { Supervisor, surroundingsOf } from "../../../src/runs/supervisor.ts";
import { chatServer } from "../../support/chat.ts";
import { BUILT_INS, mismatchesIn, ORIGIN } from "../../support/commands.ts";
import { ROOT, readLines, scratch } from "../../support/files.ts";

const example = (name: string) => join(ROOT, "examples", name);
const SPACE = { folder: join(ROOT, "test/release/0.1.0/inputs/space") };
const signal = new AbortController().signal;

const prepare = (name: string, settings: object) =>
  prepareRun(BUILT_INS, {
    task: BUILT_INS.task(name, { file: "test" }),
    settings: { policy: "random", ...settings },
    origin: ORIGIN,
  });

describe("tasks", () => {
  const names = [...BUILT_INS.tasks.values()].flatMap((task) => (isStudy(task) ? [] : task.name));
  test.each(names)("%s passes checkTask", async (name) => {
    const settings = name === "space" ? SPACE : {};
    await expect(
      checkTask(name, { settings, episodes: name === "spod" ? 13 : 4, steps: 8 }),
    ).resolves.toBeUndefined();
  });

  test.each(["hanoi", "sokoban"])(
    "the example %s passes it, and its teacher wins",
    async (name) => {
      const plugins = [example(`${name}.js`)];
      await checkRules(await BUILT_INS.with(plugins), name, { episodes: 4, steps: 8 });
      expect(await run(name, { policy: "solver", out: scratch() }, { plugins })).toMatchObject({
        successRate: 1,
      });
    },
  );
});

describe.each([...BUILT_INS.policies.keys(), "downhill", "second-look"])(
  "the policy %s",
  (policy) => {
    const play = async (options = {}) => {
      const model = { complete: () => "Act: move(0,1)" };
      const settings = { policy, model, map: "AOT\n", robot: "none", maxSteps: 5, out: scratch() };
      const { folder, status } = await run("maze", settings, {
        plugins: [example("policies.js")],
        ...options,
      });
      return { folder, status, steps: readLines(folder, "steps.jsonl") };
    };

    test("logs a reply that gives its action, and repeats with the seed", async () => {
      const [one, two] = [await play(), await play()];
      expect([one.status, one.steps[0].action]).toEqual(["finished", "move(0,1)"]);
      expect(await mismatchesIn(one.folder)).toEqual([]);
      expect(two.steps.map(({ action }) => action)).toEqual(one.steps.map(({ action }) => action));
    });

    test("has nothing carried out once the run is stopped", async () => {
      const stop = new AbortController();
      const { status, steps } = await play({
        signal: stop.signal,
        onEvent: ({ phase }: any) => phase === "decide" && stop.abort(),
      });
      expect([status, steps.map(({ action }) => action)]).toEqual(["aborted", [null]]);
    });
  },
);

describe.each<[string, string, object]>([
  ["a bare grid", "maze", { robot: "none" }],
  ["a plug-in's", "maze", { robot: "none" }],
  ["the ideal arm", "maze", { robot: "ur5e-sim" }],
  ["the arm in MuJoCo", "maze", { robot: "ur5e-mujoco" }],
  ["a board with an opponent", "chess", { opponent: "random" }],
])("the body %s", (kind, name, settings) => {
  test("changes only by acting, refuses a verdict on an older state, and halts at any time", async () => {
    const { world, plan, startOf } = (await prepare(name, settings)).loop!;
    const surroundings = surroundingsOf(
      new Supervisor({ confirm: undefined, remote: false }, () => {}),
      () => {},
    );
    const station = await plan.open!(surroundings, "random");
    onTestFinished(() => station.close?.());
    const start = startOf({ episode: 0 });
    const own = station.bodyFor?.(start, 0) ?? new VirtualBody(world);
    const body =
      kind === "a plug-in's" ? withBody(own, { act() {} }, world, (state) => state) : own;
    await body.halt();
    await body.reset(start, signal, (fault) => expect.unreachable(fault.message));
    const before = await body.observe(signal);
    expect(await body.observe(signal)).toBe(before);
    const judged: any = judge(world, before, new Random("body").pick(world.legalActions(before)));
    await body.act(judged, signal);
    expect(world.record(await body.observe(signal))).not.toEqual(world.record(before));
    await expect(body.act(judged, signal)).rejects.toThrow("judged on another state");
    await body.halt();
    await body.halt();
  });
});

describe.each(["file", "http", "plug-in"])("the %s back end", (kind) => {
  test("gives a session for each place, which answers, keeps to choices and forgets", async () => {
    const { settings, longestPrompt } = await prepare("maze", {});
    const ours = {
      open: () => ({ complete: ({ choices }: any) => choices?.at(-1) ?? "Act: move(0,1)" }),
    };
    const { models: backends } = await BUILT_INS.with([{ models: { ours } }]);
    const uri =
      kind === "file"
        ? "soda-nano-maze"
        : kind === "http"
          ? (await chatServer(() => "Act: move(0,1)")).model
          : "ours:x";
    const model = await openModel({ ...settings, model: uri, device: "cpu" }, longestPrompt, 2, {
      backends,
    });
    onTestFinished(() => model.close());
    expect([model.info.name.length > 0, model.sessions.length]).toEqual([true, 2]);
    const request = { messages: longestPrompt, maxTokens: 200, temperature: 0, seed: 0, signal };
    const [one, two] = model.sessions;
    const first = await one!.complete(request);
    expect(first).toMatchObject({
      text: expect.stringMatching(/\S/),
      tokens: { reply: expect.any(Number) },
    });
    await one!.forget();
    expect((await one!.complete(request)).text).toBe(first.text);
    const choices = [" pick(4,4)", " drop(4,4)"];
    expect(choices).toContain((await two!.complete({ ...request, prefill: "Act:", choices })).text);
  });
});
