import { z } from "zod";
import { inputErrorAt } from "../../../core/errors.ts";
import { type Document, readDocument } from "../../../io/document.ts";
import { knownKeys, parseFields, whole } from "../../../io/fields.ts";
import { Grid } from "../rules/grid.ts";
import { checkOnGrid, checkSize, type LoadedMap, PIECES } from "./checks.ts";
import { type Drawing, mazeFrom, readDrawing } from "./text-map.ts";

const index = whole(-1e6, 1e6);
const side = whole(1, 1e6);
const cell = z.preprocess(
  // `(1,2)` is how prompts and logs spell a cell; YAML reads it as text.
  (value) =>
    typeof value === "string"
      ? value
          .trim()
          .replace(/^\(|\)$/g, "")
          .split(",")
      : value,
  z.tuple([index, index], { error: "expected [row, col]" }),
);

const mapSchema = z.strictObject({
  name: z.unknown().optional(),
  description: z.unknown().optional(),
  grid: z
    .union([z.string(), z.array(z.string())], { error: "expected quoted rows of a text map" })
    .optional(),
  rows: side.optional(),
  cols: side.optional(),
  size: side.optional(),
  obstacles: z.array(cell, { error: "expected a list of [row, col]" }).nullish(),
  arm: cell.optional(),
  object: cell.optional(),
  target: cell.optional(),
});

type Fields = z.output<typeof mapSchema>;

function drawingOf(fields: Fields, { placeOf, runsIntoComment }: Document): Drawing {
  const { grid, size, rows = size, cols = size } = fields;
  if (grid === undefined) {
    if (rows === undefined || cols === undefined) {
      throw inputErrorAt(placeOf([]), "give the map's rows and cols, its size, or a drawn grid");
    }
    checkSize(rows, cols, placeOf([size === undefined ? "rows" : "size"]));
    return { grid: new Grid(rows, cols, []), pieces: {} };
  }
  const place = placeOf(["grid"]);
  const rowPaths = typeof grid === "string" ? [["grid"]] : grid.map((_, row) => ["grid", row]);
  const cut = rowPaths.find(runsIntoComment);
  if (cut)
    throw inputErrorAt(
      placeOf(cut),
      "this row runs into a YAML comment; quote each row, or write `grid: |`",
    );
  const drawn =
    typeof grid === "string"
      ? grid.split("\n").map((text, i) => ({
          text,
          placeAt: () => ({ file: place.file, line: (place.line ?? 0) + i + 1 }),
        }))
      : grid.map((text, row) => ({ text, placeAt: () => placeOf(["grid", row]) }));
  const drawing = readDrawing(drawn, place);
  if (
    (rows ?? drawing.grid.rows) !== drawing.grid.rows ||
    (cols ?? drawing.grid.cols) !== drawing.grid.cols
  ) {
    throw inputErrorAt(
      place,
      `the drawn grid is ${drawing.grid.rows}x${drawing.grid.cols}, which is not the size given`,
    );
  }
  return drawing;
}

/** YAML or JSON: coordinates, a drawn grid, or a drawn grid with pieces placed by coordinates. */
export function readStructuredMap(file: string): LoadedMap {
  return structuredMap(
    readDocument(file, (path) => knownKeys(mapSchema, path)),
    file,
  );
}

/** A map that a program gave as a value. `name` stands for its file. */
export function valueMap(map: string | object, name: string): LoadedMap {
  const placeOf: Document["placeOf"] = (path) => ({ file: [name, ...path].join(".") });
  const data = typeof map === "string" ? { grid: map } : map;
  return structuredMap({ data, placeOf, runsIntoComment: () => false }, name);
}

function structuredMap(document: Document, file: string): LoadedMap {
  const fields = parseFields(mapSchema, document.data, document);
  const { grid, pieces } = drawingOf(fields, document);
  const obstacles = fields.obstacles ?? [];
  for (const [i, obstacle] of obstacles.entries()) {
    if (!grid.contains(obstacle))
      checkOnGrid(grid, "obstacle", obstacle, document.placeOf(["obstacles", i]));
  }
  for (const piece of PIECES) {
    const given = fields[piece];
    if (!given) continue;
    const place = document.placeOf([piece]);
    if (pieces[piece]) throw inputErrorAt(place, `the ${piece} is also drawn in the grid`);
    pieces[piece] = { cell: given, place };
  }
  return mazeFrom(
    { grid: new Grid(grid.rows, grid.cols, [...grid.obstacles, ...obstacles]), pieces },
    { file },
  );
}
