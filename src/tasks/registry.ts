import { inputErrorAt, type Place } from "../core/errors.ts";
import { chessCommand } from "./chess/command.ts";
import type { Command } from "./command.ts";
import { controlCommand } from "./control/command.ts";
import { mazeCommand } from "./maze/command.ts";
import { spaceCommand } from "./space/command.ts";
import { spodCommand } from "./spod/command.ts";

/** Each entry becomes `soda NAME`, `command: NAME` in a launch file, and any `soda data NAME`. */
export const COMMANDS: ReadonlyMap<string, Command> = new Map<string, Command>(
  [mazeCommand, chessCommand, spodCommand, controlCommand, spaceCommand].map((command) => [
    command.name,
    command,
  ]),
);

/** The command that a stored run names. */
export function commandNamed(name: string, place: Place): Command {
  const command = COMMANDS.get(name);
  if (!command)
    throw inputErrorAt(
      place,
      `is a ${name} run; only ${[...COMMANDS.keys()].join(", ")} runs work here`,
    );
  return command;
}
