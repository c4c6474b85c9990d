import fc from "fast-check";
import { expect, test } from "vitest";
import { readArrows } from "../../../src/tasks/routes/arrows.ts";
import { readInput } from "../../../src/tasks/routes/input.ts";
import { timeReader } from "../../../src/tasks/routes/times.ts";
import { readVisits } from "../../../src/tasks/routes/visits.ts";
import { scratchFile } from "../../support/files.ts";

const read = (text: string) => readInput(scratchFile("t.csv", text), undefined, false);
const HEAD = "trajID,poiID,startTime\n";
const timed = (...times: string[]) => HEAD + times.map((time, i) => `1,${i},"${time}"`).join("\n");

test.each([
  `${HEAD}1,3,20\n1,1,-5\n1,2,20\n`,
  `${HEAD}1,3,2\n1,1,1\n${HEAD}1,3,3\n1,2,4\n1,2,5\n`,
  '\ufeffMy "trips\r\n\r\nSTART TIME (s);Poi_Id;TRAJID\r\n20;3.0;1\r\n;;\r\n-5;1;1\r\n20;2;1\r\n',
  "trajID\tpoiID\tstartTime\n1\t3\t2024-01-31 14:05\n1\t1\t2024-01-31T15:00:00+02:00\n1\t2\t2024-02-01\n",
  `${HEAD}1,3,01.02.2024 9:00\n1,1,31.01.2024\n1,2,01.02.2024 10:00\n`,
  `${HEAD}1,3,2/1/2024 1:00 PM\n1,1,2/1/2024 2:00 AM\n1,2,2 Mar 2024\n`,
  `${HEAD}1,3,2024-10-27 02:10:00 CET\n1,1,2024-10-27 02:50:00 CEST\n1,2,2024-10-27 03:00 CET\n`,
  "trajID;poiID;startTime\n1;3;1.000\n1;1;999,5\n1;2;1.000.000\n",
  '"a, b",trip,poi,time\n"x -> y",1,1,1\n"two\nlines",1,3,2\n, 1, "2", 3\n',
  " trajid | poiid | starttime\n--------+-------+-----\n 1 | 1 | 1\n 1 | 3 | 2\n 1 | 2 | 3\n(3 rows)\n",
  "| trajID | poiID | time |\n|---|---|---|\n| 1 | 1 | 1 |\n| 1 | 3 | 2 |\n| 1 | 2 | 3 |\n",
  `${"\n".repeat(60)}My trips, by poiID\n1 → 3->2 \n`,
  "1 -> 1 -> 3 -> 3 -> 2",
  "1 -> 3 -> 2,,\n,,\n",
  "1 -> 3 -> 2 # not 1 -> 2",
  '"1 -> 3 -> 2 # am",,',
  "\"1\" -> “3” -> '2';",
  "'1 -> 3 -> 2',",
  "Trip 7: 1 –> 3 => 2",
  "t1\t1 -> 3 -> 2\tmorning",
  'id,route,note\nt1,"""1"" -> 3 -> 2","wet, cold"',
  "1,->,3,->,2",
  "4. 1 -> 3 -> 2",
])("%j is the trip 1, 3, 2", async (text) => {
  expect((await read(text)).trips).toEqual([["1", "3", "2"]]);
});

test.each([
  ["0,0 -> 0,1 -> 1,1\n0,0 -> 1,0", ["0,0", "0,1", "1,1"]],
  ["Paris, France -> Rome, Italy\nNice, France -> Pisa, Italy", ["Paris, France", "Rome, Italy"]],
  ["Pier #3 -> St John's -> Zoo (north)", ["Pier #3", "St John's", "Zoo (north)"]],
  ["Hall: east -> B\nB -> Hall: east", ["Hall: east", "B"]],
  ['"A: 1" -> "B # 2" -> "C;D"', ["A: 1", "B # 2", "C;D"]],
])("the names in %j keep their punctuation", async (text, trip) => {
  expect((await read(text)).trips[0]).toEqual(trip);
});

test.each([
  ["A -> B\nA -> C;12", ':2: text beside a trip, such as "12", is ignored'],
  [`userID,${HEAD}u,1,A,1\nv,1,B,2`, ":3: trip 1 has rows of several users"],
])("%j is read with a notice", async (text, notice) => {
  expect((await read(text)).notices).toEqual([expect.stringContaining(notice)]);
});

test.each([
  ["trajID,startTime\n1,2\n", ":1: no poiID column"],
  ["trajID,poiID\n1,2\n", ":1: no startTime column; if the rows"],
  ["trajID,poiID,poiID,time\n1,2,3,4\n", ":1: two columns are named poiID"],
  [`${HEAD}\n1,2,1.17E+09\n`, ":3: startTime: expected"],
  [`${HEAD}1.17E+15,2,1\n`, ':2: trajID: "1.17E+15" has lost digits'],
  [`${HEAD}1,,2\n`, ":2: poiID is empty"],
  [`${HEAD}1,\\N,2\n`, ":2: poiID is \\N"],
  [`${HEAD}1,"A,1\n1,B",2\n`, ":2: poiID runs over several lines"],
  [`${HEAD}1,A,1\n1,"B,2\n1,C,3\n`, ":3: not CSV"],
  [
    timed("01/02/2024", "02/01/2024"),
    ":2: startTime: the order of this trip depends on whether day",
  ],
  [timed("13/01/2024", "01/13/2024"), ':3: startTime: "01/13/2024" and the rows above disagree'],
  [timed("999", "1.000"), ":2: startTime: the order of this trip depends on whether a point"],
  [timed("2024-01-31", "45322"), ':3: startTime: "45322" is a number'],
  [
    timed("2024-04-07 02:50 AEDT", "2024-04-07 02:10 AEST"),
    ":3: startTime: trip 1 changes its time zone",
  ],
  ["1 -> -> 2", ":1: an arrow has no POI"],
  ["A -> B\nB <- C", ":2: an arrow points back"],
  ["A <-> B", ":1: an arrow points back"],
  ["A -> B; C -> D", ':1: "B; C" may be two places'],
  ['"A -> B', ":1: a quote is not closed"],
  ["A -> C\nA -> B -> C (am)", ':2: "C (am)" may be a place, or "C" with a label'],
  ["A -> B -> C, am\nA -> C, pm", ':2: "C, pm" may be a place'],
  ["A -> C\nA -> C#am", ':2: "C#am" may be a place'],
  ["1,2 -> 3\n2 -> 3", ':1: "1,2" may be a place'],
  ["A -> B -> C\nA, B, C", ":2: this trip has no arrows"],
])("%j is refused", async (text, message) => {
  await expect(read(text)).rejects.toThrow(`t.csv${message}`);
});

