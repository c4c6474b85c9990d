import { at } from "../../../../core/errors.ts";
import type { Word } from "../../../../core/teaching/example.ts";
import { wholeNumbers } from "../../../../core/teaching/vocabulary.ts";
import { tuple } from "../arithmetic.ts";
import { bearingOf, type Point, travel } from "../formulas.ts";
import type { Kind } from "../kind.ts";

const STEPS = { N: [0, 1], E: [1, 0], S: [0, -1], W: [-1, 0] } as const;
type Step = keyof typeof STEPS;
const WAYS = Object.keys(STEPS) as Step[];
const [FEWEST_STEPS, MOST_STEPS] = [5, 15];
const MAX_START = 9;

/** A point of whole numbers is two words, `(x` and `,y)`. */
export function pointWords(min: number, max: number): { words: Word[]; openings: Word[] } {
  const values = wholeNumbers(min, max);
  return {
    openings: values.map((x) => ({ text: ` (${x}`, parts: [`x ${x}`] })),
    words: values.map((y) => ({ text: `,${y})`, parts: [`y ${y}`] })),
  };
}

const points = pointWords(-MOST_STEPS, MAX_START + MOST_STEPS);
const numbered = (steps: readonly Step[]): string[] => steps.map((step, i) => `${i + 1}:${step}`);
const after = ([x, y]: Point, step: Step): Point => [x + STEPS[step][0], y + STEPS[step][1]];

export const memoryPath: Kind<Point, Step[]> = {
  rules:
    "A point is (x,y). Steps are numbered, and each is one unit: N adds to y, S takes from y, E adds to x and W takes from x.",
  openings: points.openings,
  words: [
    ...points.words,
    ...wholeNumbers(1, MOST_STEPS).flatMap((n) =>
      WAYS.map((way) => ({ text: ` ${n}:${way}`, parts: [`step ${n}`, way] })),
    ),
  ],
  scene: (random) => [random.int(0, MAX_START), random.int(0, MAX_START)],
  move: (_, random) =>
    Array.from({ length: random.int(FEWEST_STEPS, MOST_STEPS) }, () => random.pick(WAYS)),
  vary: (steps, random) => steps.map((step) => (random.float() < 0.4 ? random.pick(WAYS) : step)),
  answer: (start, steps) =>
    tuple(
      travel(
        start,
        steps.map((step) => [bearingOf(step), 1]),
      ),
      0,
    ),
  wordings(start, steps) {
    const [from, list] = [tuple(start, 0), numbered(steps).join(" ")];
    return [
      `You start at ${from} and walk ${list}. Where do you end?`,
      `A robot leaves ${from} with the orders ${list}. Where does it stop?`,
      `A counter lies on ${from} and is then moved ${list}. Which point is it on now?`,
      `From its nest at ${from} an ant goes ${list}. Which point has it reached?`,
    ];
  },
  work(start, steps, sheet) {
    let point = start;
    const trail = numbered(steps).map((name, i) => {
      point = after(point, at(steps, i));
      return `${name} ${tuple(point, 0)}`;
    });
    sheet.note(`from ${tuple(start, 0)} ${trail.join(" ")}`);
    return { observed: `a walk from ${tuple(start, 0)}`, result: tuple(point, 0) };
  },
  holds(step, question) {
    const orders = question.match(/\d+:[NESW]/g) ?? [];
    const [start = "", x, y] = /\((\d+),(\d+)\)/.exec(question) ?? [];
    let point: Point = [Number(x), Number(y)];
    const trail = orders.map((order) => {
      point = travel(point, [[bearingOf(order.slice(-1) as Step), 1]]);
      return `${order} ${tuple(point, 0)}`;
    });
    return step === `from ${start} ${trail.join(" ")}`;
  },
};
