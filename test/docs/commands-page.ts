/** Writes docs/commands.md from the command line, whose flags come from the settings' schemas. */
import { Command, type Option } from "commander";
import { z } from "zod";
import { addFlags } from "../../src/cli/flags.ts";
import { JSON_HELP } from "../../src/cli/run-command.ts";
import { mqttSettings } from "../../src/io/mqtt/settings.ts";
import { modelSettings } from "../../src/llm/settings.ts";
import { motionSettings } from "../../src/robot/settings.ts";
import { dataSettings } from "../../src/runs/data.ts";
import { commonSettings, loopSettings } from "../../src/runs/settings.ts";

interface Section {
  readonly title: string;
  readonly options: readonly Option[];
}

const flagsOf = (shape: z.ZodRawShape) => addFlags(new Command(), z.object(shape));
const grouped = { ...loopSettings, ...modelSettings, ...mqttSettings };
const ofEveryRun = Object.entries(commonSettings).filter(([key]) => !(key in grouped));

const GROUPS: Section[] = Object.entries({
  "Run flags": flagsOf(Object.fromEntries(ofEveryRun)).option("--json", JSON_HELP),
  "Step flags": flagsOf(loopSettings),
  "Model flags": flagsOf(modelSettings),
  "Motion flags": flagsOf(motionSettings),
  "MQTT flags": flagsOf(mqttSettings),
  "Data flags": flagsOf(dataSettings),
}).map(([title, { options }]) => ({ title, options }));

/** Each command that does something, by its full name. `soda run` only repeats the tasks' own. */
export function commandsOf(parent: Command, words = parent.name()): [string, Command][] {
  const visible = parent.createHelp().visibleCommands(parent);
  return parent.commands.flatMap((command): [string, Command][] => {
    if (!visible.includes(command)) return [];
    const name = `${words} ${command.name()}`;
    const isGroup = command.commands.length > 0 && name !== "soda run";
    return isGroup ? commandsOf(command, name) : [[name, command]];
  });
}

const code = (text = "") => `\`${text}\``;
const list = (items: string[]) => new Intl.ListFormat("en-GB").format(items);
const link = (text: string, title: string) =>
  `[${text}](#${title.toLowerCase().replaceAll(" ", "-")})`;
const capital = (text: string) =>
  text.replace(/^[a-z]+(?= [^(]|$)/, (word) => word[0]!.toUpperCase() + word.slice(1));

function prose(help: string) {
  const marked = help.replace(
    /`[^`]*`|(--[a-z][a-z-]*|[$~][\w/.]+\w|\b[A-Z]+(?:_[A-Za-z]+)+|\w+:\/\/\S*\w|<\w+>)/g,
    (all, name) => (name ? code(name) : all),
  );
  return marked.replaceAll("|", "\\|");
}

/** Padded as the formatter pads a table. */
function table(options: readonly Pick<Option, "flags" | "description">[]) {
  const head = ["Argument", "Meaning", "Default"];
  const rows = options.map(({ flags, description }) => {
    const [, text = "", fallback = ""] = /^(.*?) ?(?:\(default: (.*)\))?$/s.exec(description)!;
    return [code(flags), capital(prose(text)), fallback === "[]" ? "" : prose(fallback)];
  });
  const widths = head.map((_, i) => Math.max(...[head, ...rows].map((row) => row[i]!.length)));
  const line = (row: string[]) =>
    `| ${row.map((cell, i) => cell.padEnd(widths[i]!)).join(" | ")} |`;
  const rule = widths.map((width) => "-".repeat(width));
  return rows.length > 0 && [head, rule, ...rows].map(line).join("\n");
}

const isSame = (a: Option, b: Option) => a.flags === b.flags && a.description === b.description;
const names = (options: Option[]) => list(options.map(({ long }) => code(long)));

/** A flag is described once: a command names the groups and earlier commands that it shares with. */
function describe(options: readonly Option[], earlier: Section[]) {
  let own = [...options];
  const shared: string[] = [];
  for (const section of [...GROUPS, ...earlier]) {
    const { title } = section;
    const common = own.filter((option) => section.options.some((other) => isSame(option, other)));
    const missing = section.options.filter(({ long }) => !options.some((o) => o.long === long));
    if (common.length < 2) continue;
    own = own.filter((option) => !common.includes(option));
    const group = `the ${link(
      title.replace(/^[A-Z](?=[a-z])/, (first) => first.toLowerCase()),
      title,
    )}`;
    if (!GROUPS.includes(section))
      shared.push(`these flags of ${link(code(title), title)}: ${names(common)}`);
    else if (missing.length === 0) shared.push(group);
    else if (missing.length < common.length) shared.push(`${group} (except ${names(missing)})`);
    else shared.push(`${names(common)} of ${group}`);
  }
  const takes = `It ${own.length > 0 ? "also " : ""}takes ${list(shared)}.`;
  return { own, takes: shared.length > 0 && takes };
}

export function commandsPage(program: Command) {
  const earlier: Section[] = [];
  const sections = commandsOf(program).flatMap(([title, command]) => {
    const { own, takes } = describe(command.options, earlier);
    earlier.push({ title, options: own });
    const given = command.registeredArguments.map((argument) => ({
      flags: argument.name().toUpperCase() + (argument.variadic ? "..." : ""),
      description: argument.description,
    }));
    const does = `${capital(prose(command.description()))}.`;
    return [`### ${title}`, does, table([...given, ...own]), takes];
  });
  const parts = [
    "# Commands and flags",
    "<!-- Generated from the settings' schemas by `npm run docs`. Change a flag's help in its schema. -->",
    "This page lists every command and flag, as `soda COMMAND --help` does. [Get started](start.md#terms)\ndefines the terms, and [Runs](usage.md) explains exit statuses and launch files. Every command takes these:",
    table(program.options),
    "## Shared flags",
    ...GROUPS.flatMap(({ title, options }) => [`### ${title}`, table(options)]),
    "## Commands",
    ...sections,
  ];
  return `${parts.filter(Boolean).join("\n\n")}\n`;
}
