import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { InputError } from "../../../src/core/errors.ts";
import { loadMaps } from "../../../src/tasks/maze/maps/load.ts";
import { mazeWorld } from "../../../src/tasks/maze/rules/world.ts";
import { scratch, scratchFile } from "../../support/files.ts";

const SAMPLE = {
  grid: ["...#.", ".#...", "..#.."],
  arm: [0, 0],
  object: [1, 3],
  target: [2, 4],
  holding: false,
};
const records = (...paths: string[]) => loadMaps(paths).map(({ start }) => mazeWorld.record(start));
const COORDINATES = "obstacles: [[0,3], [1,1], [2,2]]\narm: [0,0]\nobject: [1,3]\ntarget: [2,4]\n";

test.each([
  ["m.txt", "A..#.\n.#.O.\n..#.T\n"],
  ["m.txt", "\ufeffA..#.\r\n.#.O.\r\n..#.T"],
  ["m.txt", "A..#.\r.#.O.\r..#.T"],
  ["m.txt", "\n\nA..#.  \n\n  .#.O.\t\n \n..#.T\n\n"],
  ["m.TXT", "a . . # .\n. # . o .\n. . # . t"],
  ["m.txt", "A\t.\t.\t#\t.\n.\t#\t.\tO\t.\n.\u00a0.\u00a0#\u00a0.\u00a0T"],
  ["m.csv", 'Maze 1;;;;\n;;;;\nA;.;.;"#";.\n.;#;.;O;.\n.;.;#;.;T\n'],
  ["m.txt", "# Table by the window\nA..#.\n.#.O.\n..#.T\nsolved in 8 steps"],
  ["m.json", '```json\n// pasted\n{"grid":\u00a0["A..#.", ".#.O.", "..#.T"]}\n```'],
  ["m.txt", ",A,.,.,#,.,,\n,,,\n,.,#,.,O,.\n,.,.,#,.,T,"],
  ["m.txt", "| A | . | . | # | . |\n| . | # | . | O | . |\n| . | . | # | . | T |"],
  ["m.yaml", `---\nrows: 3\ncols: 5\n${COORDINATES}---\n# the end\n`],
  ["m.txt", "Map 1\nA..#.\n.#.O.\n..#.T"],
  ["m.yaml", `rows: 3\ncols: 5\n${COORDINATES}`],
  ["m.yml", `\ufeffRows: "3"\r\nCOLS: 5\r\n${COORDINATES.replace("[1,3]", "(1, 3)")}`],
  ["m.yaml", "grid: |\n  A..#.\n  .#.O.\n  ..#.T\n"],
  ["m.yaml", "grid: ['A..#.', '.#...', '....T']\nobject: [1, 3]\nobstacles: [[2, 2]]"],
  ["m.json", '\ufeff{\r\n\t"grid": [\r\n\t\t"a..#.", ".#.o.", "..#.t"]\r\n}'],
])("%s holding %j is the sample map", (name, content) => {
  expect(records(scratchFile(name, content))).toEqual([SAMPLE]);
});

