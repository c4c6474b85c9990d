import { statSync } from "node:fs";
import { at, inputErrorAt } from "../../errors.ts";
import { filledLines, readText } from "../../files/text.ts";
import { readEpisodes } from "../../runs/read-episodes.ts";
import { readStoredRun } from "../../runs/stored-run.ts";
import { mazeStateOf } from "../../tasks/maze/stored.ts";
import type { Path } from "./history.ts";
import { type Column, idOf, readTable } from "./table.ts";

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
const DATE =
  /^(\d{4})[-/.](\d\d)[-/.](\d\d)(?:[T ](\d\d?:\d\d(?::\d\d(?:\.\d+)?)?))? ?(Z|UTC|[+-]\d\d:?\d\d)?$/i;

/** Seconds. A date with no zone is taken as UTC, so that no clock change reorders a trip. */
function timeOf(text: string): number {
  if (/^-?\d+(\.\d+)?$/.test(text)) return Number(text);
  if (/^-?\d{1,3}([.,'\s]\d{3}){2,}$/.test(text)) return Number(text.replace(/[.,'\s]/g, ""));
  if (/^-?\d+,(\d\d?|\d{4,})$/.test(text)) return Number(text.replace(",", "."));
  const [, year, month, day, clock = "00:00", zone = "Z"] = DATE.exec(text) ?? [];
  const ms = Date.parse(
    `${year}-${month}-${day}T${clock.replace(/^\d:/, "0$&")}${zone.replace(/^(utc|z)$/i, "Z")}`,
  );
  if (year && !Number.isNaN(ms)) return ms / 1000;
  throw new RangeError(
    `startTime: expected a number in full or a date like 2024-01-31 14:05, got ${JSON.stringify(text.slice(0, 40))}`,
  );
}

/** Visits with equal times keep the file's order. */
function fromVisits(file: string, text: string, fileOrder: boolean): Path[] {
  const trips = new Map<string, { poi: string; time: number }[]>();
  readTable(
    file,
    text,
    fileOrder ? [TRIP, POI] : [TRIP, POI, TIME],
    ([trip = "", poi = "", time = "0"]) => {
      const visits = trips.get(idOf(trip)) ?? [];
      if (visits.push({ poi: idOf(poi), time: timeOf(time) }) === 1) trips.set(idOf(trip), visits);
    },
  );
  return [...trips.values()].map((visits) =>
    visits.sort((a, b) => a.time - b.time).map(({ poi }) => poi),
  );
}

/** A line with no arrow is a trip of one POI only if another trip names it; else it is a title. */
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
  return trips.filter((trip) => known.has(at(trip, 0)));
}

/** Each episode is a trip over the cells that the arm stood on, named `row,col`. */
async function fromMazeRun(folder: string): Promise<Input> {
  if (readStoredRun(folder).command !== "maze")
    throw inputErrorAt({ file: folder }, "is not a maze run");
  const input: Input = { trips: [], pois: new Map() };
  for await (const { steps } of readEpisodes(folder)) {
    const cells = steps.flatMap((step, i) => [
      ...(i === 0 ? [mazeStateOf(step).arm.join()] : []),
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
