import { at } from "../../../../core/errors.ts";
import { fixed, numbersIn, tuple } from "../arithmetic.ts";
import { type Point, slide } from "../formulas.ts";
import { drawDecimal, drawNear, type Kind } from "../kind.ts";
import { pointWords } from "./walk.ts";

const MAX = 8;
const DISTANCES = [0.5, 5] as const;
/** Nearer than this to a half, rounded working could end in the other cell. */
const HALF_MARGIN = 0.04;

type Slide = readonly [distance: number, degrees: number];

const slid = (from: Point, [distance, degrees]: Slide): Point =>
  slide(from, distance, degrees, MAX);

export const coordinateMoves: Kind<Point, Slide> = {
  rules: `A position is (x,y) on a screen: 0° is right (+x), 90° is down (+y), 180° is left and 270° is up. After each move, a coordinate below 0 becomes 0 and one above ${MAX} becomes ${MAX}. The next move starts from that exact position; only the answer is rounded to the nearest whole numbers.`,
  ...pointWords(0, MAX),
  scene: (random) => [random.int(0, MAX), random.int(0, MAX)],
  move: (_, random) => [drawDecimal(random, ...DISTANCES, 1), random.int(0, 359)],
  vary: ([distance, degrees], random) => [
    drawNear(random, distance, 1.2, DISTANCES, 1),
    (degrees + 360 + random.int(-35, 35)) % 360,
  ],
  answer(from, move) {
    const to = slid(from, move);
    return to.some((value) => Math.abs((value % 1) - 0.5) < HALF_MARGIN) ? undefined : tuple(to, 0);
  },
  next: slid,
  wordings(from, [distance, degrees], turn) {
    const [start, how] = [tuple(from, 0), `${fixed(distance, 1)} units at ${degrees}°`];
    if (turn > 0)
      return [
        `It then moves ${how}. Where is it now?`,
        `Next it slides ${how}. What is its position?`,
        `It goes on by ${how}. Where does it stop?`,
      ];
    return [
      `A dot starts at ${start} and moves ${how}. Where is it now?`,
      `A cursor rests on ${start} and is dragged ${how}. What is its position?`,
      `A puck leaves ${start} and slides ${how}. Where does it stop?`,
    ];
  },
  work(from, [distance, degrees], sheet, kept = tuple(from, 0)) {
    const length = fixed(distance, 1);
    const moved = (name: string, part: string, axis: number): string => {
      const share = sheet.sum("share", `${part}(${degrees})`, 3);
      const offset = sheet.sum(`d${name}`, `${length} * ${share}`, 2);
      const free = sheet.sum(name, `${at(numbersIn(kept), axis)} + ${offset}`, 2);
      if (Number(free) < 0) return sheet.sum(name, `max(${free}, 0)`, 2);
      return Number(free) > MAX ? sheet.sum(name, `min(${free}, ${MAX})`, 2) : free;
    };
    const exact = [moved("x", "cos", 0), moved("y", "sin", 1)];
    const cell = exact.map((value) => sheet.sum("nearest", `round(${value})`, 0));
    return {
      observed: `a move of ${length} at ${degrees}°`,
      result: tuple(cell, 0),
      kept: tuple(exact, 2),
    };
  },
};
