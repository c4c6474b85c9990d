import { expect, onTestFinished, test } from "vitest";
import type { ModelSession } from "../../src/core/model.ts";
import { openLlama } from "../../src/llm/llama/open.ts";
import { recurrentModel } from "./tiny-models.ts";

const RULES = { role: "system", content: "The rules of the game. ".repeat(8) } as const;
const prompt = (map: string, arm: number) =>
  [RULES, { role: "user", content: `Map ${map.repeat(40)}, arm at ${arm}. Next?` }] as const;

async function open(model: string, sessions: number) {
  const opened = await openLlama({
    model,
    device: "cpu",
    sessions,
    longestPrompt: prompt("a", 0),
    spareTokens: 100,
  });
  onTestFinished(() => opened.close());
  return opened.sessions;
}

const ask = (session: ModelSession, map: string, arm: number, prefill = "") =>
  session.complete({
    messages: prompt(map, arm),
    prefill,
    maxTokens: 12,
    temperature: 0,
    seed: 0,
    signal: new AbortController().signal,
  });

const STEPS = [
  ["a", 1],
  ["a", 2],
  ["a", 3],
  ["a", 3, "Act:"],
  ["b", 3],
  ["a", 4],
  ["a", 5],
] as const;

test.each(["mamba", "lfm2"] as const)(
  "%s keeps its prompt's opening, and says what it would cold",
  async (arch) => {
    const file = recurrentModel(arch);
    const [alone] = await open(file, 1);
    const cold = [];
    for (const [map, arm, prefill] of STEPS) {
      await alone.complete({
        messages: [{ role: "user", content: "x" }],
        maxTokens: 1,
        temperature: 0,
        seed: 0,
        signal: new AbortController().signal,
      });
      cold.push(await ask(alone, map, arm, prefill));
    }
    expect(new Set(cold.map(({ text }) => text)).size).toBeGreaterThan(2);
    expect(cold.map(({ tokens }) => tokens.cached).filter((cached) => cached > 1)).toEqual([]);

    // Of 17 sessions, the last two share a context. Each starts a new episode halfway.
    const play = async (session: ModelSession) => {
      const warm = [];
      for (const [i, [map, arm, prefill]] of STEPS.entries()) {
        if (i === 5) await session.forget();
        warm.push(await ask(session, map, arm, prefill));
      }
      return warm;
    };
    const both = await Promise.all((await open(file, 17)).slice(-2).map(play));
    // The second is given the first's state after the rules.
    expect(both.map(([{ tokens }]) => tokens.cached > 0)).toEqual([false, true]);
    for (const warm of both) {
      expect(warm.map(({ text }) => text)).toEqual(cold.map(({ text }) => text));
      // What is read again: the question, then only the arm onward, then only the guard's prefill.
      const [whole, question, arm] = [warm[0].tokens.prompt, 73, 20];
      expect(warm.map(({ tokens }) => tokens.prompt - tokens.cached)).toEqual([
        expect.toBeOneOf([whole, question]),
        question,
        arm,
        5,
        question,
        question,
        question,
      ]);
    }
  },
);