test.each([
  ["m.txt", "A..#.\n\n.#.O\n..#.T", ":3:1: ragged map: this row has 4 cells and the first has 5"],
  ["m.txt", "A#O\n##T", ":1:3: unsolvable: no path from the arm at (0,0) to the object at (0,2)"],
  ["m.txt", "AO#T", ":1:4: unsolvable: no path from the object at (0,1) to the target at (0,3)"],
  ["m.txt", `AOT${".".repeat(62)}`, ":1:1: the map is too large: 1x65, and the limit is 64x64"],
  ["m.txt", `A\nO\nT${"\n.".repeat(62)}`, ":65:1: the map is too large: 65x1"],
  ["m.txt", "..x..\nAOT..", ':1:3: unknown mark "x"'],
  ["m.txt", "XXXXX\nAOT..", ':1:1: unknown mark "X"'],
  ["m.txt", "A.O\nsecond half\nT..", ':2:1: unknown mark "s"'],
  ["m.txt", "A.O\nT.a", ":2:3: a second arm (A); the first is at (0,0)"],
  ["m.txt", "A,,#\n,O,#\n,T,#", ":1:1: a cell is blank"],
  ["m.txt", "A\t\t#\nO\t\t#\nT\t\t#", ":1:1: a cell is blank"],
  ["m.txt", "A;#;O\n;;\nT;#;#", ":2:1: a cell is blank"],
  ["m.txt", "A,.,\n,O,.\n,T,#", ":2:1: a cell is blank"],
  ["m.txt", "A #\n O#\n T#", ":1:1: a cell is blank"],
  ["m.yaml", "grid: ['A,,#', ',O,#', ',T,#']", ":1:8: a cell is blank"],
  ["m.yaml", `size: 5\n---\n${COORDINATES}`, ":2:1: a second document starts here"],
  ["m.yaml", `size: 5\nsize: 6\n${COORDINATES}`, ":2:1: size is given twice"],
  ["m.txt", "A.O", ": the map has no target (T)"],
  ["m.txt", "\n \n", ": holds no map"],
  ["m.txt", Buffer.from("\ufeffAOT", "utf16le"), ": is UTF-16 text, to be saved as UTF-8"],
  ["m.txt", ".".repeat(2 ** 20 + 1), ": is 1048577 bytes; the limit is 1 MB"],
  ["m.yaml", `size: 100000\n${COORDINATES}`, ":1:1: the map is too large"],
  [
    "m.yaml",
    `rows: 2\ncols: 5\n${COORDINATES}`,
    ":3:27: the obstacle at (2,2) is off the 2x5 grid",
  ],
  [
    "m.yaml",
    `size: 5\n${COORDINATES.replace("[0,0]", "[1,1]")}`,
    ":3:1: the arm at (1,1) is on an obstacle",
  ],
  [
    "m.yaml",
    `size: 5\n${COORDINATES.replace("target", "targt")}`,
    ":5:1: unknown key targt; did you mean target?",
  ],
  ["m.yaml", `size: 5\nSize: 6\n${COORDINATES}`, ":2:1: size is given twice"],
  ["m.yaml", "grid: |\n  A.O\n\n  .T\n", ":4: ragged map"],
  // Unquoted, YAML would take the rest of each row for a comment.
  ["m.yaml", "grid:\n  - A O T # .\n  - . . . # .\n", ":2:5: this row runs into a YAML comment"],
  ["m.yaml", "grid:\n  AOT\n  #..\n", ":1:1: this row runs into a YAML comment"],
  ["m.json", '{"size": 5,\n"arm": [0, 0}', ":2:"],
  ["m.json", `${"[".repeat(50_000)}`, ":1:"],
])("%s case %# is refused with its place and cause", (name, content, message) => {
  const file = scratchFile(name, content);
  expect(() => loadMaps([file])).toThrow(InputError);
  expect(() => loadMaps([file])).toThrow(file + message);
});

test("any text is either a maze or an input error", () => {
  const file = (name: string, text: string) => join(scratch({ [name]: text }), name);
  const text = fc.array(
    fc.constantFrom(
      ..."AOT#.. \n\n[]{},:-&*0".split(""),
      "grid",
      "arm",
      "size",
      "map",
      "height 1\n",
    ),
    { maxLength: 30 },
  );
  fc.assert(
    fc.property(fc.constantFrom("m.txt", "m.yaml", "m.map", "m.scen"), text, (name, pieces) => {
      try {
        expect(loadMaps([file(name, pieces.join(""))])).toHaveLength(1);
      } catch (error) {
        expect(error).toBeInstanceOf(InputError);
      }
    }),
  );
});

