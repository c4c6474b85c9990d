/** Deeper than this, braces are not read as JSON. It keeps the search linear. */
export const MAX_DEPTH = 32;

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

/** The last JSON object in a text that is not itself inside one. */
export function lastObjectIn(text: string): Record<string, unknown> | undefined {
  let last: Record<string, unknown> | undefined;
  for (let start = text.indexOf("{"); start >= 0; start = text.indexOf("{", start + 1)) {
    const end = endOfBraces(text, start);
    if (end === 0) continue;
    try {
      last = JSON.parse(text.slice(start, end));
      start = end - 1;
    } catch {
      // Braces in prose or in a formula; an object may still stand inside them.
    }
  }
  return last;
}
