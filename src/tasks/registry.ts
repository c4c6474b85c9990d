import { chessCommand } from "./chess/command.ts";
import type { Command } from "./command.ts";
import { mazeCommand } from "./maze/command.ts";

/** Each entry becomes `soda NAME`, `soda data NAME`, and `command: NAME` in a launch file. */
export const COMMANDS: ReadonlyMap<string, Command> = new Map<string, Command>([
  ["maze", mazeCommand],
  ["chess", chessCommand],
]);
