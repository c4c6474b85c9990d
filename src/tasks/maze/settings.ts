import { z } from "zod";
import { decimal, toggle, whole } from "../../io/fields.ts";
import { setting, text } from "../../io/flag-help.ts";
import { dataSettings } from "../../runs/data.ts";
import { type CommonSettings, MAX_EPISODES } from "../../runs/settings.ts";
import { armSettings } from "./arm/settings.ts";
import { type MazeShape, MIN_FREE_CELLS, obstacleRange, type Range } from "./rules/generate.ts";
import { Grid, MAX_SIDE } from "./rules/grid.ts";

export const DEFAULT_TRIALS = 50;
const DEFAULT_SIZE = 5;
const MAX_DENSITY = 0.8;

/** `3`, or `2-5`, with both ends inside the limits. */
function rangeOf(
  spelled: string,
  number: RegExp,
  [least, most]: Range,
  divisor = 1,
): Range | undefined {
  const ends = spelled.split(/-|–|\.\.|to/).map((end) => end.trim());
  if (ends.length > 2 || !ends.every((end) => number.test(end))) return undefined;
  const [min = Number.NaN, max = min] = ends.map((end) => Number(end) / divisor);
  return least <= min && min <= max && max <= most ? [min, max] : undefined;
}

type Spelled = string | number;

function sizeOf(spelled: Spelled): Pick<MazeShape, "rows" | "cols"> | undefined {
  const sides = String(spelled)
    .split(/[x×]/i)
    .map((side) => rangeOf(side, /^\d+$/, [1, MAX_SIDE]));
  const [rows, cols] = [sides[0], sides.at(-1)];
  return rows && cols && sides.length <= 2 && rows[1] * cols[1] >= MIN_FREE_CELLS
    ? { rows, cols }
    : undefined;
}

const obstaclesOf = (spelled: Spelled): Range | undefined =>
  rangeOf(String(spelled), /^\d+$/, [0, MAX_SIDE ** 2]);

function densityOf(spelled: Spelled): Range | undefined {
  const divisor = String(spelled).includes("%") ? 100 : 1;
  return rangeOf(String(spelled).replaceAll("%", ""), /^\d*\.?\d+$/, [0, MAX_DENSITY], divisor);
}

function spelledAs(
  read: (spelled: Spelled) => unknown,
  error: string,
): z.ZodOptional<z.ZodType<Spelled, Spelled>> {
  return z
    .union([z.string(), z.number()], { error })
    .refine((spelled) => read(spelled) !== undefined, {
      error: ({ input }) => `${error}, got ${JSON.stringify(input)}`,
      abort: true,
    })
    .optional();
}

const shapeSettings = {
  size: setting(
    spelledAs(
      sizeOf,
      `expected a size like 5, 4x7 or 3-9, with sides up to ${MAX_SIDE} and at least ${MIN_FREE_CELLS} cells`,
    ),
    {
      value: "size",
      text: `the size: N, ROWSxCOLS, or a range like 3-9 that is drawn for each side; at most ${MAX_SIDE} (default: ${DEFAULT_SIZE})`,
    },
  ),
  obstacles: setting(spelledAs(obstaclesOf, "expected a count like 3, or a range like 2-5"), {
    value: "count",
    text: "how many cells are blocked: a count, or a range like 2-5",
  }),
  density: setting(
    spelledAs(densityOf, `expected a share up to ${MAX_DENSITY}, like 0.2, 0.1-0.3 or 10-30%`),
    {
      value: "share",
      text: `the share of cells blocked, up to ${MAX_DENSITY}, or a range like 10-30% (default: 0.08-0.2)`,
    },
  ),
};

type ShapeSettings = z.output<z.ZodObject<typeof shapeSettings>>;

export function shapeOf({ size = DEFAULT_SIZE, obstacles, density }: ShapeSettings): MazeShape {
  const sides = sizeOf(size);
  if (!sides) throw new RangeError(`unchecked size ${size}`);
  return {
    ...sides,
    obstacles: obstacles === undefined ? undefined : obstaclesOf(obstacles),
    density: density === undefined ? undefined : densityOf(density),
  };
}

function checkShape(settings: ShapeSettings, context: z.RefinementCtx): void {
  const refuse = (key: string, message: string): void =>
    context.addIssue({ code: "custom", path: [key], message });
  if (settings.obstacles !== undefined && settings.density !== undefined) {
    return refuse("density", "give obstacles or density, not both");
  }
  const shape = shapeOf(settings);
  const smallest = Math.max(MIN_FREE_CELLS, shape.rows[0] * shape.cols[0]);
  const largest = shape.rows[1] * shape.cols[1];
  for (const [cells, count] of [
    [smallest, obstacleRange(shape, smallest)[0]],
    [largest, shape.obstacles?.[1] ?? 0],
  ] as const) {
    if (count <= cells - MIN_FREE_CELLS) continue;
    return refuse(
      settings.density === undefined ? "obstacles" : "density",
      `${count} obstacles in ${cells} cells leave no room for the arm, the object and the target`,
    );
  }
}

/** A path, a drawing with a line for each row, or the fields of a YAML or JSON map. */
const mapGiven = z.union([text(), z.record(z.string(), z.unknown())]);
export type MapGiven = z.output<typeof mapGiven>;

export const mazeSettings = z
  .strictObject({
    trials: setting(whole(1, MAX_EPISODES).optional(), {
      value: "n",
      text: `how many mazes to play; with --map, only the first ones (default: ${DEFAULT_TRIALS}, or every map)`,
    }),
    ...shapeSettings,
    practice: setting(toggle().optional(), {
      text: "play mazes of the kind kept for training, to learn from with soda data from-run",
    }),
    map: setting(
      z
        .union([mapGiven, z.array(mapGiven).min(1)], {
          error: "expected a file, a folder, a map or a list of them",
        })
        .optional(),
      {
        value: "path",
        text: "map files or folders, in place of generated mazes",
        input: true,
        many: true,
      },
    ),
    ...armSettings,
  })
  .superRefine((settings, context) => {
    if (settings.map === undefined) return checkShape(settings, context);
    const clash = (["size", "obstacles", "density", "practice"] as const).find(
      (key) => settings[key] !== undefined && settings[key] !== false,
    );
    if (clash)
      context.addIssue({
        code: "custom",
        path: [clash],
        message: "applies to generated mazes, not to a map",
      });
  });

export type MazeSettings = z.output<typeof mazeSettings> & CommonSettings;

export const mazeDataSettings = z
  .strictObject({
    ...shapeSettings,
    corridors: setting(decimal(0, 1).default(0.15), {
      value: "share",
      text: "the share of layouts made of corridors and walls, at any density",
    }),
    ...dataSettings,
  })
  .superRefine(checkShape);

export const stepLimit = ({ grid }: { readonly grid: Grid }): number => 4 * grid.rows * grid.cols;
