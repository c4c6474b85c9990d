import { relative } from "node:path";
import { Fault } from "../core/errors.ts";
import { figureTable } from "../records/figures.ts";
import type { RunSummary } from "../records/format.ts";
import { Registry } from "../runs/plugins/registry.ts";
import { figuresOf } from "../runs/plugins/stored.ts";
import type { Launch } from "../runs/prepare.ts";
import { runLaunch } from "../runs/run.ts";
import type { RunOptions, Runtime } from "../runs/runtime.ts";
import { TerminalOperator } from "./operator.ts";
import { runtimeOf } from "./runtime.ts";
import { stopOnSignals } from "./signals.ts";
import { Progress, printable, say } from "./terminal.ts";
import { Watch } from "./watch.ts";

export const JSON_HELP = "standard output is the summary as JSON and nothing else";

/** Before a run has a folder nothing has moved, so nothing is lost by leaving in the middle of its opening. */
const OPENING_GRACE_MS = 1500;

const asWord = (text: string): string =>
  /^[\w./:@+=-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;

function nearPath(path: string): string {
  const near = relative(".", path) || ".";
  return near.startsWith("..") || near.startsWith("-") ? path : near;
}

function resumeCommand(folder: string, { loaded }: Registry): string {
  const plugins = loaded.flatMap(({ file }) =>
    file === undefined ? [] : ["--plugin", nearPath(file)],
  );
  return ["soda", "resume", nearPath(folder), ...plugins].map(asWord).join(" ");
}

/** Runs with progress on standard error, then prints the summary as JSON or in words. */
export async function inTerminal<Summary extends Pick<RunSummary, "status" | "fault">>(
  registry: Registry,
  run: (options: RunOptions, runtime: Runtime) => Promise<Summary>,
  inWords: (summary: Summary) => string,
  json: unknown,
): Promise<void> {
  const progress = new Progress();
  const watch = new Watch();
  const operator = new TerminalOperator();
  const signal = stopOnSignals();
  let folder: string | undefined;
  let isResumable = true;
  let advice: string | undefined;
  const adviseResume = (): void => {
    if (folder !== undefined && isResumable)
      say((advice = `To finish it, run: ${resumeCommand(folder, registry)}`));
    isResumable = false;
  };
  // A second Ctrl-C leaves from the middle of the run.
  process.once("exit", adviseResume);
  signal.addEventListener("abort", () => {
    setTimeout(() => folder === undefined && process.exit(), OPENING_GRACE_MS).unref();
  });
  const summary = await run(
    {
      signal,
      onEvent(event) {
        // A sweep's own folder comes before those of its runs.
        if (event.type === "folder") folder ??= event.folder;
        if (event.type === "start" && "continuedFrom" in event.run) isResumable = false;
        progress.show(event);
      },
      onDownload: (done, total) => progress.showDownload(done, total),
      confirm: operator.confirm,
      ask: operator.ask,
    },
    runtimeOf(registry, watch.watcher),
  )
    .then((result) => {
      isResumable &&= result.status !== "finished";
      return result;
    })
    .finally(() => {
      operator.close();
      adviseResume();
    });
  if (summary.status === "aborted") process.exitCode ??= 130;
  console.log(json ? JSON.stringify(summary, null, 2) : printable(inWords(summary)));
  if (folder !== undefined) await watch.end(nearPath(folder), registry, advice);
  if (!json) await watch.linger(signal);
  if (summary.fault !== undefined) throw new Fault(summary.fault);
}

export function summaryInWords(registry: Registry, summary: RunSummary): string {
  const task = registry.tasks.get(summary.command);
  const { episodes, outcomes, plannedEpisodes, elapsedS, status } = summary;
  const done = episodes - (outcomes.aborted ?? 0) - (outcomes.fault ?? 0);
  const title = `${done} of ${plannedEpisodes} episodes in ${elapsedS.toFixed(1)} s (${status}). Brackets are 95% intervals.`;
  return task?.answer?.(summary) ?? `${title}\n${figureTable(figuresOf(task, summary))}`;
}

export function runInTerminal(registry: Registry, launch: Launch, json: unknown): Promise<void> {
  return inTerminal(
    registry,
    (options, runtime) => runLaunch(runtime, launch, options),
    (summary) => summaryInWords(registry, summary),
    json,
  );
}
