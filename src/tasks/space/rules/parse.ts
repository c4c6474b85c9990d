/**
 * Reads an answer as `parse_answer_from_response` does in SPACE's `space/agents/qa_agent.py`,
 * faults included, so that scores compare with published ones. Two things differ, both only for
 * keys that its reader could never match: one that holds a brace, and one that is no whole number.
 */
import { objectsIn } from "../../../core/reading/json.ts";

const WHOLE_NUMBER = /^\s*[+-]?\d+(?:_\d+)*\s*$/;

/** Braces are paired from the left, each opening one with the next closing one. */
function lastPairIn(text: string): unknown {
  let last = "";
  for (let start, end = 0; (start = text.indexOf("{", end)) >= 0; last = text.slice(start, end)) {
    end = text.indexOf("}", start) + 1;
    if (end === 0) break;
  }
  try {
    return JSON.parse(last);
  } catch {
    return undefined;
  }
}

/** Python's `int`, which leaves alone what it cannot convert. */
function asWholeNumber(value: unknown): unknown {
  if (typeof value === "string" && WHOLE_NUMBER.test(value))
    return Number(value.replaceAll("_", ""));
  return typeof value === "number" || typeof value === "boolean"
    ? Math.trunc(Number(value))
    : value;
}

/** Undefined where the reply has no answer. Only the form of `key` is looked at. */
export function answerIn(reply: string, key: unknown): unknown {
  const object = JSON.stringify(key).includes("}")
    ? objectsIn(reply).at(-1)?.value
    : lastPairIn(reply);
  const fields = Object.entries(object ?? {});
  const [, answer] = fields.find(([name]) => name === "answer" || fields.length === 1) ?? [];
  return (Number.isInteger(key) ? asWholeNumber(answer) : answer) ?? undefined;
}
