/** What holds for every reader of a user's files. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { InputError } from "../../src/core/errors.ts";
import { readDocument } from "../../src/io/document.ts";
import { readText } from "../../src/io/text.ts";
import { BUILT_IN_DRIVERS, parseRobot } from "../../src/robot/robot-file.ts";
import { readCalibration } from "../../src/robot/ur/calibration.ts";
import { UR_MODELS } from "../../src/robot/ur/models.ts";
import { readLaunch } from "../../src/runs/launch.ts";
import { readPuzzles } from "../../src/tasks/chess/puzzles.ts";
import { MAZE_TABLE } from "../../src/tasks/maze/arm/table.ts";
import { loadMaps } from "../../src/tasks/maze/maps/load.ts";
import { readInput } from "../../src/tasks/routes/input.ts";
import { readSpace } from "../../src/tasks/space/files.ts";
import { openingsIn } from "../support/books.ts";
import { BUILT_INS } from "../support/commands.ts";
import { ROOT, scratchFile } from "../support/files.ts";
import { expectLinear } from "../support/growth.ts";

const bundled = (name: string) => readFileSync(join(ROOT, name), "utf8");
const FEN = "6k1/5ppp/8/8/8/8/8/RR4K1 b - - 0 1";
const map = (file: string) => loadMaps([file]);
const trips = (file: string) => readInput(file, undefined, false);

/** A kind's name, a file of it, and its reader. */
const KINDS: [kind: string, name: string, text: string, read: (file: string) => unknown][] = [
  ["a text map", "a.txt", bundled("maps/first.txt"), map],
  ["a YAML or JSON map", "a.yaml", bundled("maps/rooms.yaml"), map],
  ["a Moving AI map", "a.map", bundled("maps/moving-ai/yard.map"), map],
  ["a Moving AI scenario", "a.scen", bundled("maps/moving-ai/yard.scen"), map],
  [
    "a launch file",
    "a.yaml",
    bundled("launch/maze-5x5.yaml"),
    (file) => readLaunch(file, {}, BUILT_INS),
  ],
  [
    "a robot file",
    "a.yaml",
    bundled("robots/ur5e-sim.yaml"),
    (file) => parseRobot(file, MAZE_TABLE, BUILT_IN_DRIVERS),
  ],
  [
    "a UR calibration file",
    "a.yaml",
    "kinematics:\n  upper_arm:\n    x: 0\n",
    (file) => readCalibration(file, UR_MODELS.ur5e!),
  ],
  ["a PGN book", "a.pgn", '[Event "a"]\n\n1. e4 {best} e5 (1... c5) 2. Nf3 *\n', openingsIn],
  ["an EPD book", "a.epd", `${FEN}\n`, openingsIn],
  ["a table of puzzles", "a.csv", `PuzzleId,FEN,Moves\np1,${FEN},g8h8 a1a8\n`, readPuzzles],
  ["a table of visits", "a.csv", 'trajID,poiID,startTime\n1,"A",2024-01-31 09:00+00\n', trips],
  ["a list of trips", "a.txt", 'A -> "B" -> C, # am\nDay: A -> C\n', trips],
  [
    "a file of SPACE questions",
    "a.json",
    '[{"question": "Why?", "answer": 1}]',
    (file) => readSpace(file, undefined),
  ],
];

const bytes = (hex: string) => Buffer.concat([Buffer.from(hex, "hex"), Buffer.alloc(40)]);
const FOREIGN: [kind: string, content: string | Buffer][] = [
  ["a zip archive", bytes("504b030414")],
  ["a spreadsheet (xlsx)", Buffer.concat([bytes("504b030414"), Buffer.from("xl/workbook.xml")])],
  ["an image (png)", bytes("89504e470d0a1a0a")],
  ["an image (pgm)", Buffer.from("P5\n2 1\n255\n\xfe\0", "latin1")],
  ["compressed with zstd", bytes("28b52ffd")],
  [
    "a Polyglot opening book",
    Buffer.from(Array.from({ length: 160 }, (_, i) => (i % 16 ? 0 : 90 + i))),
  ],
  ["a ROS occupancy map", "image: map.pgm\nresolution: 0.05\norigin: [0, 0, 0]\n"],
  ["a web page", "\n<!DOCTYPE html>\n<html><!-- a --><body>Sign in</body></html>\n"],
  ["a Git LFS pointer", "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 9\n"],
];

const outcomeOf = async (read: () => unknown) => {
  try {
    await read();
    return "read";
  } catch (error) {
    expect(error).toBeInstanceOf(InputError);
    return (error as Error).message;
  }
};

test.each(KINDS)("the reader of %s names every other kind of file", async (_, name, __, read) => {
  const others = KINDS.filter((other) => other[3] !== read).map(
    ([kind, , text]) => [kind, text] as const,
  );
  for (const [kind, content] of [...others, ...FOREIGN]) {
    const message = await outcomeOf(() => read(scratchFile(name, content)));
    expect(message).toContain(`${name}: is ${kind}`);
    expect(message).toContain("; expected ");
  }
});

test.each(KINDS)("%s with slips in it is read, or refused by name", async (_, name, text, read) => {
  const slip = fc.tuple(
    fc.nat(),
    fc.nat(2),
    fc.constantFrom("", ..."\n ,;:\"'#-{}[]()*&/0é\\".split("")),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(slip, { minLength: 1, maxLength: 3 }), async (slips) => {
      const typed = slips.reduce(
        (now, [at, gone, put]) =>
          now.slice(0, at % now.length) + put + now.slice((at % now.length) + gone),
        text,
      );
      const file = scratchFile(name, typed);
      expect(await outcomeOf(() => read(file))).toMatch(new RegExp(`^read$|^${file}:`));
    }),
    { numRuns: 25 },
  );
});

/** One pass over so many characters takes milliseconds, and a pass for each of them takes seconds. */
const RUN = 60_000;

test.each(KINDS)(
  "a long run of one character does not slow the reader of %s",
  async (_, name, text, read) => {
    // The YAML library makes an error of each stray quote, which is linear but slow.
    for (const filler of [" ", "\n", "-", ...(name.endsWith(".yaml") ? [] : ['"'])]) {
      const middle = filler === "\n" ? 0 : text.indexOf(" ") + 1;
      await expectLinear(filler === "\n" ? RUN / 3 : RUN, (length) => {
        const filled = text.slice(0, middle) + filler.repeat(length) + text.slice(middle);
        const file = scratchFile(name, filled);
        return () => outcomeOf(() => read(file));
      });
    }
  },
);

test.each([
  [gzipSync(Buffer.alloc(2 ** 21, " ")), "unpacks to more than the limit of 1 MB"],
  [gzipSync("A -> B").subarray(0, 14), "is a gzip file that is cut short"],
])("bad gzip file %# is refused", (content, message) => {
  expect(() => readText(scratchFile("a.gz", content))).toThrow(message);
});

test("a launch file may end with dashes", async () => {
  const file = scratchFile("a.yaml", "command: maze\npolicy: solver\n---\n");
  expect((await readLaunch(file, {}, BUILT_INS)).settings).toEqual({ policy: "solver" });
});

test("prose keeps the lines that data may drop as comments", () => {
  const file = scratchFile("a.yaml", "system: |\n  Write\u00a0code:\n  // like this\n");
  expect(readDocument(file, () => [], { isProse: true }).data).toEqual({
    system: "Write\u00a0code:\n// like this\n",
  });
});
