/** Each cell stays text, whatever a model or a file was called. */
export function markdownTable(
  head: readonly string[],
  rows: readonly (readonly string[])[],
): string {
  const asText = (cell: string): string =>
    cell.replace(/[\\|<>*`&~]|\](?=\()|(?<!\w)_|_(?!\w)/g, "\\$&").replace(/\s+/g, " ");
  const cells = [head, ...rows].map((row) => row.map(asText));
  const widths = head.map((_, i) => Math.max(3, ...cells.map((row) => row[i]?.length ?? 0)));
  const line = (row: readonly string[]): string =>
    `| ${widths.map((width, i) => (row[i] ?? "").padEnd(width)).join(" | ")} |`;
  const rule = widths.map((width) => "-".repeat(width));
  return cells.toSpliced(1, 0, rule).map(line).join("\n");
}
