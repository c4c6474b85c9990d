/** A CSV file read by column name, as spreadsheets, databases and people save it. */
import { CsvError, parse } from "csv-parse/sync";
import { inputErrorAt } from "../core/errors.ts";
import { filledLines, type Line } from "./text.ts";

export interface Column {
  /** The first is the usual one. Case, spaces, punctuation and a unit in brackets do not count. */
  readonly names: readonly [string, ...string[]];
  readonly optional?: boolean;
  readonly advice?: string;
}

export interface TableOptions {
  /** The most rows to read. */
  readonly limit?: number | undefined;
  /** With no header, the columns are the table's first, in their order. */
  readonly mayLackHeader?: boolean;
}

interface Layout {
  /** Of the header; the rows start below it. */
  readonly line: number;
  readonly delimiter: string;
  readonly names: readonly string[];
  /** Of each wanted column, or -1. */
  readonly places: readonly number[];
}

const HEADER_LINES = 50;
const HEADER_CHARACTERS = 100_000;
const DELIMITERS = [",", ";", "\t", "|"];
const LENIENT = { relax_column_count: true, relax_quotes: true, record_delimiter: "\n" };
/** How SQL, R, pandas and Excel write a missing value. */
const MISSING = new Set(["", "NULL", "null", "\\N", "NA", "NaN", "nan", "#N/A"]);
/** A blank row, the rule under a Markdown or psql header, or psql's count of rows. */
const FILLER = /^(?:[\s|+:-]*|\(\d+ rows?\))$/;

const fold = (name: string): string =>
  name
    .normalize("NFKC")
    .toLowerCase()
    .replace(/(?<=\S ?)[([][^()[\]]*[)\]]|[^a-z\d]/g, "");

function cellsOf(text: string, delimiter: string): string[] {
  try {
    return parse(text.slice(0, HEADER_CHARACTERS), { ...LENIENT, delimiter })[0] ?? [];
  } catch {
    // A title may have a quote that never closes.
    return [];
  }
}

const foundIn = ({ places }: Layout): number => places.filter((place) => place >= 0).length;

/** Of the first lines and the four separators, the pair that names the most columns. */
function layoutOf(lines: readonly Line[], columns: readonly Column[]): Layout {
  const layouts = lines.flatMap(({ text, line }) =>
    DELIMITERS.map((delimiter): Layout => {
      const names = cellsOf(text, delimiter).map(fold);
      const placeOf = (column: Column): number =>
        column.names.map((name) => names.indexOf(fold(name))).find((place) => place >= 0) ?? -1;
      return { line, delimiter, names, places: columns.map(placeOf) };
    }),
  );
  const none = { line: 1, delimiter: ",", names: [], places: columns.map(() => -1) };
  return layouts.reduce((a, b) => (foundIn(b) > foundIn(a) ? b : a), none);
}

function headless([first]: readonly Line[], columns: readonly Column[]): Layout {
  const width = (delimiter: string): number => cellsOf(first?.text ?? "", delimiter).length;
  const delimiter = DELIMITERS.reduce((a, b) => (width(b) > width(a) ? b : a));
  return { line: 0, delimiter, names: [], places: columns.map((_, i) => i) };
}

export const hasColumns = (text: string, columns: readonly Column[]): boolean =>
  foundIn(layoutOf(filledLines(text, HEADER_LINES), columns)) === columns.length;

function checkedLayout(
  file: string,
  text: string,
  columns: readonly Column[],
  mayLackHeader: boolean,
): Layout {
  const lines = filledLines(text, HEADER_LINES);
  const layout = layoutOf(lines, columns);
  if (mayLackHeader && foundIn(layout) === 0) return headless(lines, columns);
  const { line, names, places } = layout;
  for (const [i, { names: own, optional, advice = "" }] of columns.entries()) {
    const place = places[i] ?? -1;
    if (place < 0 && !optional) throw inputErrorAt({ file, line }, `no ${own[0]} column${advice}`);
    if (place >= 0 && names.lastIndexOf(names[place] ?? "") > place)
      throw inputErrorAt({ file, line }, `two columns are named ${own[0]}`);
  }
  return layout;
}

/** Calls `onRow` with the wanted columns' values. A RangeError from it is given the row's line. */
export function readTable(
  file: string,
  text: string,
  columns: readonly Column[],
  onRow: (values: string[], line: number) => void,
  { limit = Infinity, mayLackHeader = false }: TableOptions = {},
): void {
  const {
    line: above,
    delimiter,
    names,
    places,
  } = checkedLayout(file, text, columns, mayLackHeader);
  const named = places.filter((place) => place >= 0);
  // Files that were joined end to end repeat their header.
  const isHeader = (record: string[]): boolean =>
    named.every(
      (place) => /^\D/.test(record[place] ?? "") && fold(record[place] ?? "") === names[place],
    );
  const enough = new Error("the limit of rows is reached");
  let [start, line, rows] = [0, above + 1, 0];
  for (let i = 0; i < above; i++) start = text.indexOf("\n", start) + 1 || text.length;

  const take = (record: string[]): void => {
    if (record.every((cell) => FILLER.test(cell)) || isHeader(record)) return;
    if (
      names.length > 0 &&
      record.length > names.length &&
      record.slice(names.length).some((cell) => cell.trim())
    )
      throw new RangeError("has more values than the header; quote any that holds the separator");
    const values = columns.map(({ names: [name], optional }, i) => {
      const value = record[places[i] ?? -1]?.trim() ?? "";
      if (!optional && value.includes("\n"))
        throw new RangeError(`${name} runs over several lines; look for a stray quote`);
      if (!optional && MISSING.has(value)) throw new RangeError(`${name} is ${value || "empty"}`);
      return MISSING.has(value) ? "" : value;
    });
    onRow(values, line);
    if (++rows >= limit) throw enough;
  };
  try {
    parse(text.slice(start), {
      ...LENIENT,
      delimiter,
      // It lets spaces stand around quotes, and slows every character down.
      trim: text.includes('"'),
      on_record(record: string[], { lines }) {
        take(record);
        line = above + lines + 1;
        return null;
      },
    });
  } catch (error) {
    if (error === enough) return;
    if (error instanceof CsvError)
      throw inputErrorAt({ file, line }, `not CSV: ${error.message.replace(/ at line \d+/, "")}`);
    throw error instanceof RangeError ? inputErrorAt({ file, line }, error.message) : error;
  }
}
