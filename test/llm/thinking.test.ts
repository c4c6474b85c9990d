/** Through llama.cpp, on models that write each family's markers as control tokens. */
import { expect, onTestFinished, test } from "vitest";
import {
  closingOf,
  THINKING_FORMATS,
  type ThinkingFormat,
  withoutThinking,
} from "../../src/core/reading/thinking.ts";
import { runMaze } from "../../src/index.ts";
import { openLlama } from "../../src/llm/llama/open.ts";
import { readLines } from "../support/files.ts";
import { oneStep } from "./server/mock.ts";
import { CHATML, END, scriptedModel } from "./tiny-models.ts";

const DRAFT = " Act: move(0,2)?";
const ANSWER = "Observe: stuck.\nAct: pick(0,0)";
const TURN = "<|turn|>";

/**
 * It thinks for ever, or for one token, and answers only right after its family's own way into an
 * answer. Anywhere else it says "lost".
 */
function thinker(format: ThinkingFormat, { isEndless = true, isOpened = false } = {}) {
  const { open, close, toAnswer, sign, answerAlone } = format;
  const lastMarker =
    toAnswer.slice(toAnswer.length - (answerAlone.length || toAnswer.length)) || close;
  const between = toAnswer.slice(0, toAnswer.length - lastMarker.length);
  const markers = [open, close, between, lastMarker].filter(
    (marker, i) => marker && (i < 2 || toAnswer),
  );
  const script = [TURN, open, DRAFT, ...markers.slice(1), ANSWER, END];
  const next = Object.fromEntries(script.slice(0, -1).map((token, i) => [token, script[i + 1]]));
  return scriptedModel(
    {
      template: `{# ${sign} #}${CHATML}${TURN}${isOpened ? open : ""}`,
      control: [TURN, ...markers.filter((marker) => marker.trim())],
      words: [DRAFT, ANSWER, "lost", ...markers.filter((marker) => !marker.trim())],
    },
    { ...next, ...(isEndless && { [DRAFT]: DRAFT }), lost: END },
    "lost",
  );
}

async function complete(model: string, request: object, reasoningBudget?: number) {
  const messages = [{ role: "user", content: "Go" }] as const;
  const opened = await openLlama({
    model,
    device: "cpu",
    sessions: 1,
    longestPrompt: messages,
    spareTokens: 2200,
    reasoningBudget,
    draft: false,
  });
  onTestFinished(() => opened.close());
  const { signal } = new AbortController();
  return opened.sessions[0].complete({
    messages,
    maxTokens: 40,
    temperature: 0,
    seed: 0,
    signal,
    ...request,
  });
}

test.each(THINKING_FORMATS.map((format, i) => ({ ...format, isOpened: i % 2 === 1 })))(
  "$open ends at its budget, and the guard chooses after it",
  async ({ isOpened, ...format }) => {
    const model = thinker(format, { isOpened });
    const settings = {
      guard: "constrained",
      reasoningBudget: 3,
      maxTokens: 64,
      robot: "none",
    } as const;
    const { folder } = await runMaze({ ...oneStep(), ...settings, model });
    const thinking = format.open + DRAFT.repeat(3) + closingOf(format);
    expect(readLines(folder, "steps.jsonl")).toMatchObject([
      {
        reply: thinking + ANSWER,
        tokens: { reasoning: 3 },
        firstRejection: { outcome: "bad_pick_or_drop" },
        calls: [{ prefill: `${thinking}Observe: stuck.\nAct:` }],
        action: "move(0,1)",
      },
    ]);
  },
);

const family = (name: string) => THINKING_FORMATS.find(({ family }) => family.startsWith(name))!;
const [QWEN, GPT_OSS] = [family("Qwen"), family("gpt-oss")];

test("with no budget given, thinking takes three quarters of the limit", async () => {
  expect(await complete(thinker(QWEN), {})).toMatchObject({
    text: `<think>${DRAFT.repeat(30)}\n</think>\n\n${ANSWER}`,
    truncated: false,
  });
});

test("thinking that only repeats itself is closed long before its budget", async () => {
  const { text, tokens } = await complete(thinker(QWEN), { maxTokens: 2048 });
  expect([withoutThinking(text).trim(), tokens.reasoning]).toEqual([ANSWER, 255]);
});

test.each([QWEN, GPT_OSS])(
  "$family within its budget is left alone, and a grammar starts after it",
  async (format) => {
    const model = thinker(format, { isEndless: false });
    const thinking = format.open + DRAFT + format.close + format.toAnswer;
    expect((await complete(model, {})).text).toBe(thinking + ANSWER);
    expect((await complete(model, { choices: ["left"] })).text).toBe(`${thinking}left`);
  },
);

test("a budget that ends halfway through the closing does not write it twice", async () => {
  const { text } = await complete(thinker(GPT_OSS, { isEndless: false }), {}, 2);
  expect(text).toBe(GPT_OSS.open + DRAFT + GPT_OSS.close + GPT_OSS.toAnswer + ANSWER);
});

test.each([
  [GPT_OSS, false, GPT_OSS.answerAlone],
  [QWEN, true, "\n</think>\n\n"],
])(
  "a prefill with no thinking of its own is put where an answer goes",
  async (format, isOpened, before) => {
    const model = thinker(format, { isOpened });
    const size = async (prefill: string) =>
      (await complete(model, { prefill, maxTokens: 1 })).tokens.prompt;
    const written = isOpened ? format.open + before : before;
    expect(await size("Act:")).toBe(await size(`${written}Act:`));
  },
);
