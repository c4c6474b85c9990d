import { expect, test } from "vitest";
import { ChainPolicy } from "../../src/core/policies/chain.ts";
import { mazeWorld } from "../../src/tasks/maze/rules/world.ts";
import { play, scriptedSession } from "../support/maze.ts";

const PLANNING = ["the plan", "look", "relate", "choose", "answer"];
const NOTES = ["<think>secret</think>arm at (0,0)", "Orient: (0,1) is free", "go right"];

async function chain(replies, guard: any = "strict") {
  const { session, requests } = scriptedSession(replies);
  const options = { guard, retries: 1, maxTokens: 99, temperature: 0 };
  const policy = new ChainPolicy(mazeWorld, session, options);
  const { outcome, rows } = await play({ policy, limits: { maxSteps: 1 } });
  return {
    outcome,
    step: rows[0],
    asked: requests.map(({ messages }) => messages.at(-1).content),
    requests,
  };
}

test("the chain plans, writes each stage's prompt, and runs the stages on the notes so far", async () => {
  const { step, asked } = await chain([...PLANNING, ...NOTES, "move(0,1)"]);
  expect(step).toMatchObject({ stage: "blueprint", reply: "the plan", action: "move(0,1)" });
  expect(step.firstRejection).toBeUndefined();
  expect(step.prompt.at(-1).content).toBe(asked[0]);
  expect(step.calls.map(({ stage }) => stage).join()).toBe(
    "observe prompt,orient prompt,decide prompt,act prompt,observe,orient,decide,act",
  );
  for (const text of asked) expect(text).toMatch(/^Grid: 3 rows/);
  for (const text of asked.slice(1, 5)) expect(text).toContain("the plan");
  expect(asked[6]).toContain("so far:\nObserve: arm at (0,0)\n\nNow do the Orient stage: relate");
  expect(asked[8]).toContain("\nOrient: (0,1) is free\nDecide: go right\n\nNow do the Act stage");
  expect(asked.join()).not.toContain("secret");
});

test("an action named before the Act stage is never carried out", async () => {
  const { outcome, step } = await chain([...PLANNING, "a", "b", "Act: move(0,1)", "no idea"]);
  expect([outcome, step.action]).toEqual(["unparseable", null]);
});

test("a guard goes on from the four stages, and the chain's mistake still counts", async () => {
  const replies = [...PLANNING, ...NOTES, "move(1,1)", " move(0,1)"];
  const { step, requests } = await chain(replies, "constrained");
  expect(step).toMatchObject({ action: "move(0,1)", firstRejection: { reason: "diagonal" } });
  expect(requests[9].prefill).toBe(
    "Observe: arm at (0,0)\nOrient: (0,1) is free\nDecide: go right\nAct:",
  );
});

test("a call that is cut off ends the chain as truncated", async () => {
  const { outcome, asked } = await chain(["the plan", { text: "look look", truncated: true }]);
  expect([outcome, asked.length]).toEqual(["truncated", 2]);
});
