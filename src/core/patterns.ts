/** The source of a pattern that matches just this text. */
export const literal = (text: string): string => text.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&");

/** A global pattern that matches the first of these texts that fits. */
export const anyText = (texts: readonly string[]): RegExp =>
  new RegExp(texts.map(literal).join("|") || "(?!)", "g");

/**
 * The matches of a global pattern that never matches an empty text. `matchAll` would run a copy of the
 * pattern, which V8 compiles anew after collecting garbage: tens of milliseconds for one of the reader's.
 */
export function matchesIn(text: string, pattern: RegExp): RegExpExecArray[] {
  const matches: RegExpExecArray[] = [];
  pattern.lastIndex = 0;
  for (let match; (match = pattern.exec(text)); ) matches.push(match);
  return matches;
}
