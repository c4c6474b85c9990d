/** The live page of a command, which outlasts each of its runs. */
import { once } from "node:events";
import { join } from "node:path";
import { messageOf } from "../core/errors.ts";
import { writeWhole } from "../io/whole-file.ts";
import type { Registry } from "../runs/plugins/registry.ts";
import { openRuns } from "../runs/plugins/stored.ts";
import type { Runtime } from "../runs/runtime.ts";
import type { LiveServer } from "../viewer/live-server.ts";
import { say } from "./terminal.ts";

export type Watcher = Runtime["observers"][number];

const listen = async (port: number): Promise<LiveServer> =>
  (await import("../viewer/live-server.ts")).LiveServer.listen(port);

/** For a program that calls the library: each run has a page, which ends with it. */
export const watchOneRun: Watcher = async ({ watch, watchPort }, supervisor, emit) => {
  if (!watch) return undefined;
  const server = await listen(watchPort);
  return {
    ...server.observe(supervisor, emit),
    close: () => server.end().finally(() => server.close()),
  };
};

async function keyPress(signal: AbortSignal): Promise<void> {
  const { stdin } = process;
  stdin.setRawMode(true).resume();
  await once(stdin, "data", { signal }).catch(() => {});
  stdin.setRawMode(false).pause();
}

export class Watch {
  #server: LiveServer | undefined;

  readonly watcher: Watcher = async ({ watch, watchPort }, supervisor, emit) =>
    watch ? (this.#server ??= await listen(watchPort)).observe(supervisor, emit) : undefined;

  /** Writes the report of a watched run or sweep, and gives the page its last word. */
  async end(folder: string, registry: Registry, advice: string | undefined): Promise<void> {
    if (!this.#server) return;
    const file = join(folder, "report.html");
    const { reportHtml } = await import("../viewer/report.ts");
    // The page hears of a stop first, since a large report takes a while.
    await this.#server.end([...(advice ? [advice] : []), `The report goes to ${file}`]);
    try {
      writeWhole(file, await reportHtml(await openRuns([folder], registry)));
      say(`Report: ${file}`);
    } catch (error) {
      // It must not hide how the run itself ended.
      say(`warning: no report was written: ${messageOf(error)}`);
    }
  }

  /** Only where a person is at the terminal, so that no script hangs. */
  async linger(signal: AbortSignal): Promise<void> {
    const isAttended = [process.stdin, process.stdout, process.stderr].every(({ isTTY }) => isTTY);
    if (!this.#server || !isAttended || signal.aborted) return;
    say(`The page stays at ${this.#server.url} until you press a key.`);
    await keyPress(signal);
  }
}
