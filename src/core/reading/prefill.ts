/** The start of a reply that the constrained guard hands back to the model. */

import { matchesIn } from "../patterns.ts";
import { LABEL } from "./layout.ts";
import { closingOf, speechOf } from "./thinking.ts";

const DRESS = "[ \\t*_`\"'\\]]{0,8}";
/** A label as it is written, dress and all, since the model is given its own text back. */
const WRITTEN_LABEL = new RegExp(
  `(?:^[ \\t#>*_\`"'[{-]{0,12}(?:(?:step )?\\d[.):] ?)?|(?<=[.;,)!] ))${DRESS}(?:${LABEL})${DRESS}` +
    `(?:\\([^()\\n]{1,40}\\)${DRESS})?(?:[:：–—]|\\r?$)|<(?:answer|act|action)>|\\\\boxed\\{`,
  "gim",
);

/** The reply up to its answer, ending in `Act:`, for a second call to complete. */
export function reasoningOf(reply: string): string {
  const { start, end, unclosed } = speechOf(reply);
  if (unclosed) return `${reply}${closingOf(unclosed)}Act:`;
  const label = matchesIn(reply.slice(start, end), WRITTEN_LABEL).at(-1);
  const kept = reply.slice(0, label && start + label.index).trimEnd();
  return kept === "" ? "Act:" : `${kept}\nAct:`;
}
