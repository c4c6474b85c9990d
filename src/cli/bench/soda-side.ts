import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Fault } from "../../core/errors.ts";
import { asStep, stepMs } from "../../core/rows.ts";
import { openModel } from "../../llm/open.ts";
import { RunFolder } from "../../records/run-folder.ts";
import { Agenda, playAll } from "../../runs/agenda.ts";
import { folderSink, type Sink } from "../../runs/events.ts";
import { openPlayer, type Play } from "../../runs/player.ts";
import type { Prepared } from "../../runs/prepare.ts";
import { Supervisor, surroundingsOf } from "../../runs/supervisor.ts";
import type { Side, SidePlay } from "./side.ts";

/** All that a real run does for each step: the machine, the simulated arm and the run folder. */
export async function sodaSide(prepared: Prepared, parallel: number): Promise<Side> {
  const model = await openModel(prepared.settings, prepared.longestPrompt, parallel);
  let sink: Sink = () => {};
  const emit: Sink = (event) => sink(event);
  const supervisor = new Supervisor({ confirm: undefined, remote: false }, emit);
  const seat = {
    player: model.info.name,
    supervisor,
    surroundings: surroundingsOf(supervisor, emit),
    emit,
  };
  const players = await Promise.all(
    model.sessions.map((session) => openPlayer(prepared, { ...seat, session })),
  );
  return {
    async play({ first, episodes, signal }) {
      const folder = new RunFolder(mkdtempSync(join(tmpdir(), "soda-bench-")), "bench");
      const played: SidePlay = { actions: [], latenciesMs: [] };
      sink = folderSink(folder);
      const places = players.map(
        ({ play }): Play =>
          ({ episode }) =>
            play({ episode: first + episode }),
      );
      const before = model.busyMs?.() ?? 0;
      const stop = (): void => supervisor.stop();
      signal.addEventListener("abort", stop);
      const fault = await playAll(
        new Agenda(episodes, undefined),
        places,
        supervisor,
        (result, job) => {
          const steps = result.steps.map(asStep);
          emit({ type: "episode", ...result, steps, draw: () => "" });
          played.actions[job.episode] = steps.map(({ action }) => action);
          played.latenciesMs.push(...steps.map(stepMs));
        },
      );
      signal.removeEventListener("abort", stop);
      folder.close();
      rmSync(folder.path, { recursive: true });
      signal.throwIfAborted();
      if (fault !== undefined) throw new Fault(fault);
      return { ...played, modelMs: (model.busyMs?.() ?? 0) - before };
    },
    close: () => model.close(),
  };
}
