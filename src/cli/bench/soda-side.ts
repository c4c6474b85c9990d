import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { at, Fault } from "../../core/errors.ts";
import { stepMs } from "../../core/rows.ts";
import { openModel } from "../../llm/open.ts";
import { LOGS, RunFolder } from "../../records/run-folder.ts";
import { playBatch } from "../../runs/batch.ts";
import type { Sink } from "../../runs/events.ts";
import { Supervisor, siteOf } from "../../runs/supervisor.ts";
import type { Prepared } from "../../tasks/command.ts";
import type { Played, Side } from "./side.ts";

/** All that a real run does for each step: the machine, the simulated arm and the run folder. */
export async function sodaSide({ settings, task }: Prepared, parallel: number): Promise<Side> {
  const model = await openModel(settings, task.longestPrompt, parallel);
  const supervisor = new Supervisor({ confirm: undefined, remote: false }, () => {});
  const surroundings = siteOf(supervisor, () => {});
  const workers = await Promise.all(
    model.sessions.map(async (session) => ({ session, lane: await task.openLane(surroundings) })),
  );
  return {
    async play(mazes) {
      const folder = new RunFolder(mkdtempSync(join(tmpdir(), "soda-bench-")), "bench", LOGS);
      const played: Played = {
        actions: Array.from({ length: mazes.episodes }, () => []),
        latenciesMs: [],
      };
      const emit: Sink = (event) => {
        folder.write(event);
        if (event.type !== "step") return;
        const { episode, action } = event.step;
        at(played.actions, episode).push(action);
        played.latenciesMs.push(stepMs(event.step));
      };
      const before = model.busyMs?.() ?? 0;
      const shared = { settings, supervisor, emit, player: model.info.name, count: () => {} };
      const fault = await playBatch({ ...shared, task: mazes, done: new Set() }, workers);
      folder.close();
      rmSync(folder.path, { recursive: true });
      if (fault !== undefined) throw new Fault(fault);
      return { ...played, modelMs: (model.busyMs?.() ?? 0) - before };
    },
    close: () => model.close(),
  };
}
