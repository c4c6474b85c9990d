/** Follows the manual's guides as a reader would: in an empty folder, from their text alone. */
import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, delimiter, join } from "node:path";
import { expect } from "vitest";
import { readLines } from "../support/files.ts";
import { type Block, readPage } from "./pages.ts";

/** Training takes minutes, so test/install/training.ts runs a short form of that guide instead. */
export const GUIDES = [
  "start",
  "compare",
  "tutorial",
  "physics",
  "real-arm",
  "rating",
  "routes",
].map((name) => `docs/${name}.md`);

/** `...` stands for anything, spacing is free, and so are numbers in output that `varies`. */
export function patternOf({ text, mark }: Pick<Block, "text" | "mark">) {
  const literal = (part: string) => {
    const escaped = part.trim().replace(/[$()*+.?[\\\]^{|}]/g, "\\$&");
    const spaced = escaped.replace(/\s+/g, "\\s+").replace(/-{3,}/g, "-+");
    return mark === "varies"
      ? spaced.replace(/(?:-|\\\+)?\d+(?:,\d{3})*(?:\\\.\d+)?/g, "[-+−]?\\d[\\d,.]*")
      : spaced;
  };
  return new RegExp(text.split("...").map(literal).join(".*?"), "s");
}

/** Saves the page's files and runs its commands in `folder`, with the programs in `bin` first on the path. */
export function followGuide(page: string, folder: string, bin: string) {
  const env = { ...process.env, PATH: bin + delimiter + process.env.PATH };
  let printed: string | undefined;
  for (const block of readPage(page).blocks) {
    if (block.file) writeFileSync(join(folder, block.file), `${block.text}\n`);
    else if (block.isRunnable) {
      const script = `exec 2>&1\n${block.text}`;
      const { status, stdout } = spawnSync("bash", ["-eo", "pipefail", "-c", script], {
        cwd: folder,
        env,
        encoding: "utf8",
      });
      expect(status, `${page}:\n${block.text}\n${stdout}`).toBe(0);
      printed = stdout;
    } else if (block.language === "sh") printed = undefined;
    else if (block.mark && printed !== undefined) expect(printed, page).toMatch(patternOf(block));
  }
}

/** `project` has the package installed. Each guide gets a new folder inside it. */
export function followGuides(project: string) {
  for (const page of GUIDES) {
    const folder = join(project, basename(page, ".md"));
    mkdirSync(folder);
    followGuide(page, folder, join(project, "node_modules/.bin"));
  }
  const report = readFileSync(join(project, "tutorial/runs/compare/report.html"), "utf8");
  expect(report).toContain("Blue is water");
  // The README shows the first step of `npm start`, with which the first guide's run begins too.
  const [{ prompt, reply }] = readLines(join(project, "start/runs/first"), "steps.jsonl");
  const shown = readPage("README.md").blocks.filter(({ language }) => language === "text");
  expect(shown.map(({ text }) => text)).toEqual([prompt.at(-1).content, reply]);
}
