import { open as openFile } from "node:fs/promises";
import { McapWriter } from "@mcap/core";
import { FileHandleWritable } from "@mcap/nodejs";
import { stepMs } from "../../core/rows.ts";
import { readEpisodes } from "../read-episodes.ts";
import type { OpenRun } from "../stored-task.ts";
import { schemaOf } from "./json-schema.ts";
import type { Scene, Stamp } from "./scene.ts";

const encode = (value: unknown): Uint8Array => new TextEncoder().encode(JSON.stringify(value));

/** Episodes are laid end to end from the run's start, each step taking its latency and its motion. */
export async function writeMcap({ folder, run, task }: OpenRun, file: string): Promise<void> {
  const handle = await openFile(file, "w");
  const writer = new McapWriter({ writable: new FileHandleWritable(handle) });
  const channels = new Map<string, number>();
  let nowNs = BigInt(Date.parse(run.startedAt)) * 1_000_000n;
  const pass = (ms: number): bigint => (nowNs += BigInt(Math.round(ms * 1e6)));
  const stamp = (): Stamp => ({
    sec: Number(nowNs / 1_000_000_000n),
    nsec: Number(nowNs % 1_000_000_000n),
  });
  const send = async (topic: string, name: string, message: object): Promise<void> => {
    let channelId = channels.get(topic);
    if (channelId === undefined) {
      const data = encode(schemaOf(message));
      const schemaId = await writer.registerSchema({ name, encoding: "jsonschema", data });
      const channel = { topic, schemaId, messageEncoding: "json", metadata: new Map() };
      channels.set(topic, (channelId = await writer.registerChannel(channel)));
    }
    const times = { logTime: nowNs, publishTime: nowNs, sequence: 0 };
    await writer.addMessage({ channelId, ...times, data: encode(message) });
  };

  let scene: Scene | undefined;
  try {
    scene = await task.openScene({ stamp, pass, send });
    await writer.start({ library: `soda-runtime ${run.packageVersion}`, profile: "" });
    const metadata = new Map([
      ["run", JSON.stringify(run)],
      ...Object.entries(scene?.metadata ?? {}),
    ]);
    await writer.addMetadata({ name: "soda", metadata });
    for await (const episode of readEpisodes(folder)) {
      const { record, steps } = episode;
      const shown = scene?.shows(episode) ? scene : undefined;
      for (const step of steps) {
        await shown?.observe(step, episode);
        pass(stepMs(step));
        await send("/soda/steps", "soda.Step", step);
        if (shown && step.action !== null) await shown.act(step, episode);
        else pass(step.latencyMs.act);
      }
      await shown?.finish?.(episode);
      if (record) await send("/soda/episodes", "soda.Episode", record);
    }
    await writer.end();
  } finally {
    await scene?.close();
    await handle.close();
  }
}
