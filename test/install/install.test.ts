/** Installs the package as users do. It needs git, npm's registry and PyPI, so `npm test` leaves it out. */
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { followGuides } from "../docs/guides.ts";
import { ROOT, scratch } from "../support/files.ts";
import { startTraining } from "./training.ts";

const run = (cwd: string, command: string, ...args: string[]) =>
  execFileSync(command, args, { cwd, encoding: "utf8", stdio: ["ignore", "pipe", "pipe"] });

function tarball() {
  const folder = scratch();
  return join(folder, run(ROOT, "npm", "pack", "--silent", "--pack-destination", folder).trim());
}

/** A repository of the working tree as it is now, with nothing built. */
function gitUrl() {
  const folder = scratch();
  for (const file of run(ROOT, "git", "ls-files", "-co", "--exclude-standard").trim().split("\n")) {
    if (existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(folder, file));
  }
  run(folder, "git", "init");
  run(folder, "git", "add", ".");
  run(
    folder,
    "git",
    "-c",
    "user.name=test",
    "-c",
    "user.email=test@example.com",
    "commit",
    "-m",
    "test",
  );
  return `git+${pathToFileURL(folder).href}`;
}

const PROGRAM = `import { runMaze, type MazeSummary } from "soda-runtime";
const summary: MazeSummary = await runMaze({ policy: "solver", size: "4x6", trials: 2 });
const rate: number | null = summary.shortestPath.rate;
console.log(rate);
// @ts-expect-error: no such guard
export const wrong = () => runMaze({ guard: "lax" });
`;

/** The commands that the examples give in their opening comments, for copies in the project. */
function exampleCommands(project: string) {
  const folder = join(project, "examples");
  cpSync(join(project, "node_modules/soda-runtime/examples"), folder, { recursive: true });
  const texts = readdirSync(folder).map((name) => readFileSync(join(folder, name), "utf8"));
  const lines = texts.flatMap((text) => text.match(/(?<=^\/\/ {3})soda .*/gm) ?? []);
  expect(lines).toHaveLength(5);
  return lines.map((line) => line.replace("my-model.gguf", "soda-nano-maze --trials 2"));
}

test.each([
  ["npm pack", tarball],
  ["a git URL", gitUrl],
])(
  "installed from %s, the command and the typed library work",
  { timeout: 600_000 },
  async (_, source) => {
    const project = scratch({ "package.json": '{"type": "module"}', "program.ts": PROGRAM });
    run(project, "npm", "install", "--prefer-offline", source());
    const checkTraining = source === tarball ? await startTraining(project) : undefined;
    const soda = join(project, "node_modules/.bin/soda");
    expect(
      JSON.parse(run(project, soda, "launch", "maze-5x5", "trials:=3", "--json")),
    ).toMatchObject({ successRate: 1, model: "soda-nano-maze" });
    expect(run(project, soda, "maze", "--trials", "2")).toContain("2 of 2 episodes");
    const flags = ["--strict", "--skipLibCheck", "--module", "nodenext", "--target", "es2023"];
    const compiled = spawnSync(join(ROOT, "node_modules/.bin/tsc"), [...flags, "program.ts"], {
      cwd: project,
      encoding: "utf8",
    });
    expect([compiled.status, compiled.stdout]).toEqual([0, ""]);
    expect(run(project, process.execPath, "program.js")).toBe("1\n");
    if (source !== tarball) return;
    for (const line of exampleCommands(project)) {
      const summary = JSON.parse(run(project, "sh", "-c", `npx ${line} --json`));
      expect(summary, line).toMatchObject({ status: "finished" });
      if (!line.includes("policies.js")) expect(summary.successRate, line).toBe(1);
    }
    followGuides(project);
    await checkTraining?.();
  },
);
