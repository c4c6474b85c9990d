/** Runs another program so that neither it nor its children outlive the call. */

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";

export interface ProgramOptions {
  /** Its abort reaches the program alone, as one SIGINT, so that it can save its work. */
  readonly signal: AbortSignal;
  readonly cwd?: string;
  readonly env?: NodeJS.ProcessEnv;
  /** Takes each line of standard error as it comes. */
  readonly onLine?: (line: string) => void;
}

export interface Ended {
  /** The exit status, the signal that killed it, or why it did not start, such as ENOENT. */
  readonly status: number | string;
  readonly output: string;
}

/** Standard input stays open until this process ends, which the program can watch for. */
export async function runProgram(
  [command = "", ...args]: readonly string[],
  { signal, cwd, env, onLine }: ProgramOptions,
): Promise<Ended> {
  signal.throwIfAborted();
  const hasGroup = process.platform !== "win32";
  const child = spawn(command, args, { cwd, env: { ...process.env, ...env }, detached: hasGroup });
  const { pid } = child;
  if (pid === undefined) return { status: (await once(child, "error"))[0].code, output: "" };

  const toGroup = (name: NodeJS.Signals): void => {
    try {
      process.kill(hasGroup ? -pid : pid, name);
    } catch {
      // Every one of them has ended.
    }
  };
  const interrupt = (): void => void child.kill("SIGINT");
  // In a group of its own, the program does not hear the terminal's Ctrl-Z either.
  const listeners = Object.entries({
    exit: () => toGroup("SIGKILL"),
    ...(hasGroup && {
      SIGTSTP: () => {
        toGroup("SIGSTOP");
        process.kill(process.pid, "SIGSTOP");
      },
      SIGCONT: () => toGroup("SIGCONT"),
    }),
  });
  for (const [event, listener] of listeners) process.on(event, listener);
  signal.addEventListener("abort", interrupt);
  child.once("exit", () => toGroup("SIGKILL"));

  let output = "";
  child.stdout.setEncoding("utf8").on("data", (text: string) => (output += text));
  createInterface({ input: child.stderr }).on("line", (line) => onLine?.(line));
  const [code, killer] = await once(child, "close");
  for (const [event, listener] of listeners) process.off(event, listener);
  signal.removeEventListener("abort", interrupt);
  signal.throwIfAborted();
  return { status: code ?? killer, output: output.trimEnd() };
}
