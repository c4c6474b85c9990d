/** A table with a row for each visit, or for each photo taken on one. */
import { at, inputErrorAt } from "../../core/errors.ts";
import { type Column, hasColumns, readTable } from "../../io/table.ts";
import { quoted } from "../../io/text.ts";
import { type Path, withoutStays } from "./history.ts";
import { idIn } from "./ids.ts";
import { type Time, timeReader } from "./times.ts";

export interface Trips {
  readonly trips: Path[];
  readonly notices: string[];
}

export const POI: Column = { names: ["poiID", "poi"] };
const TRIP: Column = {
  names: ["trajID", "tripID", "trip", "seqID"],
  advice: "; expected a table with trajID, poiID and startTime, or lines of A -> B -> C",
};
const USER: Column = { names: ["userID", "user", "nsid"], optional: true };
const TIME: Column = {
  names: ["startTime", "time", "timestamp", "dateTaken", "takenUnix", "datetime"],
  advice: "; if the rows are in visit order, give --file-order",
};
const DOUBTS = {
  number: "whether a point or a comma starts the decimals; write numbers with no grouping",
  date: "whether day or month comes first; write dates like 2024-01-31",
};

interface Trip {
  readonly line: number;
  readonly user: string;
  readonly scale: string;
  readonly visits: { readonly poi: string; readonly readings: Time["readings"] }[];
}

export const isVisitTable = (text: string): boolean => hasColumns(text, [TRIP, POI]);

/** Visits with equal times keep the file's order. */
const inOrder = ({ visits }: Trip, convention: number): Path =>
  withoutStays(
    visits
      .toSorted((a, b) => at(a.readings, convention) - at(b.readings, convention))
      .map(({ poi }) => poi),
  );

export function readVisits(file: string, text: string, fileOrder: boolean): Trips {
  const trips = new Map<string, Trip>();
  const notices: string[] = [];
  const readTime = timeReader();
  // A file keeps to one convention, so one that misfits any row is out.
  let possible = [0, 1, 2];
  let kind: keyof typeof DOUBTS | undefined;
  let isOpen = false;
  const columns = [TRIP, POI, USER, ...(fileOrder ? [] : [TIME])];
  readTable(file, text, columns, ([written = "", poi = "", user = "", time = "0"], line) => {
    const { scale, readings } = readTime(time);
    const own = scale === "number" ? "number" : "date";
    if (own !== (kind ??= own))
      throw new RangeError(`startTime: ${quoted(time)} is a ${own}, and those above are ${kind}s`);
    possible = possible.filter((i) => !Number.isNaN(readings[i] ?? Number.NaN));
    if (possible.length === 0)
      throw new RangeError(
        `startTime: ${quoted(time)} and the rows above disagree on ${DOUBTS[own]}`,
      );
    isOpen ||= possible.some((i) => readings[i] !== readings[at(possible, 0)]);
    const id = idIn("trajID", written);
    const trip = trips.get(id) ?? { line, user, scale, visits: [] };
    if (trip.scale !== scale)
      throw new RangeError(
        `startTime: trip ${id} changes its time zone; write offsets like +10:00`,
      );
    if (trip.user !== user && notices.length === 0)
      notices.push(
        `${file}:${line}: trip ${id} has rows of several users, which are read as one trip`,
      );
    if (trip.visits.push({ poi: idIn("poiID", poi), readings }) === 1) trips.set(id, trip);
  });
  const ordered = [...trips.values()].map((trip) => {
    const path = inOrder(trip, at(possible, 0));
    if (isOpen && possible.some((i) => inOrder(trip, i).join("\n") !== path.join("\n")))
      throw inputErrorAt(
        { file, line: trip.line },
        `startTime: the order of this trip depends on ${DOUBTS[kind ?? "date"]}`,
      );
    return path;
  });
  return { trips: ordered, notices };
}
