/** Finds JSON objects in a reply, and puts the answer that each one holds into words. */

/** Deeper than this, braces are not read as JSON. It keeps the search linear. */
export const MAX_DEPTH = 32;

export interface FoundObject {
  readonly value: Record<string, unknown>;
  readonly start: number;
  readonly end: number;
}

/** Where the braces that open at `start` close, or 0 if they never do. */
function endOfBraces(text: string, start: number): number {
  let [depth, inString] = [0, false];
  for (let i = start; i < text.length; i++) {
    const char = text[i];
    if (inString) {
      if (char === "\\") i++;
      else if (char === '"') inString = false;
    } else if (char === '"') inString = true;
    else if (char === "\\") return 0;
    else if ((char === "{" || char === "[") && ++depth > MAX_DEPTH) return 0;
    else if ((char === "}" || char === "]") && --depth === 0) return i + 1;
  }
  return 0;
}

/** The objects that have a key and are not themselves inside one. */
export function objectsIn(text: string): FoundObject[] {
  const objects: FoundObject[] = [];
  for (const { index: start } of text.matchAll(/\{\s*"/g)) {
    const end = start < (objects.at(-1)?.end ?? 0) ? 0 : endOfBraces(text, start);
    if (end === 0) continue;
    try {
      objects.push({ value: JSON.parse(text.slice(start, end)), start, end });
    } catch {
      // Braces in prose or in a formula; an object may still stand inside them.
    }
  }
  return objects;
}

const ANSWER = "(?:act|action|answer|move|choice|option|letter|direction|command|uci|san)";
/** The keys that may hold the action. Of these patterns, only the first that an object has counts. */
const HOLDERS = [
  new RegExp(`^(?:act|final${ANSWER})$`),
  new RegExp(`^(?:next|best|my|chosen|selected|correct|uci)?${ANSWER}(?:uci|san)?$`),
  /^(?:actions|moves|name|type|actiontype|kind|verb)$/,
  /^(?:decision|response|result|output|function)$/,
];
/** The keys that say more of it, each with the words for its value. `@` is the action's place. */
const DETAILS: readonly (readonly [key: RegExp, words: string])[] = [
  [/^(?:agent|agentid|piece)$/, "$ @"],
  [/^(?:from|source|origin)(?:square|cell)?$/, "@ from $"],
  [/^(?:to|destination)(?:square|cell)?$/, "@ to $"],
  [/^row$/, "@ row $"],
  [/^(?:col|column)$/, "@ col $"],
  [/^(?:promotion|promoteto)$/, "@ =$"],
];
/** These complete a bare verb. Beside a whole action they describe the state. */
const PLACE =
  /^(?:target|cell|position|coordinates|coords|location|arguments|args|parameters|params)$/;
const VERDICT = /^(?:is)?(?:legal|valid|final|chosen|selected)$/;
const NUMBERED = /^(?:agent)?(\d+)$/;

/** Fields that are no part of an action, such as the reasoning, are left out. */
function wordsFor(value: unknown): string {
  if (value === null) return "";
  if (typeof value !== "object") return `${value as string}`.trim();
  if (Array.isArray(value)) {
    const items = value.map(wordsFor).join(", ");
    return value.length > 1 && value.every(Number.isFinite) ? `(${items})` : items;
  }
  const fields = Object.entries(value).map(([key, held]) => ({
    key: key.toLowerCase().replace(/[ _-]/g, ""),
    words: wordsFor(held),
  }));
  const under = (pattern: RegExp): string =>
    fields
      .filter(({ key, words }) => words !== "" && pattern.test(key))
      .map(({ key, words }) => {
        // In {"move": [0, 1]} and {"2": "N"} the key is part of the action.
        if (key === "move" && /^(?:\(|row )/.test(words)) return `move ${words}`;
        if (key === "name") return words.replaceAll("_", " ");
        return NUMBERED.test(key) ? `${key.replace(NUMBERED, "$1")}:${words}` : words;
      })
      .join(" ");

  let words = [...HOLDERS, NUMBERED].map(under).find(Boolean) ?? "";
  const isWhole = /\d/.test(words);
  for (const [key, form] of DETAILS) {
    const detail = under(key);
    if (detail) words = form.replace(/[@$]/g, (mark) => (mark === "@" ? words : detail));
  }
  if (!isWhole && !/\d/.test(words)) words += ` ${under(PLACE)}`;
  words = words.trim().replace(/^from (?=.+ to )/, "");
  return words && under(VERDICT).includes("false") ? `not ${words}` : words;
}

/** The text with `<answer>` and its words in place of each object. */
export function withoutJson(text: string): string {
  let [plain, end] = ["", 0];
  for (const object of objectsIn(text)) {
    const words = wordsFor(object.value).replace(/\s+/g, " ");
    plain += text.slice(end, object.start) + (words && `<answer>${words}</answer>`);
    end = object.end;
  }
  return plain + text.slice(end);
}
