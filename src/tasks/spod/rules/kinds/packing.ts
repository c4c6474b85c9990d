import { fixed } from "../arithmetic.ts";
import { freeArea, type Point } from "../formulas.ts";
import { drawDecimal, type Kind } from "../kind.ts";

const SHAPES = 5;

interface Shapes {
  readonly rectangles: readonly Point[];
  readonly radii: readonly number[];
}

/** Lays their bounding boxes out in rows, tallest first. If that works, they surely fit. */
function fitInside([width, height]: Point, { rectangles, radii }: Shapes): boolean {
  const boxes = [...rectangles, ...radii.map((radius): Point => [2 * radius, 2 * radius])];
  let [left, top] = [width, 0];
  for (const [w, h] of boxes.sort((a, b) => b[1] - a[1])) {
    if (left + w > width) [left, top] = [0, top + h];
    left += w;
  }
  return top <= height;
}

const sides = (size: Point, by: string): string => size.map((side) => fixed(side, 2)).join(by);

export const packingShapes: Kind<Point, Shapes> = {
  rules:
    "All the shapes lie flat inside the area, and none overlaps another. Choose the nearest option.",
  tolerance: 0.1,
  scene: (random) => [drawDecimal(random, 7, 12, 2), drawDecimal(random, 7, 12, 2)],
  move(_, random) {
    const side = (): number => drawDecimal(random, 1, 3, 2);
    const circles = random.int(1, SHAPES - 1);
    return {
      rectangles: Array.from({ length: SHAPES - circles }, () => [side(), side()]),
      radii: Array.from({ length: circles }, () => drawDecimal(random, 0.5, 2, 2)),
    };
  },
  answer: (area, shapes) =>
    fitInside(area, shapes) ? fixed(freeArea(area, shapes.rectangles, shapes.radii), 2) : undefined,
  wordings(area, { rectangles, radii }) {
    const size = sides(area, " by ");
    const list = [
      ...rectangles.map((rectangle) => `a rectangle ${sides(rectangle, " by ")}`),
      ...radii.map((radius) => `a circle of radius ${fixed(radius, 2)}`),
    ].join(", ");
    return [
      `A tray ${size} holds ${list}. How much of its area is free?`,
      `From a sheet ${size} we cut ${list}. What area is left?`,
      `A floor measures ${size}. Its rugs are ${list}. What area is bare?`,
    ];
  },
  work(area, { rectangles, radii }, sheet) {
    const whole = sheet.sum("whole", sides(area, " * "), 2);
    const parts = [
      ...rectangles.map((rectangle) => sheet.sum("rectangle", sides(rectangle, " * "), 2)),
      ...radii.map((radius) => sheet.sum("circle", `pi * ${fixed(radius, 2)}^2`, 2)),
    ];
    return {
      observed: `an area ${sides(area, " by ")}, with shapes to take away`,
      result: parts.reduce((left, part) => sheet.sum("left", `${left} - ${part}`, 2), whole),
    };
  },
};
