/**
 * Says what a file is, once a reader has refused it. A guess only ever changes the words of a
 * refusal, so it cannot make a good file unreadable.
 */
import { closeSync, openSync, readSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { extname } from "node:path";
import { constants, gunzipSync } from "node:zlib";
import { InputError, inputErrorAt, messageOf } from "../core/errors.ts";
import { filledLines, isGzip } from "./text.ts";

const HEAD_BYTES = 16_384;
const UNKNOWN = "binary, of no known kind";

const key = (names: string): RegExp => new RegExp(`(?:^|[{,"] ?)(?:${names})"? ?:`, "im");

/** The first kind whose patterns all match is the file's. They see lines with single spaces. */
const TEXT_KINDS = {
  "a Git LFS pointer, not the file itself": [/^version https:\/\/git-lfs/],
  "a web page": [/^<(!doctype html|html|head|body)\b/i],
  "a URDF robot description": [/^</, /<robot\b/],
  "an XML file": [/^<[?!a-z]/i],
  "a PDF document": [/^%PDF-/],
  "an RTF document": [/^\{\\rtf/],
  "a PGM image": [/^P[25]\s/],
  "a Python program": [/^(from [\w.]+ import |import [\w.]+$|def \w+\()/m],
  "a ROS occupancy map (map.yaml)": [key("image"), key("resolution")],
  "a ROS parameter file": [key("ros__parameters")],
  "a run's run.json": [key("format"), key("command"), key("settings")],
  "a JSON Lines file": [/^\{.*\}\n\{"/],
  "a file of SPACE questions": [/^\[/, key("question")],
  "a prompt file": [/^(\{\s?)?"?(system|examples|user)"? ?:/im],
  "a robot file": [key("driver|home[_-]?rad|origin[_-]?m")],
  "a launch file": [key("command|task")],
  "a UR calibration file": [key("kinematics"), key("upper_arm")],
  "a YAML or JSON map": [/\bgrid"? ?:(\s?[|["'AOT.]|\n- )|(^|[{,"] ?)target"? ?:/im],
  "a Moving AI map": [/^height \d+$/im, /^map$/im],
  "a Moving AI scenario": [/\.map[ ,;]\d+[ ,;]\d+/i],
  "a table of puzzles": [/^[\w"]+[,; ]"?(\w+\/){7}\w+ [wb] |\bfen"?[,; ]"?moves\b/im],
  "an EPD book": [/^"?(\w+\/){7}\w+ [wb] /m],
  "a PGN book": [/^(\[\w+ ".*"\]$|1\. ?N?[a-h][1-8]\b)/m],
  "a table of visits": [/\bpoi_?id\b/i, /\b(traj|trip|seq)_?id\b/i],
  "a table of places": [/\bpoi_?id\b/i, /\b(poi_?)?(name|lat)/i],
  "a list of trips": [/^[^#\n]*[^-\n](->|→)/m],
  "a text map": [/^[AOT#. ]{3,}\n/, /[AOT]/],
} as const satisfies Record<string, readonly RegExp[]>;

export type TextKind = keyof typeof TEXT_KINDS;

/** What one flag reads. */
export interface Format {
  /** Follows "expected". */
  readonly expected: string;
  /** A file that fits one of these kinds keeps its reader's own complaint. */
  readonly kinds: readonly TextKind[];
}

/** Signatures that magic-bytes.js lacks, in hexadecimal. */
const SIGNATURES = {
  "28b52ffd": "zst",
  "502a4d18": "zst",
  "50415231": "parquet",
  "47475546": "gguf",
  "894d4341": "mcap",
  "934e554d": "npy",
  "50350a": "pgm",
};
const FAMILIES: readonly (readonly [types: RegExp, words: string])[] = [
  [/^(xlsx?|ods)$/, "a spreadsheet (TYPE), to be saved as CSV first"],
  [/^(zip|tar|7z|rar)$/, "a TYPE archive, to be unpacked first"],
  [/^zst$/, "compressed with zstd, to be unpacked first"],
  [/^(xz|bz2|lz)$/, "compressed with TYPE, to be unpacked first"],
  [/^(png|jpg|gif|bmp|webp|tif|heif|pgm)$/, "an image (TYPE)"],
  [/^(docx?|odt|pdf|pptx?)$/, "a document (TYPE)"],
  [/^(sqlite|parquet|gguf|mcap|npy)$/, "a binary file (TYPE)"],
];

/** Polyglot has no signature: its 16-byte entries are sorted by their first eight bytes. */
function isPolyglot(head: Buffer, file: string): boolean {
  if (head.length % 16 !== 0) return false;
  const keys = Array.from({ length: head.length / 16 }, (_, i) => head.readBigUInt64BE(16 * i));
  const isSorted = keys.every((one, i) => one >= (keys[i - 1] ?? 0n));
  return isSorted && (new Set(keys).size > 8 || /\.bin$/i.test(file));
}

function binaryKind(head: Buffer, file: string): string | undefined {
  const start = head.toString("hex", 0, 4);
  // Loaded only here, since its table takes a while to build and few runs need it.
  const magic: typeof import("magic-bytes.js") = createRequire(import.meta.url)("magic-bytes.js");
  const types = [
    ...Object.entries(SIGNATURES).flatMap(([hex, type]) => (start.startsWith(hex) ? type : [])),
    ...magic.filetypename(head),
  ];
  // Office files share a signature with each other and with zip, so the name decides among them.
  const named = extname(file).slice(1).toLowerCase();
  const inside = /xl\/(workbook|worksheets)/.test(head.toString("latin1")) ? "xlsx" : "zip";
  for (const type of [named, inside, ...types].filter((one) => types.includes(one))) {
    const family = FAMILIES.find(([pattern]) => pattern.test(type));
    if (family) return family[1].replace("TYPE", type);
  }
  if (/^(fffe|feff)/.test(start)) return "UTF-16 text, to be saved as UTF-8 first";
  if (!head.includes(0)) return undefined;
  return isPolyglot(head, file) ? "a Polyglot opening book" : UNKNOWN;
}

function headOf(file: string): Buffer {
  const descriptor = openSync(file, "r");
  try {
    const buffer = Buffer.alloc(HEAD_BYTES);
    const head = buffer.subarray(0, readSync(descriptor, buffer));
    if (!isGzip(head)) return head;
    return gunzipSync(head, { finishFlush: constants.Z_SYNC_FLUSH }).subarray(0, HEAD_BYTES);
  } finally {
    closeSync(descriptor);
  }
}

function foreignKind(file: string, { kinds }: Format): string | undefined {
  let head: Buffer;
  try {
    if (!statSync(file).isFile()) return undefined;
    head = headOf(file);
  } catch {
    return undefined;
  }
  // A character that is cut in two may end the head.
  const text = new TextDecoder().decode(head, { stream: true });
  if (/[\0\ufffd]/.test(text)) return binaryKind(head, file);
  const lines = filledLines(text.replaceAll("\r", "\n"))
    .map((line) => line.text.trim().replace(/\s+/g, " ").slice(0, 400))
    .filter((line) => !/^# *[a-z]{2}/i.test(line));
  const tidy = `${lines.join("\n")}\n`;
  const fits = (kind: TextKind): boolean => TEXT_KINDS[kind].every((one) => one.test(tidy));
  return kinds.some(fits) ? undefined : (Object.keys(TEXT_KINDS) as TextKind[]).find(fits);
}

/** Gives what `read` does. Where it refuses a file of another kind, the refusal names that kind. */
export function readAs<T>(file: string, format: Format, read: () => T): T {
  try {
    return read();
  } catch (error) {
    const isRefusal = error instanceof InputError && error.message.startsWith(`${file}:`);
    const kind = isRefusal ? foreignKind(file, format) : undefined;
    // The reader's own cause, such as a size limit, then says more.
    if (kind === UNKNOWN) throw new InputError(`${messageOf(error)}; expected ${format.expected}`);
    throw kind ? inputErrorAt({ file }, `is ${kind}; expected ${format.expected}`) : error;
  }
}
