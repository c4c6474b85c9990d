import { expect, test } from "vitest";
import { runMaze } from "../../src/index.ts";
import { readLines, scratch, scratchFile } from "../support/files.ts";

async function promptFrom(name: string, text: string) {
  const [map, prompts] = [scratchFile("m.txt", "AOT"), scratchFile(name, text)];
  const { folder } = await runMaze({ map, prompts, policy: "solver", out: scratch() });
  return readLines(folder, "steps.jsonl")[1].prompt;
}

test.each([
  ["p.yaml", 'system: Be brief.\nexamples: []\nuser: "{{drawing}} from {{arm}}"\n'],
  [
    "p.YML",
    "\ufeffSystem: Be brief.\r\n\r\nEXAMPLES: []\r\nUser: |\r\n  {{ Drawing }} from {{arm}}\r\n",
  ],
  ["p.json", '{"system": "Be brief.", "examples": [], "user": "{{drawing}} from {{arm}}"}'],
])("%s replaces the prompts", async (name, text) => {
  expect(await promptFrom(name, text)).toEqual([
    { role: "system", content: "Be brief." },
    { role: "user", content: ". A T from [0,1]" },
  ]);
});

test("a text file is the system prompt, and the rest stays", async () => {
  const prompt = await promptFrom("p.txt", "One.\r\n```\r\nTwo.\r\n```\r\n");
  expect(prompt[0]).toEqual({ role: "system", content: "One.\n```\nTwo.\n```" });
  expect(prompt[3].content).toContain("Arm: (0,1)");
});

test.each([
  ['user: "{{fen}}"', "p.yaml:1:1: unknown {{fen}}; known: observation, drawing, grid"],
  ["user: Go.", "shows the model no state"],
  ["sytem: Go.", "did you mean system?"],
  ["system: avoid # cells", "put the value in quotes"],
])("%j is refused", async (text, message) => {
  await expect(promptFrom("p.yaml", text)).rejects.toThrow(message);
});
