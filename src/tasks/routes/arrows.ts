/** A trip on each line. What a line alone leaves open, the places on the other lines settle. */
import { at, inputErrorAt } from "../../core/errors.ts";
import { eachFilledLine, quoted } from "../../io/text.ts";
import { readArrowLine } from "./arrow-line.ts";
import { type Path, withoutStays } from "./history.ts";
import type { Trips } from "./visits.ts";

interface Row {
  readonly line: number;
  readonly trip: string[];
  /** Whether the first and the last place are in quotes. */
  readonly isQuoted: readonly [boolean, boolean];
}

/** `Monday: gate`. Each of these patterns captures the place without its label. */
const LABEL = /^[^:]*(?:\p{L}\d*:|: )\s*(\S.*)$/u;
/** A first and a last place whose rest may be a label, or a part of its name. */
const DOUBTFUL = [
  /^(?:.*, ?|.* [-–] |[[(].*[\])] )(\S.*)$/,
  /^(.+?)(?:,.+| [-–] .+| ?[[(].*[\])]| [x×] ?\d+|: .+|#\D.*|\.)$/,
] as const;

/** The names that cannot hold a label at this end, since they stand somewhere else in a trip. */
function certainAt(rows: readonly Row[], end: 0 | 1): Set<string> {
  const names = new Set<string>();
  for (const { trip } of rows)
    for (let i = 1 - end; i < trip.length - end; i++) names.add(at(trip, i));
  return names;
}

/** Takes sure labels off first places, and refuses an end that reads as well with a label as without. */
function settleEnds(
  file: string,
  rows: readonly Row[],
  ignore: (row: Row, text: string) => void,
): void {
  for (const end of [0, 1] as const) {
    const certain = certainAt(rows, end);
    const indexIn = ({ trip }: Row): number => end * (trip.length - 1);
    const open = rows.filter(
      (row) =>
        row.trip.length > 1 && !row.isQuoted[end] && !certain.has(at(row.trip, indexIn(row))),
    );
    for (const row of end === 0 ? open : []) {
      const [first = "", place] = LABEL.exec(at(row.trip, 0)) ?? [];
      if (place === undefined) continue;
      ignore(row, first.slice(0, -place.length).trim());
      row.trip[0] = place;
    }
    const places = new Set([...certain, ...rows.map((row) => at(row.trip, indexIn(row)))]);
    const firstWith = new Map<string, string>();
    for (const row of open) {
      const name = at(row.trip, indexIn(row));
      const [, place] = DOUBTFUL[end].exec(name) ?? [];
      if (place === undefined || certain.has(name)) continue;
      // In `Nice, France -> Rome, Italy` the commas are the names' own.
      if (name.includes(",") && row.trip.every((one) => one.includes(","))) continue;
      if (!firstWith.has(place)) firstWith.set(place, name);
      if (places.has(place) || firstWith.get(place) !== name)
        throw inputErrorAt(
          { file, line: row.line },
          `${quoted(name)} may be a place, or ${quoted(place)} with a label; put the place in quotes`,
        );
    }
  }
}

/** A line with no arrow is one visit, perhaps with a label. Above the first trip it is a title. */
function withLoneVisits(file: string, rows: readonly Row[]): Path[] {
  const known = new Set(rows.flatMap(({ trip }) => (trip.length > 1 ? trip : [])));
  const first = rows.findIndex(({ trip }) => known.has(at(trip, 0)));
  return rows.flatMap(({ trip, line }, i): Path[] => {
    const text = at(trip, 0);
    if (known.has(text)) return [trip];
    const parts = text.split(/[\s,;|>–—-]+/);
    if (parts.length > 1 && parts.every((part) => known.has(part)))
      throw inputErrorAt({ file, line }, "this trip has no arrows; write it like A -> B -> C");
    const place = text.split(/[\t,;|:]/).find((cell) => known.has(cell.trim()));
    return first < 0 || i < first ? [] : [[place?.trim() ?? text]];
  });
}

export function readArrows(file: string, text: string): Trips {
  const rows: Row[] = [];
  const notices: string[] = [];
  const ignore = ({ line }: Row, extra: string): void => {
    notices[0] ??= `${file}:${line}: text beside a trip, such as ${quoted(extra)}, is ignored; each line counts as one trip`;
  };
  for (const { text: written, line } of eachFilledLine(text)) {
    try {
      const {
        names,
        extras: [extra],
      } = readArrowLine(written);
      const [first, last] = [names[0], names.at(-1)];
      if (!first || !last) continue;
      const row = {
        line,
        trip: names.map(({ id }) => id),
        isQuoted: [first.isQuoted, last.isQuoted] as const,
      };
      rows.push(row);
      if (extra !== undefined) ignore(row, extra);
    } catch (error) {
      throw error instanceof RangeError ? inputErrorAt({ file, line }, error.message) : error;
    }
  }
  settleEnds(file, rows, ignore);
  return { trips: withLoneVisits(file, rows).map(withoutStays), notices };
}
