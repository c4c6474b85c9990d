import { homedir } from "node:os";
import { join } from "node:path";

/** A place in the user's cache, for what SODA can download or build again. */
export function cachePath(...names: string[]): string {
  return join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "soda", ...names);
}