test("a spreadsheet's map with some cells left blank is never read shifted", () => {
  const row = fc.array(fc.constantFrom("", ".", "."), { minLength: 2, maxLength: 2 });
  fc.assert(
    fc.property(fc.tuple(row, row, row), fc.nat(2), (rows, shift) => {
      const cells = rows.map((own, i) => own.toSpliced((i * shift) % 3, 0, "AOT".charAt(i)));
      let read: any;
      try {
        [read] = records(scratchFile("m.txt", cells.map((own) => own.join()).join("\n")));
      } catch (error) {
        expect(cells.flat()).toContain("");
        expect(error).toBeInstanceOf(InputError);
        return;
      }
      // Only a column that is blank in every row may go, as a margin.
      const kept = [0, 1, 2].filter((col) => cells.some((own) => own[col] !== ""));
      expect(read.grid[0]).toHaveLength(kept.length);
      expect([read.arm[1], read.object[1], read.target[1]]).toEqual(
        [0, 1, 2].map((i) => kept.indexOf((i * shift) % 3)),
      );
    }),
  );
});

const GRID = "type octile\nheight 2\nwidth 4\nmap\n.@T.\n.G..\n";
const SCENARIO =
  "version 1\n0\tyard.map\t4\t2\t0\t0\t3\t1\t4.00000000\n0\tyard.map\t4\t2\t3\t0\t3\t0\t0\n";
const YARD = [
  { grid: [".##.", "...."], arm: [0, 0], object: [0, 0], target: [1, 3], holding: false },
  { grid: [".##.", "...."], arm: [0, 3], object: [0, 3], target: [0, 3], holding: false },
];

test.each([["a.scen"], ["yard.map"], ["yard.map", "a.scen"], ["a.scen", "yard.map"], ["."]])(
  "a Moving AI scenario loads once from %s %s",
  (...names) => {
    const folder = scratch({ "yard.map": GRID, "a.scen": SCENARIO });
    expect(records(...names.map((name) => join(folder, name)))).toEqual(YARD);
  },
);

test.each([
  [`\ufeff${GRID.replaceAll("\n", " \r\n\r\n")}`, `\ufeff${SCENARIO.replaceAll("\n", "\r\n\r\n")}`],
  [GRID.toLowerCase(), SCENARIO.replaceAll("\t", "  ").toUpperCase()],
  [GRID.toUpperCase(), `My runs\n${SCENARIO.replaceAll("\t", ";").replace("4.0", "4,0")}`],
  [GRID, SCENARIO.replaceAll("yard", "maps/dao/yard").replace("version 1\n", "")],
])("Moving AI files saved another way (%#) read the same", (grid, scenario) => {
  expect(records(join(scratch({ "yard.map": grid, "a.scen": scenario }), "a.scen"))).toEqual(YARD);
});

test.each([
  [GRID.replace(".G..", ".G."), SCENARIO, "yard.map:6: ragged map"],
  [
    GRID.replace("height 2", "height 3"),
    SCENARIO,
    "yard.map:2: the height is 3, but the map has 2 rows",
  ],
  [GRID.replace("height 2", "height 512"), SCENARIO, "yard.map:2: the map is too large"],
  [GRID.replace("G", "?"), SCENARIO, "yard.map:6:2: unknown terrain"],
  [GRID.replace("G", "@"), SCENARIO, "a.scen:2: unsolvable"],
  [
    GRID,
    SCENARIO.replace("\t3\t0\t3", "\t1\t0\t3"),
    "a.scen:3: the arm at (0,1) is on an obstacle",
  ],
  [GRID, SCENARIO.replace("4\t2", "2\t4"), "a.scen:2: the row is for a map 2 wide and 4 high"],
  [GRID, SCENARIO.replace("\t3\t1", ""), "a.scen:2: expected bucket, map"],
  [GRID, SCENARIO.replace("yard", "lawn"), "a.scen:2: its map lawn.map is not beside it"],
])("a bad Moving AI pair (%#) names the place", (grid, scenario, message) => {
  expect(() => records(join(scratch({ "yard.map": grid, "a.scen": scenario }), "a.scen"))).toThrow(
    message,
  );
});

test("a folder's maps load in natural order, and other files are left alone", () => {
  const folder = scratch({
    "m10.txt": "AOT",
    "m2.txt": "A.OT",
    "notes.md": "hi",
    "._m2.txt": "junk",
  });
  expect(loadMaps([folder]).map(({ file }) => file)).toEqual([
    join(folder, "m2.txt"),
    join(folder, "m10.txt"),
  ]);
});
