#!/usr/bin/env node
import { CommanderError } from "commander";
import { InputError, messageOf } from "../core/errors.ts";
import { createProgram } from "./program.ts";
import { say } from "./terminal.ts";

// A reader that has gone, as with `soda ... | head`, must not cut a run short.
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") process.exitCode = 1;
  });
}

const program = createProgram();
try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : 2;
  else if (error instanceof Error && error.name === "AbortError") process.exitCode ??= 130;
  else {
    const stack = program.opts().verbose && error instanceof Error && error.stack;
    say(`soda: ${stack || messageOf(error)}`);
    process.exitCode = error instanceof InputError ? 2 : 1;
  }
}
