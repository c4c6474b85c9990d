import type { Random } from "../../../../core/random.ts";
import { fixed, type Sheet, tuple, unsigned } from "../arithmetic.ts";
import { courseBetween, type Point } from "../formulas.ts";
import { drawDecimal, drawNear, type Kind } from "../kind.ts";

const FIELD = [0, 10] as const;

export const drawPoint = (random: Random): Point => [
  drawDecimal(random, ...FIELD, 2),
  drawDecimal(random, ...FIELD, 2),
];

export function workOffsets(from: Point, to: Point, sheet: Sheet): [east: string, north: string] {
  const offset = (name: string, axis: 0 | 1): string =>
    sheet.sum(name, `${fixed(to[axis], 2)} - ${fixed(from[axis], 2)}`, 2);
  return [offset("dx", 0), offset("dy", 1)];
}

export function workDistance(east: string, north: string, sheet: Sheet, digits: number): string {
  // A short distance would be lost in two decimals of its square.
  const decimals = Math.hypot(Number(east), Number(north)) < 1 ? 4 : 2;
  const across = sheet.sum("dx squared", `${unsigned(east)}^2`, decimals);
  const up = sheet.sum("dy squared", `${unsigned(north)}^2`, decimals);
  const total = sheet.sum("total", `${across} + ${up}`, decimals);
  return sheet.sum("distance", `sqrt(${total})`, digits);
}

export const objectDistance: Kind<Point, Point> = {
  rules:
    "A point is (x, y) on a flat plane. Distance is in a straight line. Choose the nearest option.",
  tolerance: 0.018,
  scene: drawPoint,
  move: (_, random) => drawPoint(random),
  vary: ([x, y], random) => [
    drawNear(random, x, 1.5, FIELD, 2),
    drawNear(random, y, 1.5, FIELD, 2),
  ],
  answer: (p, q) => fixed(courseBetween(p, q)[1], 2),
  wordings(p, q) {
    const [from, to] = [tuple(p, 2), tuple(q, 2)];
    return [
      `P is at ${from} and Q is at ${to}. How far apart are they?`,
      `A lamp stands at ${from} and a chair at ${to}. What is the distance between them?`,
      `A rope is pulled tight from ${from} to ${to}. How long is it?`,
      `A bee flies straight from ${from} to ${to}. How far does it fly?`,
    ];
  },
  work: (p, q, sheet) => ({
    observed: `from ${tuple(p, 2)} to ${tuple(q, 2)}`,
    result: workDistance(...workOffsets(p, q, sheet), sheet, 2),
  }),
};
