import { at } from "../../../../core/errors.ts";
import type { Random } from "../../../../core/random.ts";
import { fixed, numbersIn, tuple } from "../arithmetic.ts";
import { rotate, type Vector } from "../formulas.ts";
import type { Kind } from "../kind.ts";

const FORWARD: Vector = [1, 0, 0];
const AXES = ["x", "y", "z"];

interface Rotation {
  readonly axis: Vector;
  readonly degrees: number;
}

/** Uniform over the sphere, to three decimals. */
function drawAxis(random: Random): Vector {
  const [z, around] = [2 * random.float() - 1, 2 * Math.PI * random.float()];
  const radius = Math.sqrt(1 - z * z);
  const rounded = (value: number): number => Number(fixed(value, 3));
  return [rounded(radius * Math.cos(around)), rounded(radius * Math.sin(around)), rounded(z)];
}

const rotated = (vector: Vector, { axis, degrees }: Rotation): Vector =>
  rotate(vector, axis, degrees);

/** One turn of it is MR, and a dialogue is MRM. */
export const mentalRotation: Kind<Vector, Rotation> = {
  rules:
    "A vector is (x, y, z) in a right-handed frame. Each axis is a unit vector fixed in that frame. A rotation is counterclockwise as seen from the axis's tip, and follows any earlier one. Choose the nearest option.",
  tolerance: 0.02,
  scene: () => FORWARD,
  move: (_, random) => ({ axis: drawAxis(random), degrees: random.int(1, 359) }),
  answer: (vector, rotation) => tuple(rotated(vector, rotation), 3),
  next: rotated,
  wordings(vector, { axis, degrees }, turn) {
    const [start, how] = [tuple(vector, 0), `${degrees}° about ${tuple(axis, 3)}`];
    if (turn > 0)
      return [
        `It is then rotated ${how}. Where does it point now?`,
        `Next it turns ${how}. What is its direction?`,
        `Another rotation follows, of ${how}. Which way does it face?`,
      ];
    return [
      `A cube faces ${start}. It is rotated ${how}. Which way does it face now?`,
      `An arrow points along ${start} and is turned ${how}. Where does it point?`,
      `A probe's antenna has the direction ${start}. The probe rolls ${how}. What is the antenna's direction?`,
    ];
  },
  work(_, { axis, degrees }, sheet, kept = tuple(FORWARD, 0)) {
    const cyclic = (values: readonly string[]) => (i: number) => at(values, i % AXES.length);
    const [k, v] = [cyclic(numbersIn(tuple(axis, 3))), cyclic(numbersIn(kept))];
    const cos = sheet.sum("c", `cos(${degrees})`, 3);
    const sin = sheet.sum("s", `sin(${degrees})`, 3);
    const dot = sheet.sum("dot", AXES.map((__, i) => `${k(i)} * ${v(i)}`).join(" + "), 3);
    const along = sheet.sum("along", `${dot} * (1 - ${cos})`, 3);
    const parts = AXES.map((name, i) => {
      const product = `${k(i + 1)} * ${v(i + 2)} - ${k(i + 2)} * ${v(i + 1)}`;
      const cross = sheet.sum(`cross ${name}`, product, 3);
      return sheet.sum(name, `${v(i)} * ${cos} + ${cross} * ${sin} + ${k(i)} * ${along}`, 3);
    });
    const result = tuple(parts, 3);
    return { observed: `a turn of ${degrees}° about ${tuple(axis, 3)}`, result, kept: result };
  },
};
