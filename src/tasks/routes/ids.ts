import { quoted } from "../../io/text.ts";

const PLAIN = /^[\w-]*$/;

/** A data frame may have turned the id 3 into 3.0, and a web page added unseen marks. */
export const idOf = (text: string): string =>
  PLAIN.test(text)
    ? text
    : text
        .normalize("NFKC")
        .replace(/[\u200b\u200e\u200f\u2060\ufeff]/g, "")
        .trim()
        .replace(/^(\d+)\.0+$/, "$1");

/** The id in a spreadsheet's cell, which may have a decimal comma, or be a long number cut short. */
export function idIn(column: string, text: string): string {
  if (PLAIN.test(text)) return text;
  if (!/^\d[.,]\d+E\+\d+$/i.test(text)) return idOf(text.replace(/^(\d+),0+$/, "$1"));
  throw new RangeError(`${column}: ${quoted(text)} has lost digits; save the column as text`);
}
