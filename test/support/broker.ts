import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { connectAsync } from "mqtt";
import { expect, onTestFinished, vi } from "vitest";
import { freePort } from "../../src/cli/bench/llama-server.ts";
import { scratch } from "./files.ts";

export const eventually = (check: () => void, timeout = 30_000) =>
  vi.waitFor(check, { timeout, interval: 10 });

/** A real Mosquitto on a free loopback port. */
export async function mosquitto(config = "allow_anonymous true") {
  const port = await freePort();
  const file = join(scratch(), "mosquitto.conf");
  writeFileSync(file, `user ${userInfo().username}\nlistener ${port} 127.0.0.1\n${config}\n`);
  let child: ReturnType<typeof spawn>;
  const broker = {
    port,
    url: `mqtt://127.0.0.1:${port}`,
    signal: (name: NodeJS.Signals) => child.kill(name),
    async start() {
      let log = "";
      child = spawn("mosquitto", ["-c", file], { env: { PATH: `${process.env.PATH}:/usr/sbin` } });
      child.stderr?.on("data", (text) => (log += text));
      await eventually(() => expect(log).toContain("running"), 10_000);
    },
    async kill() {
      child.kill("SIGKILL");
      await once(child, "exit");
    },
    /** A client that keeps everything published under `soda/`. */
    async client() {
      const client = await connectAsync(broker.url, { reconnectPeriod: 50, queueQoSZero: false });
      const seen: Record<string, any[]> = { status: [], steps: [], episodes: [], summary: [] };
      client
        .on("error", () => {})
        .on("message", (topic, payload) =>
          seen[topic.slice(5)]?.push(JSON.parse(payload.toString())),
        );
      await client.subscribeAsync("soda/#");
      onTestFinished(() => client.endAsync(true));
      return Object.assign(client, { seen });
    },
  };
  await broker.start();
  onTestFinished(() => void child.kill("SIGKILL"));
  return broker;
}
