import { constants } from "node:os";
import { say } from "./terminal.ts";

/** The first Ctrl-C or SIGTERM asks for a clean stop. A later one leaves at once. */
export function stopOnSignals(): AbortSignal {
  const controller = new AbortController();
  let firstAt = Infinity;
  for (const name of ["SIGINT", "SIGTERM"] as const) {
    process.on(name, () => {
      process.exitCode = 128 + constants.signals[name];
      // npm passes on a Ctrl-C that the terminal also delivered, so one press can arrive twice.
      if (performance.now() - firstAt > 500) process.exit();
      if (controller.signal.aborted) return;
      firstAt = performance.now();
      say("\nStopping. Press Ctrl-C again to leave at once.");
      controller.abort();
    });
  }
  return controller.signal;
}
