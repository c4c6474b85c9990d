import { fingerprint } from "../random.ts";

export type Split = "trial" | "training";

/** A quarter of all problems are kept for trials, by their content and so under every seed. */
export function splitOf(problem: unknown): Split {
  return /^[0-3]/.test(fingerprint(problem)) ? "trial" : "training";
}
