import { literal } from "../patterns.ts";
import type { Word } from "./example.ts";

const NUMBER = " ?\\(?-?\\d+(?:\\.\\d+)?";

function patternOf(text: string): string {
  if (/\d$/.test(text)) return `${literal(text)}(?!\\.?\\d)`;
  return /[a-z]$/i.test(text) ? `${literal(text)}(?![a-zA-Z])` : literal(text);
}

/** `values`, then every phrase that stands between values and numbers in `texts`. Each once. */
export function vocabularyOf(values: readonly Word[], texts: Iterable<string>): Word[] {
  const words = new Map(values.map((word) => [word.text, word]));
  const longestFirst = [...words.keys()].sort((a, b) => b.length - a.length);
  const value = new RegExp([...longestFirst.map(patternOf), NUMBER].join("|"));
  for (const whole of texts)
    for (const text of whole.split(value)) if (text.length > 1) words.set(text, { text });
  return [...words.values()];
}

/** Both ends are included. */
export function wholeNumbers(min: number, max: number): number[] {
  return Array.from({ length: max - min + 1 }, (_, i) => min + i);
}
