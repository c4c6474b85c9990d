// Sokoban, with generated levels, reasons for illegal moves, a teacher, figures and a picture:
//   soda run sokoban --plugin examples/sokoban.js --policy solver --boxes 2
import { defineTask } from "soda-runtime";
import { z } from "zod";

/**
 * A cell is its index in reading order. `boxes` are sorted, so that equal positions are equal JSON.
 * @typedef {{ side: number, walls: number[], goals: number[], boxes: number[], player: number }} Level
 */

const MOVES = ["up", "down", "left", "right"];
const PULLS = 60;

/** @type {(level: Level, move: string) => number} */
const offsetOf = ({ side }, move) => [-side, side, -1, 1][MOVES.indexOf(move)] ?? 0;

/** @type {(level: Level, cell: number) => boolean} */
const isFree = ({ walls, boxes }, cell) => !walls.includes(cell) && !boxes.includes(cell);

/** @type {(level: Level) => boolean} */
const isSolved = ({ boxes, goals }) => boxes.every((box) => goals.includes(box));

/** @type {(boxes: number[], from: number, to: number) => number[]} */
const shifted = (boxes, from, to) =>
  boxes.map((box) => (box === from ? to : box)).sort((a, b) => a - b);

/** @type {(level: Level, move: string) => string | undefined} */
function obstacleTo(level, move) {
  if (!MOVES.includes(move)) return `a move is one of ${MOVES.join(", ")}.`;
  const next = level.player + offsetOf(level, move);
  if (level.walls.includes(next)) return `${move} walks into a wall.`;
  const isStuck = level.boxes.includes(next) && !isFree(level, next + offsetOf(level, move));
  return isStuck ? `${move} pushes a box that has no room to move.` : undefined;
}

/** @type {(level: Level) => string[]} */
const legalActions = (level) => MOVES.filter((move) => !obstacleTo(level, move));

/** @type {(level: Level, move: string) => Level} */
function apply(level, move) {
  const player = level.player + offsetOf(level, move);
  return { ...level, player, boxes: shifted(level.boxes, player, player + offsetOf(level, move)) };
}

/** A shortest solution, by breadth-first search. @type {(start: Level) => string[] | undefined} */
function solve(start) {
  const paths = new Map([
    [`${start.player} ${start.boxes.join()}`, { level: start, moves: Array.of() }],
  ]);
  for (const { level, moves } of paths.values()) {
    if (isSolved(level)) return moves;
    for (const move of legalActions(level)) {
      const next = apply(level, move);
      const key = `${next.player} ${next.boxes.join()}`;
      if (!paths.has(key)) paths.set(key, { level: next, moves: [...moves, move] });
    }
  }
  return undefined;
}

/**
 * Pulls the boxes away from their goals, so that every level can be solved.
 * @type {(settings: { side: number, boxes: number }, random: import("soda-runtime").Random) => Level}
 */
function start(settings, random) {
  const { side } = settings;
  const cells = Array.from({ length: side * side }, (_, cell) => cell);
  const inner = cells.filter((cell) =>
    [cell % side, Math.floor(cell / side)].every((at) => at > 0 && at < side - 1),
  );
  const [player = 0, pillar = 0, ...goals] = random.sample(inner, settings.boxes + 2);
  const walls = cells.filter((cell) => cell === pillar || !inner.includes(cell));
  let level = { side, walls, goals, boxes: goals.toSorted((a, b) => a - b), player };
  for (let pull = 0; pull < PULLS; pull++) {
    const offset = offsetOf(level, random.pick(MOVES));
    if (!isFree(level, level.player + offset)) continue;
    const boxes = shifted(level.boxes, level.player - offset, level.player);
    level = { ...level, boxes, player: level.player + offset };
  }
  return isSolved(level) ? start(settings, random) : level;
}

/** In the usual marks of Sokoban levels. @type {(level: Level) => string[]} */
function rowsOf({ side, walls, goals, boxes, player }) {
  const marks = Array.from({ length: side * side }, (_, cell) => {
    const [plain, onGoal] = cell === player ? "@+" : boxes.includes(cell) ? "$*" : "-.";
    return walls.includes(cell) ? "#" : goals.includes(cell) ? onGoal : plain;
  });
  return Array.from({ length: side }, (_, row) =>
    marks.slice(row * side, (row + 1) * side).join(""),
  );
}

const GOAL = /** @type {const} */ ({ kind: "square", outline: "green", size: 0.8 });
const BOX = /** @type {const} */ ({ kind: "square", color: "amber", size: 0.6 });
const PLAYER = /** @type {const} */ ({ kind: "disc", color: "blue" });

export const sokoban = defineTask({
  name: "sokoban",
  description: "push every box onto a goal",
  settings: z.object({
    side: z.int().min(6).max(8).default(6).describe("cells along a side, with the walls"),
    boxes: z.int().min(1).max(2).default(1).describe("how many boxes"),
  }),
  instructions: `You play Sokoban. Push every box onto a goal. You cannot pull a box, or push two.
# is a wall, - floor, $ a box, . a goal, * a box on a goal, @ you, and + you on a goal.
Your moves are up, down, left and right.`,
  start,
  describe: (level) => rowsOf(level).join("\n"),
  legalActions,
  apply,
  ending: (level) => (isSolved(level) ? "success" : solve(level) ? undefined : "deadlock"),
  check: obstacleTo,
  stepLimit: () => 100,
  teacher(level) {
    const moves = solve(level) ?? [];
    const left = level.boxes.filter((box) => !level.goals.includes(box)).length;
    return {
      action: moves[0] ?? "",
      orient: `boxes off their goals: ${left}.`,
      decide: `a shortest solution is ${moves.join(" ")}.`,
    };
  },
  figures: ({ start: first, state, steps }) => ({
    "Boxes placed": state.boxes.filter((box) => state.goals.includes(box)).length,
    "Shortest solution": isSolved(state) && steps.length === solve(first)?.length,
  }),
  picture: (level) => ({
    grid: rowsOf(level),
    legend: {
      "-": [],
      ".": [GOAL],
      $: [BOX],
      "*": [GOAL, BOX],
      "@": [PLAYER],
      "+": [GOAL, PLAYER],
    },
    trail: [Math.floor(level.player / level.side), level.player % level.side],
    caption: "Disc: the player. Filled squares: boxes. Hollow squares: goals.",
  }),
});

export default { tasks: [sokoban] };
