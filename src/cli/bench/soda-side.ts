import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { at } from "../../core/errors.ts";
import type { ModelSession } from "../../core/model.ts";
import { Resources } from "../../core/resources.ts";
import { asStep, stepMs } from "../../core/rows.ts";
import { openModel } from "../../llm/open.ts";
import { RunFolder } from "../../records/run-folder.ts";
import { folderSink, type Sink } from "../../runs/events.ts";
import type { PolicyMaker } from "../../runs/plugins/policy.ts";
import type { Prepared } from "../../runs/prepare.ts";
import { lonePlayer, prepareBenchRun, type Script } from "./script.ts";
import type { Lane, Side, Stage } from "./side.ts";
import type { SodaTuning } from "./tunings.ts";

/** The model is asked and judged as in any run. The simulated body then follows the script. */
async function openLane(
  prepared: Prepared,
  session: ModelSession,
  emit: Sink,
  signal: AbortSignal,
): Promise<{ lane: Lane; close(): Promise<void> }> {
  const settings = { ...prepared.settings };
  let cues: Script["cues"] = [];
  const policy: PolicyMaker = {
    usesModel: true,
    make(kit) {
      const model = prepared.policy.make(kit);
      let step = 0;
      return {
        async decide(question) {
          await model.decide(question);
          return { action: at(cues, step++).action };
        },
      };
    },
  };
  const player = await lonePlayer({ ...prepared, settings, policy }, session, emit, signal);
  const lane: Lane = async (script) => {
    cues = script.cues;
    Object.assign(settings, { maxSteps: cues.length, maxTokens: script.maxTokens });
    const played = await player.play({ episode: script.episode });
    const steps = played.steps.map(asStep);
    emit({ type: "episode", ...played, steps, draw: () => "" });
    return steps.map((step) => ({
      text: step.reply,
      isCut: step.firstRejection?.outcome === "truncated",
      ms: stepMs(step),
    }));
  };
  return { lane, close: () => player.close() };
}

/** All that a real run does for each step: the machine, the rules, the body and the run folder. */
export async function sodaSide(
  { run }: Stage,
  { parallel, threads, draft = true }: SodaTuning,
  signal: AbortSignal,
): Promise<Side> {
  const own = { ...run.settings, threads, ...(!draft && { draft, draftModel: undefined }) };
  const prepared = await prepareBenchRun({ ...run, settings: own });
  const resources = new Resources();
  try {
    const { settings, longestPrompt } = prepared;
    const model = resources.keep(await openModel(settings, longestPrompt, parallel));
    const path = mkdtempSync(join(tmpdir(), "soda-bench-"));
    resources.keep({ close: () => rmSync(path, { recursive: true }) });
    const emit = folderSink(resources.keep(new RunFolder(path, "bench")));
    const lanes: Lane[] = [];
    for (const session of model.sessions)
      lanes.push(resources.keep(await openLane(prepared, session, emit, signal)).lane);
    return { lanes, busyMs: () => model.busyMs?.() ?? 0, close: () => resources.close() };
  } catch (error) {
    await resources.close();
    throw error;
  }
}
