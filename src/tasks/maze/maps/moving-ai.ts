/** The Moving AI benchmark formats (Sturtevant, 2012). There, x is the column and y the row. */
import { inputErrorAt } from "../../../core/errors.ts";
import { filledLines, readText } from "../../../io/text.ts";
import { type Cell, Grid } from "../rules/grid.ts";
import { checkSize, type LoadedMap, solvableMaze } from "./checks.ts";

/** Swamp can be entered from open ground; water and trees cannot. */
const FREE = ".GS";
const BLOCKED = "@OTW";
const SCENARIO_MEGABYTES = 16;

export function readMovingAiGrid(file: string): Grid {
  const lines = filledLines(readText(file, 4));
  const start = lines.findIndex(({ text }) => /^\s*map[\s,;]*$/i.test(text));
  if (start < 0) throw inputErrorAt({ file }, 'no "map" line; expected a Moving AI map');
  const header = (key: string): { value: number; line: number } => {
    for (const { text, line } of lines.slice(0, start)) {
      const digits = new RegExp(`^\\s*${key}[\\s,;:]+(\\d+)[\\s,;]*$`, "i").exec(text)?.[1];
      if (digits !== undefined) return { value: Number(digits), line };
    }
    throw inputErrorAt({ file, line: lines[start]?.line }, `no "${key} N" line before "map"`);
  };
  const [height, width] = [header("height"), header("width")];
  checkSize(height.value, width.value, { file, line: height.line });
  const rows = lines.slice(start + 1);
  if (rows.length !== height.value) {
    throw inputErrorAt(
      { file, line: height.line },
      `the height is ${height.value}, but the map has ${rows.length} rows`,
    );
  }
  const obstacles = rows.flatMap(({ text, line }, row) => {
    const marks = [...text.matchAll(/[^\s,;]/gu)];
    if (marks.length !== width.value) {
      throw inputErrorAt(
        { file, line },
        `ragged map: this row has ${marks.length} cells and the width is ${width.value}`,
      );
    }
    return marks.flatMap(({ 0: mark, index }, col): Cell[] => {
      if (FREE.includes(mark.toUpperCase())) return [];
      if (BLOCKED.includes(mark.toUpperCase())) return [[row, col]];
      throw inputErrorAt(
        { file, line, column: index + 1 },
        `unknown terrain ${JSON.stringify(mark)}; expected one of ${FREE + BLOCKED}`,
      );
    });
  });
  return new Grid(height.value, width.value, obstacles);
}

export interface ScenarioRow {
  readonly line: number;
  /** The map file, as the row spells it. */
  readonly map: string;
  readonly size: readonly [rows: number, cols: number];
  readonly start: Cell;
  readonly goal: Cell;
}

const GAP = "[\\s,;]+";
const ROW = new RegExp(
  `^\\s*\\d+${GAP}([^\\s,;].{0,500}?)(?<![\\s,;])${`${GAP}(-?\\d+)`.repeat(6)}${GAP}\\d+(?:[.,]\\d+)?[\\s,;]*$`,
);

export function readScenarioRows(file: string): ScenarioRow[] {
  // Scenarios that were joined end to end repeat their `version 1`.
  const lines = filledLines(readText(file, SCENARIO_MEGABYTES).replaceAll('"', "")).filter(
    ({ text }) => !/^\s*version\b/i.test(text),
  );
  // A title may stand above the first row, as long as it cannot be a mistyped one.
  const first = lines.findIndex(({ text }) =>
    /^\s*\d+[\s,;].*(\.map|([\s,;]{1,9}\d{1,9}){3})/i.test(text),
  );
  if (first < 0) throw inputErrorAt({ file }, "holds no scenario rows");
  return lines.slice(first).map(({ text, line }) => {
    const [, map, ...numbers] = (text.length < 1000 && ROW.exec(text)) || [];
    if (map === undefined) {
      throw inputErrorAt(
        { file, line },
        "expected bucket, map, width, height, start x, start y, goal x, goal y and length",
      );
    }
    const pair = (x: number): Cell => [Number(numbers[x + 1]), Number(numbers[x])];
    return { line, map, size: pair(0), start: pair(2), goal: pair(4) };
  });
}

/** The arm starts on the object at the row's start, and the row's goal is the target. */
export function scenarioMaze(
  file: string,
  { line, map, size, start, goal }: ScenarioRow,
  grid: Grid,
): LoadedMap {
  if (size[0] !== grid.rows || size[1] !== grid.cols) {
    throw inputErrorAt(
      { file, line },
      `the row is for a map ${size[1]} wide and ${size[0]} high, but ${map} is ${grid.cols} by ${grid.rows}`,
    );
  }
  const cells = { arm: start, object: start, target: goal };
  return { start: solvableMaze(grid, cells, () => ({ file, line })), file, line };
}
