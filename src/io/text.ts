import { readFileSync, statSync } from "node:fs";
import { inputErrorAt, messageOf } from "../core/errors.ts";

const MEGABYTE = 1024 * 1024;

/** A user's UTF-8 file with `\n` line ends, less its byte order mark and any Markdown fence. */
export function readText(file: string, maxMegabytes = 1): string {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats) throw inputErrorAt({ file }, "no such file");
  if (!stats.isFile()) throw inputErrorAt({ file }, "is not a file");
  if (stats.size > maxMegabytes * MEGABYTE) {
    throw inputErrorAt({ file }, `is ${stats.size} bytes; the limit is ${maxMegabytes} MB`);
  }
  try {
    return new TextDecoder("utf-8", { fatal: true })
      .decode(readFileSync(file))
      .replace(/\r\n?/g, "\n")
      .replace(/^```\w*$/gm, "");
  } catch (error) {
    const cause =
      error instanceof TypeError ? "is not UTF-8 text; save it as UTF-8" : messageOf(error);
    throw inputErrorAt({ file }, cause);
  }
}

export interface Line {
  readonly text: string;
  /** From 1. */
  readonly line: number;
}

/** The lines that hold anything but spaces and separators. */
export function filledLines(text: string): Line[] {
  const lines = text.split("\n").map((line, i) => ({ text: line, line: i + 1 }));
  return lines.filter((line) => /[^\s,;]/.test(line.text));
}
