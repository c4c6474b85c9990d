/** Seconds, read day first and month first. They are equal unless the date leaves that open; NaN is no date. */
export type Readings = readonly [dayFirst: number, monthFirst: number];

const DATE =
  /^(\d{1,4})[-/.](\d\d?)[-/.](\d{1,4})(?:[T, ]+(\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?))? ?(Z|UTC|[+-]\d\d:?\d\d)?$/i;
const NAMED_MONTH =
  /^(\d\d?[ -][a-z]{3,9}|[a-z]{3,9} \d\d?,?)[ -]\d{4}( \d\d?:\d\d(:\d\d)?( ?[ap]m)?)?$/i;

function numberIn(text: string): number | undefined {
  if (/^-?\d+(\.\d+)?$/.test(text)) return Number(text);
  if (/^-?\d{1,3}([.,'\s]\d{3}){2,}$/.test(text)) return Number(text.replace(/[.,'\s]/g, ""));
  if (/^-?\d+,(\d\d?|\d{4,})$/.test(text)) return Number(text.replace(",", "."));
  return NAMED_MONTH.test(text) ? Date.parse(`${text} UTC`) / 1000 : undefined;
}

function datesIn(text: string): Readings {
  const [, first = "", second = "", third = "", clock = "0:00", zone = "UTC"] =
    DATE.exec(text) ?? [];
  const on = (year: string, month: string, day: string): number =>
    year.length === 4 && Number(month) <= 12
      ? Date.parse(`${year}/${month}/${day} ${clock.replace(/ ?([ap]m)/i, " $1")} ${zone}`) / 1000
      : Number.NaN;
  return first.length === 4
    ? [on(first, second, third), on(first, second, third)]
    : [on(third, second, first), on(third, first, second)];
}

/** A date with no zone is taken as UTC, so that no clock change reorders a trip. */
export function readTime(text: string): Readings {
  const number = numberIn(text);
  const readings: Readings = number === undefined ? datesIn(text) : [number, number];
  if (!readings.every(Number.isNaN)) return readings;
  throw new RangeError(
    `startTime: expected a number in full or a date like 2024-01-31 14:05, got ${JSON.stringify(text.slice(0, 40))}`,
  );
}
