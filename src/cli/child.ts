/** One child of a run with `--processes`. It lives for as long as its channel to the run. */

import { messageOf } from "../core/errors.ts";
import { inChild } from "../runs/hand-out.ts";
import { type Assignment, takeOn } from "../runs/queue/assignment.ts";
import type { Answer, Request } from "../runs/queue/processes.ts";
import { loadRegistry } from "./runtime.ts";

let assignment: Promise<Assignment> | undefined;
const playing = new Set<Promise<unknown>>();

async function serve(request: Request): Promise<Answer["result"]> {
  if (request.id !== "start") return (await assignment)?.play(request.job);
  const { announcement, plugins } = request;
  assignment = loadRegistry(plugins, announcement.run.command).then((registry) =>
    takeOn(announcement, inChild(announcement.run.settings), `process ${process.pid}`, registry),
  );
  await assignment;
  return undefined;
}

async function leave(): Promise<void> {
  const taken = await assignment?.catch(() => undefined);
  taken?.stop();
  await Promise.all(playing);
  await taken?.close();
  // A plug-in may have left a timer or a socket open.
  process.exit();
}

process.on("message", (request: Request) => {
  const { id } = request;
  const answered = serve(request)
    .then(
      (result): Answer => ({ id, result }),
      (error: unknown): Answer => ({ id, error: messageOf(error) }),
    )
    .then((answer) => {
      playing.delete(answered);
      if (process.connected) process.send?.(answer, () => {});
    });
  playing.add(answered);
});
process.once("disconnect", () => void leave());
