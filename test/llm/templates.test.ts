import { expect, onTestFinished, test, vi } from "vitest";
import { runMaze } from "../../src/index.ts";
import { ChatTemplate } from "../../src/llm/llama/chat-template.ts";
import { startLlama } from "../../src/llm/llama/device.ts";
import { readJson } from "../support/files.ts";
import { oneStep } from "./server/mock.ts";
import { CHATML, END, scriptedModel } from "./tiny-models.ts";

const ANSWER = "Act: move(0,1)";
const modelWith = (template: string) =>
  scriptedModel({ template, words: [ANSWER] }, { [ANSWER]: END }, ANSWER);
const MESSAGES = [
  { role: "system", content: "Rules" },
  { role: "user", content: "Go" },
] as const;

async function rendered(template: string, turnsThinkingOn = false) {
  const model = await (await startLlama("cpu")).loadModel({ modelPath: modelWith(template) });
  onTestFinished(() => model.dispose());
  return model.detokenize(
    new ChatTemplate(model, "m", turnsThinkingOn).render(MESSAGES).tokens,
    true,
  );
}

const each = (body: string) => `{% for m in messages %}${body}{% endfor %}`;
const REFUSES =
  "{% if messages[0].role == 'system' %}{{ raise_exception('No system role') }}{% endif %}";

test.each([
  ["refuses the system role", REFUSES + each("[{{ m.content }}]"), "[Rules\n\nGo]"],
  [
    "drops it silently",
    each("{% if m.role != 'system' %}[{{ m.content }}]{% endif %}"),
    "[Rules\n\nGo]",
  ],
  ["shows only the last message", "{{ messages[-1].content }}", "Go"],
  [
    "has integer keys",
    `{% set names = {1: 'a'} %}{{ names[1] }}${each("{{ m.content }}")}`,
    "aRulesGo",
  ],
  ["formats a string", each("{{ '<{}>'.format(m.content) }}"), "<Rules><Go>"],
])("a template that %s renders", async (_, template, text) => {
  expect(await rendered(template)).toBe(text);
});

test.each(["", "{% set needsLlamaCpp = {1: 1} %}"])(
  "today is the same on any day (%s)",
  async (start) => {
    vi.setSystemTime("2031-03-04");
    onTestFinished(() => void vi.useRealTimers());
    const dated =
      "{% if strftime_now is defined %}{{ strftime_now('%Y-%m-%d, %d %b, %B') }}{% endif %}";
    expect(await rendered(start + dated + each("{{ m.content }}"))).toBe(
      "2024-07-26, 26 Jul, JulyRulesGo",
    );
  },
);

test("a reasoning budget turns on thinking that a template leaves off", async () => {
  const template = `{{ 'on' if enable_thinking else 'off' }}${each("{{ m.content }}")}`;
  expect([await rendered(template), await rendered(template, true)]).toEqual([
    "offRulesGo",
    "onRulesGo",
  ]);
});

test("run.json says where the rules went, and what day the template was told", async () => {
  const play = (template: string) =>
    runMaze({ ...oneStep(), robot: "none", model: modelWith(template) });
  const { folder, notices, outcomes } = await play(`${REFUSES}{{ strftime_now('%Y') }}${CHATML}`);
  expect([readJson(folder, "run.json").model, notices, outcomes]).toMatchObject([
    { systemPromptIn: "first user turn", templateDate: "2024-07-26" },
    [expect.stringContaining("first user turn")],
    { step_limit: 1 },
  ]);
  await expect(play("{{ raise_exception('Broken') }}")).rejects.toThrow(
    "its chat template failed: Broken",
  );
});
