import { spawn } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { Fault, InputError } from "../../core/errors.ts";

export interface ServerProcess {
  readonly url: string;
  readonly pid: number | undefined;
  close(): Promise<void>;
}

export async function freePort(): Promise<number> {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await new Promise((resolve) => probe.close(resolve));
  return port;
}

/** Starts it on a free loopback port, and resolves once it has loaded its model. */
export async function startLlamaServer(
  program: string,
  args: readonly string[],
): Promise<ServerProcess> {
  const port = await freePort();
  const child = spawn(program, [...args, "--host", "127.0.0.1", "--port", String(port)], {
    stdio: ["ignore", "ignore", "pipe"],
  });
  await once(child, "spawn").catch(() => {
    throw new InputError(
      `cannot start ${program}; give --build-server, or the path of one with --llama-server`,
    );
  });
  let log = "";
  child.stderr.on("data", (text) => (log = (log + String(text)).slice(-400)));
  const kill = (): boolean => child.kill("SIGKILL");
  process.on("exit", kill);
  let isRunning = true;
  const closed = once(child, "close").then(() => {
    isRunning = false;
    process.off("exit", kill);
  });
  const url = `http://127.0.0.1:${port}`;
  while (!(await fetch(`${url}/health`).catch(() => undefined))?.ok) {
    if (!isRunning) throw new Fault(`${program} did not start: ${log.trim().split("\n").at(-1)}`);
    await sleep(20);
  }
  return { url, pid: child.pid, close: () => (kill(), closed) };
}
