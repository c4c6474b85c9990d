import { readFileSync, statSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { inputErrorAt, messageOf } from "../core/errors.ts";

const MEGABYTE = 1024 * 1024;

export const isGzip = (bytes: Uint8Array): boolean => bytes[0] === 0x1f && bytes[1] === 0x8b;

const causeOf = (error: NodeJS.ErrnoException, maxMegabytes: number): string =>
  ({
    ERR_ENCODING_INVALID_ENCODED_DATA: "is not UTF-8 text; save it as UTF-8",
    ERR_BUFFER_TOO_LARGE: `unpacks to more than the limit of ${maxMegabytes} MB`,
    Z_BUF_ERROR: "is a gzip file that is cut short; download it again",
    Z_DATA_ERROR: `is a damaged gzip file (${error.message})`,
  })[error.code ?? ""] ?? messageOf(error);

/** A user's UTF-8 file, gzipped or not, with `\n` line ends and no byte order mark. */
export function readVerbatim(file: string, maxMegabytes = 1): string {
  const maxOutputLength = maxMegabytes * MEGABYTE;
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats) throw inputErrorAt({ file }, "no such file");
  if (!stats.isFile()) throw inputErrorAt({ file }, "is not a file");
  if (stats.size > maxOutputLength) {
    throw inputErrorAt({ file }, `is ${stats.size} bytes; the limit is ${maxMegabytes} MB`);
  }
  let text: string;
  try {
    const bytes = readFileSync(file);
    text = new TextDecoder("utf-8", { fatal: true }).decode(
      isGzip(bytes) ? gunzipSync(bytes, { maxOutputLength }) : bytes,
    );
  } catch (error) {
    throw inputErrorAt({ file }, causeOf(error as Error, maxMegabytes));
  }
  if (text.includes("\0")) throw inputErrorAt({ file }, "is not UTF-8 text; save it as UTF-8");
  return text.replace(/\r\n?/g, "\n");
}

/** The same for data, which may have been pasted with a Markdown fence around it. */
export const readText = (file: string, maxMegabytes = 1): string =>
  readVerbatim(file, maxMegabytes).replace(/^```\w*$/gm, "");

export interface Line {
  readonly text: string;
  /** From 1. */
  readonly line: number;
}

/** The lines that hold anything but spaces and separators, one at a time. */
export function* eachFilledLine(text: string): Generator<Line> {
  for (let [start, line] = [0, 1]; start < text.length; line++) {
    const found = text.indexOf("\n", start);
    const end = found < 0 ? text.length : found;
    const own = text.slice(start, end);
    if (/[^\s,;]/.test(own)) yield { text: own, line };
    start = end + 1;
  }
}

export function filledLines(text: string, most = Infinity): Line[] {
  const lines: Line[] = [];
  for (const line of eachFilledLine(text)) if (lines.push(line) >= most) break;
  return lines;
}

/** The line, from 1, of the character at `offset`. */
export function lineAt(text: string, offset: number): number {
  let line = 1;
  for (let i = text.indexOf("\n"); i >= 0 && i < offset; i = text.indexOf("\n", i + 1)) line++;
  return line;
}

/** A piece of a file, short enough for a message. */
export const quoted = (text: string): string => JSON.stringify(text.slice(0, 40));
