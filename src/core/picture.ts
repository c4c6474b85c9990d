/** What a task shows of itself. It is data, so a page draws it with none of the task's code. */

/** `[row, col]`, from 0 at the top left. */
export type Square = readonly [row: number, col: number];

/** Each has a light and a dark form, and the hues stay apart under colour blindness. */
export const COLORS = ["blue", "red", "green", "amber", "ink", "faint", "white", "black"] as const;
export type Color = (typeof COLORS)[number];

export interface Look {
  readonly kind: "square" | "disc" | "text";
  /** Left out, a square or a disc is hollow. */
  readonly color?: Color;
  readonly outline?: Color;
  /** In cells. */
  readonly size?: number;
  readonly text?: string;
  readonly opacity?: number;
}

export interface Line {
  readonly kind: "line";
  readonly through: readonly Square[];
  readonly color: Color;
  readonly dash?: "dotted" | "dashed";
}

export type Shape = (Look & { readonly at: Square }) | Line;

/** Squares are drawn first, then lines, discs and texts. */
export interface Picture {
  /** Shown as it is, in a fixed-width font. */
  readonly text?: string;
  /** A character for each cell. Unless `legend` has it, `#` is a wall and `.` or a space is empty. */
  readonly grid?: readonly string[];
  readonly legend?: Readonly<Record<string, readonly Look[]>>;
  readonly checkered?: boolean;
  readonly rowNames?: readonly string[];
  readonly colNames?: readonly string[];
  readonly shapes?: readonly Shape[];
  /** A line joins this square to those of the episode's earlier steps. */
  readonly trail?: Square;
  /** Says what the picture shows, to a screen reader. */
  readonly label?: string;
  readonly caption?: string;
  /** For a question: whether the step's answer, though legal, is wrong. */
  readonly isWrong?: boolean;
}

export interface Table {
  readonly title: string;
  readonly head: readonly string[];
  readonly rows: readonly (readonly string[])[];
  readonly note?: string;
  /** Published figures under the same headings, which `soda export --paper` adds. */
  readonly paperRows?: readonly (readonly string[])[];
}

/** A mark of Observable Plot, with the rows and the options that it takes there. */
export interface Mark {
  readonly kind: "dot" | "line" | "link" | "arrow" | "rect" | "text";
  readonly rows: readonly object[];
  readonly options: Readonly<Record<string, string | number>>;
}

export interface Chart {
  readonly title: string;
  readonly marks: readonly Mark[];
  /** Plot's options, such as `width` or the scale `x`. */
  readonly options?: Readonly<Record<string, unknown>>;
}

/** The options of a mark whose rows have these fields. */
export const XY = { x: "x", y: "y" };
export const ENDS = { x1: "x1", y1: "y1", x2: "x2", y2: "y2" };

export interface Choice extends Omit<Chart, "options"> {
  /** Options that show just its part of the chart. The reader can turn them off. */
  readonly zoom?: Chart["options"];
  readonly texts?: readonly (readonly [label: string, text: string])[];
}

export interface Gallery {
  readonly title: string;
  readonly note?: string;
  readonly charts: readonly Chart[];
  /** The reader picks one, whose marks are laid over the first chart. */
  readonly choices?: readonly Choice[];
}

export type Panel = Table | Gallery;

/** How every task marks a move that was not carried out. */
export const refusedMove = (from: Square, to: Square): Shape[] => [
  { kind: "line", through: [from, to], color: "red", dash: "dashed" },
  { kind: "text", at: to, text: "✕", color: "red", outline: "white", size: 0.6 },
];

/** A question, with whether it was answered rightly. */
export function questionPicture(text: string, right: string, given: string | null): Picture {
  if (given === null) return { text, caption: `No answer. ${right} is right.`, isWrong: false };
  const caption =
    given === right ? `✓ ${right} is right.` : `✕ It answered ${given}; ${right} is right.`;
  return { text, caption, isWrong: given !== right };
}

/** What a task adds about a whole episode. */
export interface Recap {
  readonly lines?: readonly (readonly [label: string, text: string])[];
  /** The state after the last step. */
  readonly picture?: Picture | undefined;
}
