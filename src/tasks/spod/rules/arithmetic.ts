/** The sums that gold reasoning writes out, as `name = expression = value`. Angles are degrees. */
import { RADIANS_PER_DEGREE } from "./formulas.ts";

const FUNCTIONS = new Map<string, (...values: number[]) => number>([
  ["sqrt", Math.sqrt],
  ["min", Math.min],
  ["max", Math.max],
  ["round", Math.round],
  ["sin", (degrees) => Math.sin(degrees * RADIANS_PER_DEGREE)],
  ["cos", (degrees) => Math.cos(degrees * RADIANS_PER_DEGREE)],
  ["atan", (ratio) => Math.atan(ratio) / RADIANS_PER_DEGREE],
]);

/** NaN for anything but numbers, `+ - * / ^`, brackets, `pi` and the functions above. */
export function evaluate(expression: string): number {
  const tokens = expression.match(/[\d.]+|[a-z]+|\S/g) ?? [];
  let next = 0;
  const take = (token: string): boolean => tokens[next] === token && ++next > 0;
  const atom = (): number => {
    if (take("pi")) return Math.PI;
    const apply = tokens[next] === "(" ? Number : FUNCTIONS.get(tokens[next++] ?? "");
    if (!apply) return Number(tokens[next - 1]);
    if (!take("(")) return Number.NaN;
    const values = [sum()];
    while (take(",")) values.push(sum());
    return take(")") ? apply(...values) : Number.NaN;
  };
  const power = (): number => {
    if (take("-")) return -power();
    const base = atom();
    return take("^") ? base ** power() : base;
  };
  const product = (): number => {
    for (let value = power(); ; ) {
      if (take("*")) value *= power();
      else if (take("/")) value /= power();
      else return value;
    }
  };
  const sum = (): number => {
    for (let value = product(); ; ) {
      if (take("+")) value += product();
      else if (take("-")) value -= product();
      else return value;
    }
  };
  const value = sum();
  return next === tokens.length ? value : Number.NaN;
}

/** Never writes a negative zero. */
export function fixed(value: number, digits: number): string {
  const text = value.toFixed(digits);
  return Number(text) === 0 ? text.replace("-", "") : text;
}

export function tuple(values: readonly (number | string)[], digits: number): string {
  return `(${values.map((value) => fixed(Number(value), digits)).join(digits > 0 ? ", " : ",")})`;
}

export const unsigned = (value: string): string => value.replace("-", "");

const NUMBER = /-?\d+(?:\.\d+)?/g;

export const numbersIn = (text: string): string[] => text.match(NUMBER) ?? [];

/** The same words, and each number within `tolerance` of its counterpart. */
export function agree(a: string, b: string, tolerance: number): boolean {
  if (tolerance === 0) return a === b;
  if (a.replace(NUMBER, "#") !== b.replace(NUMBER, "#")) return false;
  const others = numbersIn(b);
  return numbersIn(a).every((own, i) => Math.abs(Number(own) - Number(others[i])) <= tolerance);
}

/** Numbers that working may use although no question gives them. */
export const CONSTANTS = { tanHalfSector: "0.414", diagonal: "0.7071", kmPerDegree: "111.19" };

/** The working of one turn. Later sums use the rounded values that it shows, as a reader would. */
export class Sheet {
  readonly steps: string[] = [];

  /** Writes a sum, and gives its value as written. */
  sum(name: string, expression: string, digits: number): string {
    const value = fixed(evaluate(expression), digits);
    this.note(`${name} = ${expression} = ${value}`);
    return value;
  }

  note(step: string): void {
    this.steps.push(step);
  }
}
