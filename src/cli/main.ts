#!/usr/bin/env node
import { inspect } from "node:util";
import { Command, CommanderError } from "commander";
import { InputError, messageOf } from "../core/errors.ts";
import { addGlobalFlags, createProgram } from "./program.ts";
import { loadRegistry } from "./runtime.ts";
import { say } from "./terminal.ts";

/** Time for output to drain, before a timer or a socket that a plug-in left open is given up on. */
const LINGER_MS = 500;

// A reader that has gone, as with `soda ... | head`, must not cut a run short.
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") process.exitCode = 1;
  });
}

// Plug-ins bring commands and flags, so they are loaded before the rest is read.
const early = addGlobalFlags(new Command()).exitOverride();
try {
  const [command] = early.parseOptions(process.argv.slice(2)).operands;
  await createProgram(await loadRegistry(early.opts().plugin, command)).parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : 2;
  else if (error instanceof Error && error.name === "AbortError") process.exitCode ??= 130;
  else {
    say(`soda: ${early.opts().verbose ? inspect(error) : messageOf(error)}`);
    process.exitCode = error instanceof InputError ? 2 : 1;
  }
}
process.stdout.write("", () => setTimeout(() => process.exit(), LINGER_MS).unref());
