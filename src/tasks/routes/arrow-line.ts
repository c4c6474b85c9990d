/** One line of `A -> B -> C`, cut into its places, less its comment, quotes and a spreadsheet's cells. */
import { quoted } from "../../io/text.ts";
import { idOf } from "./ids.ts";

/** Word processors turn `->` into a dash and an angle, or into an arrow of their own. */
export const ARROW = /(?<![-=–—])[-=–—]+>|[→⟶➔➜➝⇒\uf0e0]/;
const LONGEST_NAME = 1000;
const BULLET = /^(?:[-*•]|\d+[.)]) (?![-=–—]+>|→)/;
/** `Pier #3` is a name. */
const COMMENT = /"[^"]*"|(?:^#|(?<=[\s,;])(?:#(?!\d)|\/\/)).*/g;
/** What sets a spreadsheet's cells apart. The comma of `3,4` or `Paris, France` does not. */
const CELL = /[\t;|]|,(?! )(?:(?<!\d,)|(?!-?\d))/;

const QUOTED = {
  before: /^(?<label>.*[\s,;|:])?"(?<name>[^"]*)"$/,
  after: /^"(?<name>[^"]*)"(?<label>.*)$/,
  neither: /^"(?<name>[^"]*)"$/,
};

export interface Name {
  readonly id: string;
  /** Quotes settle that all of it is the name. */
  readonly isQuoted: boolean;
}

export interface ArrowLine {
  readonly names: Name[];
  /** Cells or other text beside the trip. */
  readonly extras: string[];
}

const trimmed = (text: string): string => text.replace(/^[\s,;|]+|(?<![\s,;|])[\s,;|]+$/g, "");
const isOdd = (text: string): boolean => text.split('"').length % 2 === 0;

/** A spreadsheet or a program may have put one pair of quotes around the whole trip. */
function unwrapped(line: string): [trip: string, ...extras: string[]] {
  const [head = line] = line.split(ARROW, 1);
  if (/^'[^']*'$/.test(line)) return [line.slice(1, -1)];
  if (head === line || !isOdd(head)) return [line];
  const [, before = "", trip, after = ""] =
    /^((?:[^"]|"[^"]*"(?!"))*)"((?:[^"]|"")*)"(?!")(.*)$/.exec(line) ?? [];
  if (trip === undefined) throw new RangeError("a quote is not closed");
  return [trip.replaceAll('""', '"'), before, after];
}

/** `side` is where a label may stand: before the first place, or after the last. */
function nameIn(piece: string, side: keyof typeof QUOTED, extras: string[]): Name {
  const text = trimmed(piece);
  if (text.length > LONGEST_NAME)
    throw new RangeError(`a place's name is longer than ${LONGEST_NAME} characters`);
  const found = QUOTED[side].exec(text)?.groups;
  if (found) {
    extras.push(found.label ?? "");
    return { id: idOf(found.name ?? ""), isQuoted: true };
  }
  const cells = text.split(CELL);
  const [cell = ""] = cells.splice(side === "before" ? -1 : 0, 1);
  if (cells.length > 0 && side === "neither")
    throw new RangeError(
      `${quoted(text)} may be two places; give each trip a line, or quote the name`,
    );
  extras.push(...cells);
  const name = cell.trim();
  if (/^"|"$/.test(name) && isOdd(name)) throw new RangeError("a quote is not closed");
  const bare = name.replace(/^'(.*)'$/, "$1");
  return { id: idOf(bare), isQuoted: bare !== name };
}

/** No names where the line is a comment. */
export function readArrowLine(written: string): ArrowLine {
  const line = trimmed(written)
    .replace(/[“”„]/g, '"')
    .replace(/[‘’](?!\p{L})|(?<!\p{L})[‘’]/gu, "'");
  if (/^"?(#|\/\/)/.test(line)) return { names: [], extras: [] };
  const uncommented = (text: string): string =>
    trimmed(text.replace(COMMENT, (found) => (found.startsWith('"') ? found : "")));
  const [trip, ...extras] = unwrapped(uncommented(line));
  const pieces = uncommented(trip).replace(BULLET, "").split(ARROW);
  if (/<[-=–—!]|←/.test(trip))
    throw new RangeError("an arrow points back; write each trip from its start to its end");
  if (pieces.length === 1) {
    const id = idOf(pieces.join("").replace(/^"(.*)"$/, "$1"));
    return { names: [{ id, isQuoted: false }], extras: [] };
  }
  const names = pieces.map((piece, i) =>
    nameIn(piece, i === 0 ? "before" : i === pieces.length - 1 ? "after" : "neither", extras),
  );
  if (names.some(({ id }) => id === "")) throw new RangeError("an arrow has no POI beside it");
  return { names, extras: extras.map(trimmed).filter(Boolean) };
}
