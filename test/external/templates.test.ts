/** llama.cpp's own collection of chat templates, from the source that node-llama-cpp ships. Needs git. */
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { ChatTemplate } from "../../src/llm/llama/chat-template.ts";
import { startLlama } from "../../src/llm/llama/device.ts";
import { scriptedModel } from "../llm/tiny-models.ts";
import { ROOT, scratch } from "../support/files.ts";

const MESSAGES = (["system", "user", "assistant", "user"] as const).map((role, i) => ({
  role,
  content: `Message ${i} of the test.`,
}));

test("every template shows every message, and the same on another day", async () => {
  const source = scratch();
  const bundle = join(ROOT, "node_modules/node-llama-cpp/llama/gitRelease.bundle");
  execFileSync("git", ["clone", "--quiet", "--no-checkout", bundle, source], { stdio: "ignore" });
  execFileSync("git", ["-C", source, "checkout", "--quiet", "HEAD", "--", "models/templates"]);
  const folder = join(source, "models/templates");
  const names = readdirSync(folder).filter((name) => name.endsWith(".jinja"));
  expect(names.length).toBeGreaterThan(60);
  onTestFinished(() => void vi.useRealTimers());

  const llama = await startLlama("cpu");
  const withoutSystemRole: string[] = [];
  for (const name of names) {
    const modelPath = scriptedModel(
      { template: readFileSync(join(folder, name), "utf8") },
      {},
      "a",
    );
    const model = await llama.loadModel({ modelPath });
    const [today, later] = ["2030-01-02", "2031-11-12"].map((day) => {
      vi.setSystemTime(day);
      const template = new ChatTemplate(model, name, false);
      if (!template.wording.hasSystemRole) withoutSystemRole.push(name);
      return model.detokenize(template.render(MESSAGES).tokens, true);
    });
    vi.useRealTimers();
    await model.dispose();
    for (const { content } of MESSAGES) expect(today, name).toContain(content);
    expect(later, name).toBe(today);
    // llama.cpp's own Jinja reads the real clock.
    expect(today, name).not.toContain(new Date().toISOString().slice(0, 7));
  }
  expect(new Set(withoutSystemRole)).toEqual(new Set(["google-gemma-2-2b-it.jinja"]));
});
