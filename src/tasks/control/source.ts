import { at, InputError, inputErrorAt } from "../../core/errors.ts";
import { fingerprint, Random } from "../../core/random.ts";
import { type LoadedMap, originOf } from "../maze/maps/checks.ts";
import { loadMaps } from "../maze/maps/load.ts";
import { Grid, sameCell, spellCell } from "../maze/rules/grid.ts";
import { type MapGiven, shapeOf } from "../maze/settings.ts";
import type { Source } from "../source.ts";
import { agentsIn, generateProblem, obstaclesIn, type Problem } from "./rules/generate.ts";
import { CONTROL_CATEGORIES } from "./rules/names.ts";
import { planFor } from "./rules/planner.ts";
import { type ControlState, isSolved } from "./rules/rules.ts";
import { type ControlSettings, DEFAULT_SIZE, DEFAULT_TRIALS } from "./settings.ts";

interface ControlSource extends Source<Problem> {
  /** States whose prompts bound the run's in length. */
  readonly extremes: readonly ControlState[];
}

function generated(settings: ControlSettings): ControlSource {
  const {
    tasks = CONTROL_CATEGORIES,
    trials = DEFAULT_TRIALS,
    size = DEFAULT_SIZE,
    density,
    agents,
    seed,
  } = settings;
  const shape = { ...shapeOf({ size, density }), agents };
  const extremes = tasks.map((task): ControlState => {
    // The most crowded grids are tried now, so that an impossible shape is no fault later.
    for (const end of [0, 1] as const) {
      const [rows, cols] = [shape.rows[end], shape.cols[end]];
      const most = shape.density?.[1];
      const crowded = {
        rows: [rows, rows],
        cols: [cols, cols],
        agents,
        density: most === undefined ? most : ([most, most] as const),
      } as const;
      generateProblem(task, crowded, "trial", new Random("control", "crowded"));
    }
    // The last cells have the longest numbers, and so make the longest prompt.
    const [rows, cols] = [shape.rows[1], shape.cols[1]];
    const cells = new Grid(rows, cols, []).cells().reverse();
    const places = cells.slice(0, agentsIn(task, shape, rows, cols));
    const blocked = cells.slice(0, obstaclesIn(task, shape, cells.length)[1]);
    return { grid: new Grid(rows, cols, blocked), agents: places, goals: places };
  });
  return {
    episodes: tasks.length * trials,
    extremes,
    notices: [],
    start(episode) {
      const task = at(tasks, episode % tasks.length);
      const random = new Random("control", seed, task, Math.floor(episode / tasks.length));
      return generateProblem(task, shape, "trial", random);
    },
    origin: () => ({}),
  };
}

/** Rows that follow each other in one file, on one grid, make an episode's agents. */
function teamsOf(maps: readonly LoadedMap[], agents: number): LoadedMap[][] {
  const teams: LoadedMap[][] = [];
  for (const map of maps) {
    const team = teams.at(-1);
    const joins =
      team &&
      team.length < agents &&
      team[0]?.file === map.file &&
      team[0].start.grid === map.start.grid;
    if (joins) team.push(map);
    else teams.push([map]);
  }
  return teams.filter(({ length }) => length === agents);
}

const stateOf = (team: readonly LoadedMap[]): ControlState => ({
  grid: at(team, 0).start.grid,
  agents: team.map(({ start }) => start.arm),
  goals: team.map(({ start }) => start.target),
});

function problemOf(team: readonly LoadedMap[]): Problem {
  const start = stateOf(team);
  for (const [name, cells] of [
    ["start", start.agents],
    ["goal", start.goals],
  ] as const) {
    const second = cells.findIndex((cell, i) =>
      cells.slice(0, i).some((other) => sameCell(other, cell)),
    );
    if (second >= 0)
      throw inputErrorAt(
        at(team, second),
        `two agents of one episode share the ${name} ${spellCell(at(cells, second))}`,
      );
  }
  const plan = planFor(start);
  if (plan) return { start, plan };
  throw inputErrorAt(
    at(team, 0),
    `found no plan for the ${team.length} agents from here on; use fewer --agents`,
  );
}

function fromFiles(
  paths: readonly MapGiven[],
  { agents = 1, trials }: ControlSettings,
): ControlSource {
  const maps = loadMaps(paths);
  const playable = teamsOf(maps, agents).filter((team) => !isSolved(stateOf(team)));
  const teams = playable.slice(0, trials);
  if (teams.length === 0)
    throw new InputError(
      `map: no file has ${agents === 1 ? "a row" : `${agents} rows on one map`} with a way to go`,
    );
  // A lone agent's way is known to exist. Several are planned now, so that none is a fault later.
  const planned = agents > 1 ? teams.map(problemOf) : [];
  const states = teams.map(stateOf);
  const unused = maps.length - agents * playable.length;
  return {
    episodes: teams.length,
    extremes: [...new Map(states.map((state) => [state.grid, state])).values()],
    notices:
      unused > 0
        ? [`rows left out, as they start at their goal or fill no episode: ${unused}`]
        : [],
    inputsSha256: fingerprint(
      states.map((state) => [fingerprint(state.grid.key), state.agents, state.goals]),
    ),
    start: (episode) => planned[episode] ?? problemOf(at(teams, episode)),
    origin: (episode) => originOf(at(at(teams, episode), 0)),
  };
}

export function controlSource(settings: ControlSettings): ControlSource {
  return settings.map === undefined
    ? generated(settings)
    : fromFiles([settings.map].flat(), settings);
}
