/** A CSV file read by column name, as spreadsheets and people save it. */
import { CsvError, parse } from "csv-parse/sync";
import { inputErrorAt } from "../../core/errors.ts";

export interface Column {
  /** The first is the usual one. Case, spaces and punctuation do not count. */
  readonly names: readonly [string, ...string[]];
  readonly optional?: boolean;
  readonly advice?: string;
}

const HEADER_LINES = 50;
const fold = (name: string): string =>
  name
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^a-z]/g, "");

/** A spreadsheet or a data frame may have turned the id 3 into 3.0. */
export const idOf = (text: string): string =>
  /^[\w-]*$/.test(text)
    ? text
    : text
        .normalize("NFKC")
        .trim()
        .replace(/^(\d+)[.,]0+$/, "$1");

/** Calls `onRow` with the wanted columns' values. What it throws is given the row's line. */
export function readTable(
  file: string,
  text: string,
  columns: readonly Column[],
  onRow: (values: string[]) => void,
): void {
  const candidates = text.split("\n", HEADER_LINES).flatMap((line, i) =>
    [",", ";", "\t", "|"].map((delimiter) => {
      const cells = line.split(delimiter).map(fold);
      const places = columns.map(
        ({ names }) =>
          names.map((name) => cells.indexOf(fold(name))).find((place) => place >= 0) ?? -1,
      );
      return {
        line: i + 1,
        delimiter,
        cells,
        places,
        found: places.filter((place) => place >= 0).length,
      };
    }),
  );
  const { line, delimiter, cells, places } = candidates.reduce((a, b) =>
    b.found > a.found ? b : a,
  );
  const missing = columns.find(({ optional }, i) => !optional && places[i] === -1);
  if (missing)
    throw inputErrorAt({ file, line }, `no ${missing.names[0]} column${missing.advice ?? ""}`);
  const [key = 0] = places;
  let current = line;
  try {
    parse(text, {
      delimiter,
      record_delimiter: "\n",
      from_line: line + 1,
      relax_column_count: true,
      relax_quotes: true,
      on_record(record: string[], { lines }) {
        current = lines;
        const values = places.map((place) => record[place]?.trim() ?? "");
        const [first = ""] = values;
        const isHeader =
          first.length >= (cells[key]?.length ?? 0) &&
          fold(first) === cells[key] &&
          !/\d/.test(first);
        if (isHeader || record.every((cell) => cell.trim() === "")) return null;
        if (record.length > cells.length && record.slice(cells.length).some((cell) => cell.trim()))
          throw new RangeError(
            "has more values than the header; quote any that holds the separator",
          );
        const empty = columns.find(({ optional }, i) => !optional && values[i] === "");
        if (empty) throw new RangeError(`${empty.names[0]} is empty`);
        onRow(values);
        return null;
      },
    });
  } catch (error) {
    if (error instanceof CsvError)
      throw inputErrorAt({ file, line: Number(error.lines) }, error.message);
    throw error instanceof RangeError
      ? inputErrorAt({ file, line: current }, error.message)
      : error;
  }
}
