/** One process of a side that has several. It lives for as long as its channel to the benchmark. */
import { setMaxListeners } from "node:events";
import { at, messageOf } from "../../core/errors.ts";
import { type Answer, openHere, type Request } from "./processes.ts";
import type { Side, TimedReply } from "./side.ts";

const leaving = new AbortController();
setMaxListeners(0, leaving.signal);
const working: Promise<unknown>[] = [];
let side: Side | undefined;

async function serve(request: Request): Promise<TimedReply[]> {
  if ("script" in request) return at(side?.lanes ?? [], request.lane)(request.script);
  side = await openHere(request.order, leaving.signal);
  return [];
}

async function leave(): Promise<void> {
  leaving.abort();
  await Promise.all(working);
  await side?.close();
  process.exit();
}

process.on("message", (request: Request) => {
  const { lane } = request;
  working[lane] = serve(request)
    .then(
      (replies): Answer => ({ lane, replies }),
      (error: unknown): Answer => ({ lane, error: messageOf(error) }),
    )
    .then((answer) => process.connected && process.send?.(answer, () => {}));
});
process.once("disconnect", () => void leave());
