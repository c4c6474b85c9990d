/** Times as ISO 8601, Postgres and Excel write them. Luxon reads the day, and knows which days exist. */
import { DateTime } from "luxon";
import { quoted } from "../../io/text.ts";

export interface Time {
  /** Only times on one scale can be put in order: `number`, `date`, or a zone of unknown offset. */
  readonly scale: string;
  /**
   * Its value under each convention, or NaN where that one does not fit. A date has the day, the
   * month or the year first. In a number, a point or a comma starts the decimals.
   */
  readonly readings: readonly number[];
}

const LONGEST = 64;
const WEEKDAY = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? /i;
/** A clock, and what stands before and after it. ISO's basic form has a T and no colons. */
const CLOCK =
  /^(.+?)(?:(?:T|,? (?:at )?)(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))?|T(\d\d)(\d\d)?(\d\d(?:[.,]\d+)?)?)(?: ?([ap])\.?m\b\.?)?( \d{4})? ?(.*)$/i;
const OFFSET = /^(?:UTC|GMT)?([+-])(\d\d?)(?::?([0-5]\d))?(?::([0-5]\d))?(?:\[[\w/+-]+\])?$/i;
/** Hours east of UTC, for the zones whose clocks change. Others order a trip just as well unknown. */
const ZONES: Readonly<Record<string, number>> = Object.fromEntries(
  Object.entries({
    0: "Z UTC GMT WET",
    1: "BST WEST CET",
    2: "CEST EET",
    3: "EEST",
    "-4": "EDT",
    "-5": "EST CDT",
    "-6": "CST MDT",
    "-7": "MST PDT",
    "-8": "PST",
  }).flatMap(([hours, names]) => names.split(" ").map((name) => [name, Number(hours)])),
);
const OPTIONS = { zone: "utc", locale: "en-US" };

function numberIn(text: string): number[] | undefined {
  const plain = text.replace("−", "-").replace(/(?<=\d)['’ ](?=\d{3}\b)/g, "");
  const readings = [
    /^[+-]?(\d+|[1-9]\d{0,2}(,\d{3})+)(\.\d+)?$/.test(plain) && plain.replaceAll(",", ""),
    /^[+-]?(\d+|[1-9]\d{0,2}(\.\d{3})+)(,\d+)?$/.test(plain) &&
      plain.replaceAll(".", "").replace(",", "."),
  ];
  return readings.some(Boolean)
    ? readings.map((one) => (one ? Number(one) : Number.NaN))
    : undefined;
}

/** Seconds at the start of a day, read day first, month first and year first. */
function dayIn(text: string): number[] {
  const words = text
    .replace(/(?<=\d)(st|nd|rd|th)\b|(?<=sep)t\b/gi, "")
    .split(/[ ,./-]+/)
    .filter(Boolean)
    .join(" ");
  const by = (...formats: string[]): number =>
    formats
      .map((format) => DateTime.fromFormat(words, format, OPTIONS))
      .find(({ isValid }) => isValid)
      ?.toSeconds() ?? Number.NaN;
  const sure = (seconds: number): number[] => [seconds, seconds, seconds];
  if (/^\d{4}(-?W\d\d-?\d|-?\d{3}|\d{4})$/.test(text))
    return sure(DateTime.fromISO(text, OPTIONS).toSeconds());
  if (/^\d{4} /.test(words)) return sure(by("yyyy M d", "yyyy MMM d"));
  if (/[a-z]/i.test(words)) return sure(by("d MMM yy", "d MMMM yy", "MMM d yy", "MMMM d yy"));
  // Luxon's `yy` takes four digits too. A short year comes first only in the style of ISO.
  return [by("d M yy"), by("M d yy"), /^\d\d-\d\d-\d\d$/.test(text) ? by("yy M d") : Number.NaN];
}

function secondsIn(hour: number, minute: number, second: number, half: string | undefined): number {
  const isReal = half ? hour >= 1 && hour <= 12 : hour < 24 || hour + minute + second === 24;
  if (!isReal || minute > 59 || second >= 61) return Number.NaN;
  const hours = half ? (hour % 12) + (/p/i.test(half) ? 12 : 0) : hour;
  return 3600 * hours + 60 * minute + second;
}

function zoneIn(text: string): { scale: string; eastS: number } {
  const [, sign, hours = 0, minutes = 0, seconds = 0] = OFFSET.exec(text) ?? [];
  const known = text === "" ? 0 : ZONES[text.toUpperCase()];
  if (known !== undefined) return { scale: "date", eastS: 3600 * known };
  if (!sign || Number(hours) > 15)
    return { scale: text, eastS: /^[A-Z]{3,5}$/.test(text) ? 0 : Number.NaN };
  const size = 3600 * Number(hours) + 60 * Number(minutes) + Number(seconds);
  return { scale: "date", eastS: sign === "-" ? -size : size };
}

/** A date with no zone is taken as UTC, so that no clock change reorders a trip. */
export function timeReader(): (text: string) => Time {
  // Luxon is slow, and a table has far fewer days than rows.
  const days = new Map<string, number[]>();
  const dateIn = (text: string): Time => {
    const [, date = text, ...parts] = CLOCK.exec(text) ?? [];
    const [hour, minute, second] = [0, 1, 2].map((i) =>
      Number((parts[i] ?? parts[i + 3] ?? "0").replace(",", ".")),
    );
    const [half, year = "", zone = ""] = parts.slice(6);
    const { scale, eastS } = zoneIn(zone);
    const clock = secondsIn(hour ?? 0, minute ?? 0, second ?? 0, half) - eastS;
    const day = days.get(date + year) ?? dayIn(date + year);
    days.set(date + year, day);
    return { scale, readings: day.map((start) => start + clock) };
  };
  return (written) => {
    if (/^-?\d+$/.test(written))
      return { scale: "number", readings: [Number(written), Number(written)] };
    const text = written.length > LONGEST ? "" : written.replace(/\s+/g, " ");
    const readings = numberIn(text);
    const time = readings ? { scale: "number", readings } : dateIn(text.replace(WEEKDAY, ""));
    if (!time.readings.every(Number.isNaN)) return time;
    throw new RangeError(
      `startTime: expected a number in full or a real date like 2024-01-31 14:05, got ${quoted(written)}`,
    );
  };
}
