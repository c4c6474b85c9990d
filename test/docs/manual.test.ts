/** What can be checked of the manual without running it. test/install follows the guides. */
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Command } from "commander";
import { parse } from "shell-quote";
import { expect, test } from "vitest";
import { FROM_FLAGS, givenTo } from "../../src/cli/flags.ts";
import { createProgram } from "../../src/cli/program.ts";
import { parseTaskSettings, taskFields } from "../../src/runs/plugins/settings.ts";
import { BUILT_INS } from "../support/commands.ts";
import { ROOT, scratchFile } from "../support/files.ts";
import { commandsOf, commandsPage } from "./commands-page.ts";
import { GUIDES, patternOf } from "./guides.ts";
import { type Block, PAGES, readPage } from "./pages.ts";

const pages = new Map(PAGES.map((page) => [page, readPage(page)]));

function isBroken(target: string) {
  const [file = "", anchor] = target.split("#");
  if (anchor === undefined) return !existsSync(join(ROOT, file));
  return !pages.get(file)?.anchors.includes(anchor);
}

test("docs/commands.md is current; `npm run docs` writes it again", async () => {
  await expect(commandsPage(builtIn)).toMatchFileSnapshot(join(ROOT, "docs/commands.md"));
});

test("every link leads to a file and a heading, and the README lists every page", () => {
  const links = [...pages].flatMap(([page, { links }]) =>
    links
      .filter((link) => !/^https?:/.test(link))
      .map((link) => ({ page, to: link[0] === "#" ? page + link : join(dirname(page), link) })),
  );
  expect(links.length).toBeGreaterThan(200);
  expect(links.filter(({ to }) => isBroken(to))).toEqual([]);
  const listed = pages.get("README.md")!.links;
  expect(PAGES.filter((page) => page.startsWith("docs/") && !listed.includes(page))).toEqual([]);
});

test("every page that a message or a comment names exists", () => {
  const folders = ["src", "examples", "launch", "robots", "docker", "models/trainer/src"];
  const named = execFileSync("grep", ["-rIhoE", "docs/[a-z-]+\\.md(#[a-z0-9-]+)?", ...folders], {
    cwd: ROOT,
    encoding: "utf8",
  });
  expect(named.trim().split("\n").filter(isBroken)).toEqual([]);
});

/** The arguments of each `soda` command in a script. */
function sodaCommands(script: string) {
  return script
    .replaceAll("\\\n", " ")
    .split("\n")
    .flatMap((line) => {
      const commands: string[][] = [[]];
      for (const word of parse(line, (name) => `$${name}`)) {
        if (typeof word === "string") commands.at(-1)!.push(word);
        else if ("pattern" in word) commands.at(-1)!.push(word.pattern);
        else commands.push([]);
      }
      return commands.map((words) => words.filter((word, i) => i > 0 || !/^(\w+=|do$)/.test(word)));
    })
    .flatMap(([name, ...args]) => (name === "soda" ? [args] : []));
}

/** The real command line, but a task's command only checks its values, and the others do nothing. */
function disarmed(registry: typeof BUILT_INS) {
  const program = createProgram(registry);
  const disarm = (command: Command, words: string) => {
    command.configureOutput({ writeOut() {}, writeErr() {} });
    for (const child of command.commands) disarm(child, `${words} ${child.name()}`.trim());
    const task = [...registry.tasks.values()].find(
      (one) => words === one.command || words === `run ${one.name}`,
    );
    if (command.commands.length > 0) return;
    command.action(async () => {
      if (!task) return;
      const { json: _, ...given } = givenTo(command, taskFields(task), task.argument);
      await parseTaskSettings(task, given, FROM_FLAGS);
    });
  };
  disarm(program, "");
  return program;
}

const builtIn = disarmed(BUILT_INS);

async function check(args: string[], program = builtIn) {
  await program.parseAsync(args, { from: "user" }).catch((error) => {
    if (error.exitCode !== 0) throw new Error(`soda ${args.join(" ")}: ${error.message}`);
  });
}

const commandsIn = (blocks: Block[]) =>
  blocks.flatMap(({ language, text }) => (language === "sh" ? sodaCommands(text) : []));

test.each(PAGES)("the commands of %s have flags and values that SODA takes", async (page) => {
  const { blocks } = pages.get(page)!;
  const commands = commandsIn(blocks);
  // A page's plug-in is a file that it gives, or one of the examples.
  const name = commands.flat().find((_, i, words) => words[i - 1] === "--plugin");
  const given = blocks.find(({ file }) => file !== undefined && file === name);
  const plugin = name && (given ? scratchFile(name, given.text) : join(ROOT, "examples", name));
  const program = plugin ? disarmed(await BUILT_INS.with([plugin])) : builtIn;
  for (const args of commands) await check(args, program);
});

test("that check refuses a wrong command, flag or value", async () => {
  const script =
    "KEY=1 soda mace | cat\nsoda report a --open\ncd x && soda maze \\\n --guard lax # no";
  const commands = sodaCommands(script);
  expect(commands).toHaveLength(3);
  for (const args of commands) await expect(check(args)).rejects.toThrow(/mace|--open|"lax"/);
});

/** Flags of npm, model servers, the trainer's own command and the example plug-ins. */
const NOT_SODAS =
  "--help --ignore-scripts --max-model-len --cache-reuse --control --disks --max-disks";

// This also covers `soda train`, which passes unknown flags on to a task.
test("every flag that a sentence or a command names exists", () => {
  const known = [builtIn, ...commandsOf(builtIn).map(([, command]) => command)]
    .flatMap(({ options }) => options.map(({ long }) => long))
    .concat(NOT_SODAS.split(" "));
  const unknown = [...pages].flatMap(([page, { spans, blocks }]) =>
    [...spans.filter((span) => /^(soda |--)/.test(span)), ...commandsIn(blocks).flat()]
      .flatMap((text) => text.match(/(?<!\S)--[a-z][a-z-]*/g) ?? [])
      .filter((flag) => !known.includes(flag))
      .map((flag) => `${page}: ${flag}`),
  );
  expect(unknown).toEqual([]);
});

// Outside a project that has SODA, npx and npm would fetch a stranger's package of that name.
test("no page has the reader fetch SODA by name", () => {
  const byName = /npx soda|npm (install|i|link)( -\S+)* soda\b(?!\S*\.tgz)/;
  expect(PAGES.filter((page) => byName.test(readFileSync(join(ROOT, page), "utf8")))).toEqual([]);
});

test.each(GUIDES)("%s shows the output of its first command that runs anywhere", (page) => {
  const { blocks } = pages.get(page)!;
  expect(blocks[blocks.findIndex(({ isRunnable }) => isRunnable) + 1]?.mark).toMatch(
    /output|varies/,
  );
});

test("shown output must be what was printed, apart from what it leaves out", () => {
  const printed = "Rating  745 [688, 800]\nGames   60\nTime    1.5 s";
  const matches = (text: string, mark: string) => patternOf({ text, mark }).test(printed);
  expect(matches("Rating 745 [688, 800]\n...\nTime ...", "output")).toBe(true);
  expect(matches("Rating 746 [688, 800]", "output")).toBe(false);
  expect(matches("Rating -3 [-1,200, 4]\n...\nTime 20 s", "varies")).toBe(true);
  expect(matches("Elo 745 [688, 800]", "varies")).toBe(false);
});
