import { spawn } from "node:child_process";
import { once } from "node:events";
import { Agent, request } from "node:http";
import { type AddressInfo, createServer } from "node:net";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { Fault, InputError } from "../../core/errors.ts";
import { type Ask, plainLoop, type Side } from "./side.ts";

export interface ServerProcess {
  readonly url: string;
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
      `cannot start ${program}; install llama.cpp, or give its path with --llama-server`,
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
  return { url, close: () => (kill(), closed) };
}

/** A plain HTTP loop, on kept-alive connections, with the server's prompt cache on. */
export function serverSide(server: ServerProcess, slots: number, maxTokens: number): Side {
  const agent = new Agent({ keepAlive: true, timeout: 2000 });
  const ask: Ask = async (messages) => {
    const body = { messages, temperature: 0, max_tokens: maxTokens, cache_prompt: true };
    const headers = { "content-type": "application/json" };
    const call = request(`${server.url}/v1/chat/completions`, { method: "POST", agent, headers });
    const [response] = await once(call.end(JSON.stringify(body)), "response");
    const answer = (await json(response)) as {
      choices?: { finish_reason: string; message: { content: string | null } }[];
    };
    const choice = answer.choices?.[0];
    if (!choice) throw new Fault(`llama-server answered ${JSON.stringify(answer).slice(0, 200)}`);
    return choice.finish_reason === "length" ? undefined : (choice.message.content ?? "");
  };
  return {
    play: (task) => plainLoop(task, Array<Ask>(slots).fill(ask)),
    close: () => (agent.destroy(), server.close()),
  };
}
