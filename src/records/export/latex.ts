import type { Table } from "../../core/picture.ts";

const SPELLED: Readonly<Record<string, string>> = {
  "\\": "\\textbackslash{}",
  "~": "\\textasciitilde{}",
  "^": "\\textasciicircum{}",
  "<": "\\textless{}",
  ">": "\\textgreater{}",
  "|": "\\textbar{}",
  // At the start of a row, these would be read as part of the command before.
  "[": "{[}",
  "*": "{*}",
};

/** Each cell stays text, whatever a model or a file was called. */
const asText = (cell: string): string =>
  cell
    .replace(/[\\~^<>|&%$#_{}]|^[[*]/g, (sign) => SPELLED[sign] ?? `\\${sign}`)
    .replace(/\s+/g, " ");

/** It needs the booktabs package. */
export function latexTable({ title, head, rows, note }: Table): string {
  const line = (cells: readonly string[]): string => `    ${cells.map(asText).join(" & ")} \\\\`;
  const sides = head.map((_, i) =>
    rows.every((row) => /^[-+\d]/.test(row[i] || "-")) ? "r" : "l",
  );
  return [
    "\\begin{table}",
    "  \\centering",
    `  \\caption{${asText(note ? `${title}. ${note}` : title)}}`,
    `  \\begin{tabular}{${sides.join("")}}`,
    "    \\toprule",
    line(head),
    "    \\midrule",
    ...rows.map(line),
    "    \\bottomrule",
    "  \\end{tabular}",
    "\\end{table}",
  ].join("\n");
}
