import { constants } from "node:os";
import { say } from "./terminal.ts";

/** Time for a cancel to reach a real arm. It also absorbs the copy of a Ctrl-C that npm passes on. */
const CANCEL_GRACE_MS = 2500;

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** For a command with nothing to stop: it leaves at once, but still clears its partial files away. */
export function leaveOnSignals(): void {
  for (const name of SIGNALS) process.on(name, () => process.exit(128 + constants.signals[name]));
}

/** The first Ctrl-C, SIGTERM or hang-up asks for a clean stop. A later one leaves at once. */
export function stopOnSignals(): AbortSignal {
  const controller = new AbortController();
  let firstAt = Infinity;
  for (const name of SIGNALS) {
    process.on(name, () => {
      process.exitCode = 128 + constants.signals[name];
      if (performance.now() - firstAt > CANCEL_GRACE_MS) process.exit();
      if (controller.signal.aborted) return;
      firstAt = performance.now();
      say("\nStopping. If this takes long, press Ctrl-C again to leave at once.");
      controller.abort();
    });
  }
  return controller.signal;
}
