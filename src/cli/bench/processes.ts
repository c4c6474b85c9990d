/** Opens a side that runs on node-llama-cpp, in this process or shared out among children. */
import { fork } from "node:child_process";
import { once } from "node:events";
import { Fault } from "../../core/errors.ts";
import { chatSessionSide } from "./chat-session.ts";
import { type Loaded, load } from "./contexts.ts";
import { limitSide } from "./limit.ts";
import type { Script } from "./script.ts";
import { joined, type Side, type Stage, type TimedReply } from "./side.ts";
import { sodaSide } from "./soda-side.ts";
import type { ContextTuning, SodaTuning } from "./tunings.ts";

export type Order = { readonly stage: Stage } & (
  | { readonly kind: "soda"; readonly tuning: SodaTuning }
  | { readonly kind: "session" | "limit"; readonly tuning: ContextTuning }
);

/** A child is sent its order, and then scripts. A lane has one request at a time. */
export type Request = { readonly lane: number } & ({ order: Order } | { script: Script });

export interface Answer {
  readonly lane: number;
  readonly replies?: TimedReply[];
  readonly error?: string;
}

export async function openHere(order: Order, signal: AbortSignal, loaded?: Loaded): Promise<Side> {
  if (order.kind === "soda") return sodaSide(order.stage, order.tuning, signal);
  const open = order.kind === "limit" ? limitSide : chatSessionSide;
  return open(loaded ?? (await load(order.stage)), order.tuning, signal);
}

async function openInChild(order: Order, signal: AbortSignal): Promise<Side> {
  // In a group of its own, so that Ctrl-C reaches this process alone. It leaves when the channel closes.
  const child = fork(new URL("./child.js", import.meta.url), {
    detached: true,
    execArgv: [],
    stdio: ["ignore", "ignore", "inherit", "ipc"],
  });
  const waiting: ((answer: Answer) => void)[] = [];
  child.on("message", (answer: Answer) => waiting[answer.lane]?.(answer));
  const ended = once(child, "exit").then(([status, cause]) => ({
    error: `one of the benchmark's processes ended (${cause ?? `status ${status}`})`,
  }));
  const close = async (): Promise<void> => {
    if (child.connected) child.disconnect();
    await ended;
  };
  const ask = async (request: Request): Promise<TimedReply[]> => {
    signal.throwIfAborted();
    const answered = new Promise<Answer>((resolve) => (waiting[request.lane] = resolve));
    child.send(request, () => {}); // a closed channel shows as the child's end
    const answer: Omit<Answer, "lane"> = await Promise.race([answered, ended]);
    signal.throwIfAborted();
    if (!answer.replies) throw new Fault(answer.error);
    return answer.replies;
  };
  signal.addEventListener("abort", () => void close());
  await ask({ lane: 0, order }).catch(async (error: unknown) => {
    await close();
    throw error;
  });
  const lanes = Array.from(
    { length: order.tuning.parallel },
    (_, lane) => (script: Script) => ask({ lane, script }),
  );
  return { lanes, close };
}

export function openInProcesses(order: Order, signal: AbortSignal, loaded: Loaded): Promise<Side> {
  if (order.tuning.processes === 1) return openHere(order, signal, loaded);
  return joined(order.tuning, (parallel) =>
    openInChild({ ...order, tuning: { ...order.tuning, parallel } } as Order, signal),
  );
}
