/** `soda run TASK`, and the commands that tasks have of their own. */

import type { Command as Program } from "commander";
import { InputError } from "../core/errors.ts";
import { fieldsOf, parseSettings } from "../io/standard-schema.ts";
import { Registry } from "../runs/plugins/registry.ts";
import { taskFields } from "../runs/plugins/settings.ts";
import type { AnyTask, Tool } from "../runs/plugins/task.ts";
import { addFlags, FROM_FLAGS, givenTo } from "./flags.ts";
import { JSON_HELP, runInTerminal } from "./run-command.ts";
import { printable } from "./terminal.ts";

/** Makes any group that the words pass through, as `city` in `city eval`. */
function commandAt(program: Program, words: string, description: string): Program {
  const [word = "", ...rest] = words.split(" ");
  if (rest.length === 0) return program.command(word).description(description);
  const group =
    program.commands.find((command) => command.name() === word) ??
    program.command(word).description(`the commands of the ${word} task`);
  return commandAt(group, rest.join(" "), description);
}

function addRunCommand(parent: Program, words: string, task: AnyTask, registry: Registry): void {
  const { description = `play the task ${task.name}`, argument } = task;
  const fields = taskFields(task);
  const command = addFlags(commandAt(parent, words, description), fields, argument).option(
    "--json",
    JSON_HELP,
  );
  command.action(() => {
    const { json, ...settings } = givenTo(command, fields, argument);
    return runInTerminal(registry, { task, settings, origin: FROM_FLAGS }, json);
  });
}

function addTool(program: Program, tool: Tool, registry: Registry): void {
  const fields = fieldsOf(tool.settings);
  const command = addFlags(
    commandAt(program, tool.command, tool.description),
    fields,
    tool.argument,
  );
  command.action(async () => {
    const { values } = await parseSettings(
      tool.settings,
      givenTo(command, fields, tool.argument),
      FROM_FLAGS,
    );
    const text = await tool.run(values, registry);
    if (text !== undefined) console.log(printable(text));
  });
}

export function addTaskCommands(program: Program, registry: Registry): void {
  const run = program
    .command("run")
    .description("run any task by its name, a plug-in's included")
    .on("command:*", ([name = ""]: string[]) => {
      throw new InputError(
        `no task is named ${name}; there are ${[...registry.tasks.keys()].join(", ")}, and --plugin adds others`,
      );
    });
  for (const task of registry.tasks.values()) {
    addRunCommand(run, task.name, task, registry);
    if (task.command !== undefined) addRunCommand(program, task.command, task, registry);
    for (const tool of task.tools ?? []) addTool(program, tool, registry);
  }
}