test.each([
  "2024-01-31 21:05:00+00",
  "2024-02-01 02:35:00.000000+05:30",
  "2024-01-31T16:05:00,0-0500",
  "2024-01-31T22:05+01:00[Europe/Paris]",
  "20240131T210500Z",
  "2024-W05-3T21:05",
  "2024-031T21:05",
  "01/31/2024 13:05:00.00 PST",
  "31.01.2024 22:05:00.00 CET",
  "Wed Jan 31 13:05:00 2024 PST",
  "Wed 31 Jan 21:05:00.0 2024",
  "1/31/24 9:05\u202fPM",
  "31-Jan-24 21:05",
  "2024/1/31 21:05",
  "Wednesday, January 31st, 2024 9:05:00 pm",
])("%s is 21:05 UTC on the last of January", (text) => {
  const { readings } = timeReader()(text);
  expect([...new Set(readings.filter(Number.isFinite))]).toEqual([
    Date.UTC(2024, 0, 31, 21, 5) / 1000,
  ]);
});

test.each([
  "2024-02-31",
  "2023-02-29",
  "2024-13-01",
  "0000-00-00 00:00:00",
  "31/04/2024",
  "31 Feb 2024",
  "2024-01-31 25:00",
  "2024-01-31 9:60",
  "2024-01-31 13:00 PM",
  "2024-01-31 09:00+99",
  "2024-01-31 09:00 or so",
  "########",
])("%s is no time", (text) =>
  expect(() => timeReader()(text)).toThrow("expected a number in full"),
);

test("a line with one place is a visit to it, whatever its label", async () => {
  const { trips } = await read("Title\nDay 1: A -> B\nDay 2: B\nC");
  expect(trips).toEqual([["A", "B"], ["B"], ["C"]]);
});

const name = fc.constantFrom("A", "7", "Old Town", "Café", "St. Giles'", "x-ray");
const trip = fc
  .array(name, { minLength: 2, maxLength: 6 })
  .filter((names) => names.every((one, i) => one !== names[i - 1]));
const trips = fc.array(trip, { minLength: 1, maxLength: 5 });

test("trips come back from arrow lines, however they are dressed", () => {
  const dress = fc.record({
    before: fc.constantFrom("", "- ", "Day 2: ", "t9,", "t9;", "\t"),
    quote: fc.constantFrom("", '"'),
    arrow: fc.constantFrom("->", " -> ", " → ", "  -->\t"),
    after: fc.constantFrom("", ",,", ";", " # A -> B", "\tnote", ",late", " // x"),
  });
  fc.assert(
    fc.property(trips, fc.array(dress, { minLength: 5, maxLength: 5 }), (all, dresses) => {
      // `t9,7` could be one name, as the cell `9,7` of a maze is.
      fc.pre(all.every(([first], i) => first !== "7" || dresses[i]?.before !== "t9,"));
      const lines = all.map((names, i) => {
        const { before, quote, arrow, after } = dresses[i]!;
        return before + names.map((one) => quote + one + quote).join(arrow) + after;
      });
      expect(readArrows("t", lines.join("\n")).trips).toEqual(all);
    }),
  );
});

test("trips come back from a table of photos in any order of rows, with dates in any style", () => {
  const iso = (date: Date) => date.toISOString();
  const style = fc.constantFrom(
    iso,
    (date: Date) => String(date.getTime() / 1000),
    (date: Date) => date.toUTCString(),
    (date: Date) =>
      iso(new Date(date.getTime() - 18e6))
        .replace("T", " ")
        .replace("Z", "-05"),
    (date: Date) => iso(date).replace(/(....)-(..)-(..)T(.{8}).*/, "$3.$2.$1 $4"),
  );
  fc.assert(
    fc.property(
      trips,
      style,
      fc.constantFrom(",", ";", "\t"),
      fc.nat(),
      (all, spell, gap, salt) => {
        const rows = all.flatMap((names, id) =>
          names
            .flatMap((one, i) => Array(1 + ((salt >> i) & 1)).fill(one))
            .map((one, i) => [id, one, spell(new Date(Date.UTC(2024, 1, 28, 11 * i)))]),
        );
        const mixed = rows.toSorted((a, b) => a[0] - b[0] || (a[1] < b[1] ? 1 : -1));
        const lines = [["seqID", "poiID", "dateTaken"], ...mixed].map(
          (row) => `"${row.join(`"${gap}"`)}"`,
        );
        expect(readVisits("t", lines.join("\n"), false).trips).toEqual(all);
      },
    ),
    { numRuns: 60 },
  );
});
