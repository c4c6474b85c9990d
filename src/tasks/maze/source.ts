import { at } from "../../core/errors.ts";
import { fingerprint, Random } from "../../core/random.ts";
import type { Source } from "../source.ts";
import { originOf } from "./maps/checks.ts";
import { loadMaps } from "./maps/load.ts";
import { generateMaze, MIN_FREE_CELLS, obstacleRange } from "./rules/generate.ts";
import { Grid } from "./rules/grid.ts";
import type { MazeState } from "./rules/rules.ts";
import { DEFAULT_TRIALS, type MapGiven, type MazeSettings, shapeOf } from "./settings.ts";

interface MazeSource extends Source<MazeState> {
  /** Grids that bound the run's in size and in obstacles. */
  readonly extremes: readonly Grid[];
}

function generated(settings: MazeSettings): MazeSource {
  const shape = shapeOf(settings);
  const [rows, cols] = [shape.rows[1], shape.cols[1]];
  const most = Math.min(obstacleRange(shape, rows * cols)[1], rows * cols - MIN_FREE_CELLS);
  // The last cells have the longest numbers, and so make the longest prompt.
  const blocked = new Grid(rows, cols, []).cells().slice(rows * cols - most);
  const split = settings.practice ? "training" : "trial";
  const maze = (episode: number): MazeState =>
    generateMaze(shape, split, new Random("maze", settings.seed, episode));
  maze(0); // a shape with no solvable maze is refused now, not as a fault later
  return {
    episodes: settings.trials ?? DEFAULT_TRIALS,
    extremes: [new Grid(rows, cols, blocked)],
    notices: settings.practice ? ["practice mazes are not held out from training data"] : [],
    start: maze,
    origin: () => ({}),
  };
}

function fromFiles(paths: readonly MapGiven[], trials: number | undefined): MazeSource {
  const all = loadMaps(paths);
  const maps = all.slice(0, trials);
  return {
    episodes: maps.length,
    inputsSha256: fingerprint(
      maps.map(({ start }) => [fingerprint(start.grid.key), start.arm, start.object, start.target]),
    ),
    extremes: [...new Set(maps.map(({ start }) => start.grid))],
    notices:
      trials === undefined || trials === all.length
        ? []
        : [`each map is played once: running ${maps.length} of the ${all.length} given`],
    start: (episode) => at(maps, episode).start,
    origin: (episode) => originOf(at(maps, episode)),
  };
}

export function mazeSource(settings: MazeSettings): MazeSource {
  return settings.map === undefined
    ? generated(settings)
    : fromFiles([settings.map].flat(), settings.trials);
}
