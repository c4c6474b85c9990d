import { existsSync, readdirSync, statSync } from "node:fs";
import { dirname, extname, join, resolve, win32 } from "node:path";
import { inputErrorAt } from "../../../core/errors.ts";
import { readAs, type TextKind } from "../../../io/kinds.ts";
import type { Grid } from "../rules/grid.ts";
import type { LoadedMap } from "./checks.ts";
import { readMovingAiGrid, readScenarioRows, type ScenarioRow, scenarioMaze } from "./moving-ai.ts";
import { readStructuredMap, valueMap } from "./structured-map.ts";
import { readTextMap } from "./text-map.ts";

const STRUCTURED = [".yaml", ".yml", ".json"];
const EXTENSIONS = [".txt", ...STRUCTURED, ".scen", ".map"];
const byName = new Intl.Collator("en", { numeric: true }).compare;

const extensionOf = (file: string): string => extname(file.replace(/\.gz$/i, "")).toLowerCase();
const nameOf = (file: string): string => win32.basename(file).toLowerCase().replace(/\.gz$/, "");

const EXPECTED =
  "a text map (.txt), a YAML or JSON map (.yaml, .json), or a Moving AI .map or .scen file, named so";

const readMap = <T>(file: string, kind: TextKind, read: (file: string) => T): T =>
  readAs(file, { expected: EXPECTED, kinds: [kind] }, () => read(file));
const scenarioIn = (file: string): ScenarioRow[] =>
  readMap(file, "a Moving AI scenario", readScenarioRows);

function filesIn(folder: string, extensions: readonly string[]): string[] {
  return readdirSync(folder)
    .filter((name) => !name.startsWith(".") && extensions.includes(extensionOf(name)))
    .sort(byName)
    .map((name) => join(folder, name));
}

function expand(path: string): string[] {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw inputErrorAt({ file: path }, "no such file or folder");
  if (!stats.isDirectory()) return [path];
  const files = filesIn(path, EXTENSIONS);
  if (files.length === 0)
    throw inputErrorAt({ file: path }, `holds no map files (${EXTENSIONS.join(", ")})`);
  return files;
}

/**
 * Reads and checks every map. A `.scen` finds its `.map` among those given, else beside it. A
 * `.map` that no given scenario uses is played with the scenarios beside it that name it.
 */
export function loadMaps(given: readonly (string | object)[]): LoadedMap[] {
  const sources = given.flatMap((map, i): (string | LoadedMap)[] =>
    typeof map === "string" && !map.includes("\n") ? expand(map) : [valueMap(map, `map ${i}`)],
  );
  const files = sources.filter((source) => typeof source === "string");
  const givenGrids = files.filter((file) => extensionOf(file) === ".map");
  const grids = new Map<string, Grid>();
  const gridIn = (file: string): Grid => {
    const grid = grids.get(resolve(file)) ?? readMap(file, "a Moving AI map", readMovingAiGrid);
    grids.set(resolve(file), grid);
    return grid;
  };

  const fromScenario = (file: string): LoadedMap[] => {
    const folder = dirname(file);
    const isBeside = (grid: string): boolean => resolve(dirname(grid)) === resolve(folder);
    const candidates = [
      ...givenGrids.filter(isBeside),
      ...givenGrids,
      ...filesIn(folder, [".map"]),
    ];
    return scenarioIn(file).map((row) => {
      const named = candidates.find((grid) => nameOf(grid) === nameOf(row.map));
      const source = named ?? join(folder, row.map);
      if (!existsSync(source)) {
        throw inputErrorAt(
          { file, line: row.line },
          `its map ${row.map} is not beside it; pass that file too`,
        );
      }
      return scenarioMaze(file, row, gridIn(source));
    });
  };

  const fromLoneGrid = (file: string): LoadedMap[] => {
    const grid = gridIn(file);
    const mazes = filesIn(dirname(file), [".scen"]).flatMap((scenario) =>
      scenarioIn(scenario)
        .filter((row) => nameOf(row.map) === nameOf(file))
        .map((row) => scenarioMaze(scenario, row, grid)),
    );
    if (mazes.length === 0) {
      throw inputErrorAt(
        { file },
        "has no start or goal, and no .scen file beside it names it; pass its .scen file too",
      );
    }
    return mazes;
  };

  const loaded = sources.map((file): LoadedMap[] | string => {
    if (typeof file !== "string") return [file];
    const extension = extensionOf(file);
    if (extension === ".map") return file;
    if (extension === ".scen") return fromScenario(file);
    return [
      STRUCTURED.includes(extension)
        ? readMap(file, "a YAML or JSON map", readStructuredMap)
        : readMap(file, "a text map", readTextMap),
    ];
  });
  return loaded.flatMap((entry) => {
    if (typeof entry !== "string") return entry;
    return grids.has(resolve(entry)) ? [] : fromLoneGrid(entry);
  });
}
