import { statSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { at, inputErrorAt } from "../../core/errors.ts";
import { filledLines, readText } from "../../io/text.ts";
import { readEpisodes } from "../../records/read-episodes.ts";
import { readStoredRun } from "../../records/run-files.ts";
import { mazeStateOf } from "../maze/rules/world.ts";
import type { Path } from "./history.ts";
import { type Column, idOf, readTable } from "./table.ts";
import { readTime } from "./times.ts";

export interface Poi {
  readonly name: string;
  readonly x: number | null;
  readonly y: number | null;
}

export interface Input {
  readonly trips: Path[];
  readonly pois: Map<string, Poi>;
}

const TRIPS_MEGABYTES = 256;
const ARROW = /\s*(?:-+>|=>|→)\s*/;
const POI: Column = { names: ["poiID", "poi"] };
const TRIP: Column = { names: ["trajID", "tripID", "trip", "seqID"] };
const TIME: Column = {
  names: ["startTime", "time", "timestamp", "dateTaken"],
  advice: "; if the rows are in visit order, give --file-order",
};

interface Visit {
  readonly poi: string;
  readonly dayFirst: number;
  readonly monthFirst: number;
}

/** Visits with equal times keep the file's order. */
function fromVisits(file: string, text: string, fileOrder: boolean): Path[] {
  const trips = new Map<string, Visit[]>();
  const possible = new Set(["dayFirst", "monthFirst"] as const);
  let isOpen = false;
  const columns = fileOrder ? [TRIP, POI] : [TRIP, POI, TIME];
  readTable(file, text, columns, ([trip = "", poi = "", time = "0"]) => {
    const [dayFirst, monthFirst] = readTime(time);
    if (Number.isNaN(dayFirst)) possible.delete("dayFirst");
    if (Number.isNaN(monthFirst)) possible.delete("monthFirst");
    if (possible.size === 0)
      throw new RangeError("startTime: some dates have the day first and others the month");
    isOpen ||= dayFirst !== monthFirst;
    const visits = trips.get(idOf(trip)) ?? [];
    if (visits.push({ poi: idOf(poi), dayFirst, monthFirst }) === 1) trips.set(idOf(trip), visits);
  });
  const [one = [], other = one] = [...possible]
    .slice(0, isOpen ? 2 : 1)
    .map((by) =>
      [...trips.values()].map((visits) =>
        visits.toSorted((a, b) => a[by] - b[by]).map(({ poi }) => poi),
      ),
    );
  if (isDeepStrictEqual(one, other)) return one;
  throw inputErrorAt(
    { file },
    "startTime: the order of visits depends on whether day or month comes first; write dates like 2024-01-31",
  );
}

/** Above the first arrow, a line that no trip names is a title. */
function fromArrows(file: string, text: string): Path[] {
  const trips = filledLines(text)
    .filter((row) => !row.text.trimStart().startsWith("#"))
    .map(({ text: row, line }) => {
      const trip = row
        .replace(/^\s*(?:[-*•]|\d+[.)])\s+(?!-*>)/, "")
        .split(ARROW)
        .map(idOf);
      if (trip.includes("")) throw inputErrorAt({ file, line }, "an arrow has no POI beside it");
      return trip;
    });
  const known = new Set(trips.filter(({ length }) => length > 1).flat());
  return trips.slice(trips.findIndex((trip) => known.has(at(trip, 0))));
}

/** Each episode is a trip over the cells that the arm stood on, named `row,col`. */
async function fromMazeRun(folder: string): Promise<Input> {
  if (readStoredRun(folder).command !== "maze")
    throw inputErrorAt({ file: folder }, "is not a maze run");
  const input: Input = { trips: [], pois: new Map() };
  for await (const { steps } of readEpisodes(folder)) {
    const cells = steps.flatMap((step, i) => [
      ...(i === 0 ? [mazeStateOf(step.state).arm.join()] : []),
      ...(/^move\((.*)\)$/.exec(step.action ?? "")?.slice(1) ?? []),
    ]);
    for (const cell of cells) {
      const [row = 0, x = 0] = cell.split(",").map(Number);
      input.pois.set(cell, { name: cell, x, y: -row });
    }
    if (cells.length > 0) input.trips.push(cells);
  }
  return input;
}

function readPois(file: string): Map<string, Poi> {
  const pois = new Map<string, Poi>();
  const degrees = (text: string, column: string): number | null => {
    const value = text === "" ? null : Number(text.replace(",", ".").replace("−", "-"));
    if (Number.isNaN(value))
      throw new RangeError(
        `${column}: expected a number, got ${JSON.stringify(text.slice(0, 40))}`,
      );
    return value;
  };
  const columns: Column[] = [
    { names: [...POI.names, "id"] },
    { names: ["poiName", "name"], optional: true },
    { names: ["poiLon", "lon", "long", "longitude", "lng", "x"], optional: true },
    { names: ["poiLat", "lat", "latitude", "y"], optional: true },
  ];
  readTable(file, readText(file, 32), columns, ([id = "", name, x = "", y = ""]) => {
    if (pois.has(idOf(id))) throw new RangeError(`POI ${id} is listed twice`);
    pois.set(idOf(id), {
      name: name || idOf(id),
      x: degrees(x, "poiLon"),
      y: degrees(y, "poiLat"),
    });
  });
  return pois;
}

export async function readInput(
  file: string,
  poiFile: string | undefined,
  fileOrder: boolean,
): Promise<Input> {
  const fromFile = (): Input => {
    const text = readText(file, TRIPS_MEGABYTES);
    const head = text.split("\n", 50);
    const isTable =
      head.some((line) => /poi\W?_?id/i.test(line) && !ARROW.test(line)) ||
      !head.some((line) => ARROW.test(line));
    return {
      trips: isTable ? fromVisits(file, text, fileOrder) : fromArrows(file, text),
      pois: new Map(),
    };
  };
  const input = statSync(file, { throwIfNoEntry: false })?.isDirectory()
    ? await fromMazeRun(file)
    : fromFile();
  if (input.trips.length === 0) throw inputErrorAt({ file }, "holds no trips");
  if (poiFile === undefined) return input;
  const pois = readPois(poiFile);
  for (const trip of input.trips) {
    const unknown = trip.find((poi) => !pois.has(poi));
    if (unknown !== undefined)
      throw inputErrorAt({ file: poiFile }, `has no POI ${unknown}, which ${file} visits`);
  }
  return { ...input, pois };
}
