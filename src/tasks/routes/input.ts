import { statSync } from "node:fs";
import { inputErrorAt } from "../../core/errors.ts";
import { type Format, readAs } from "../../io/kinds.ts";
import { type Column, readTable } from "../../io/table.ts";
import { quoted, readText } from "../../io/text.ts";
import { readEpisodes } from "../../records/read-episodes.ts";
import { readStoredRun } from "../../records/run-files.ts";
import { mazeStateOf } from "../maze/rules/world.ts";
import { ARROW } from "./arrow-line.ts";
import { readArrows } from "./arrows.ts";
import { idIn } from "./ids.ts";
import { isVisitTable, POI, readVisits, type Trips } from "./visits.ts";

export interface Poi {
  readonly name: string;
  readonly x: number | null;
  readonly y: number | null;
}

export interface Input extends Trips {
  readonly pois: Map<string, Poi>;
}

const TRIPS_MEGABYTES = 256;
const TRIPS: Format = {
  expected:
    "a CSV table with trajID, poiID and startTime, lines of A -> B -> C, or a maze run's folder",
  kinds: ["a table of visits", "a list of trips"],
};
const PLACES: Format = {
  expected: "a CSV table with poiID, and optionally poiName, poiLon and poiLat",
  kinds: ["a table of places"],
};

function fromFile(file: string, fileOrder: boolean): Input {
  const text = readText(file, TRIPS_MEGABYTES);
  const hasArrows = !isVisitTable(text) && ARROW.test(text);
  const read = hasArrows ? readArrows(file, text) : readVisits(file, text, fileOrder);
  if (read.trips.length === 0) throw inputErrorAt({ file }, "holds no trips");
  return { ...read, pois: new Map() };
}

/** Each episode is a trip over the cells that the arm stood on, named `row,col`. */
async function fromMazeRun(folder: string): Promise<Input> {
  if (readStoredRun(folder).command !== "maze")
    throw inputErrorAt({ file: folder }, "is not a maze run");
  const input: Input = { trips: [], notices: [], pois: new Map() };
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
  if (input.trips.length === 0) throw inputErrorAt({ file: folder }, "holds no trips");
  return input;
}

function readPois(file: string): Map<string, Poi> {
  const pois = new Map<string, Poi>();
  const degrees = (text: string, column: string): number | null => {
    const value = text === "" ? null : Number(text.replace(",", ".").replace("−", "-"));
    if (Number.isNaN(value))
      throw new RangeError(`${column}: expected a number, got ${quoted(text)}`);
    return value;
  };
  const columns: Column[] = [
    { names: [...POI.names, "id"] },
    { names: ["poiName", "name"], optional: true },
    { names: ["poiLon", "lon", "long", "longitude", "lng", "x"], optional: true },
    { names: ["poiLat", "lat", "latitude", "y"], optional: true },
  ];
  readTable(file, readText(file, 32), columns, ([written = "", name, x = "", y = ""]) => {
    const id = idIn("poiID", written);
    if (pois.has(id)) throw new RangeError(`POI ${id} is listed twice`);
    pois.set(id, {
      name: name || id,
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
  const input = statSync(file, { throwIfNoEntry: false })?.isDirectory()
    ? await fromMazeRun(file)
    : readAs(file, TRIPS, () => fromFile(file, fileOrder));
  if (poiFile === undefined) return input;
  const pois = readAs(poiFile, PLACES, () => readPois(poiFile));
  for (const trip of input.trips) {
    const unknown = trip.find((poi) => !pois.has(poi));
    if (unknown !== undefined)
      throw inputErrorAt({ file: poiFile }, `has no POI ${unknown}, which ${file} visits`);
  }
  return { ...input, pois };
}
