/** What a study adds to its report, as plain data. The page draws it, and all text stays text. */

export type Point = readonly [x: number, y: number];

interface Titled {
  readonly title: string;
  readonly note?: string | undefined;
}

export interface TablePanel extends Titled {
  readonly kind: "table";
  readonly columns: readonly string[];
  readonly rows: readonly (readonly string[])[];
}

/** Both axes have one scale, and y points up. Maps that follow each other stand side by side. */
export interface MapPanel extends Titled {
  readonly kind: "map";
  readonly xLabel?: string;
  readonly yLabel?: string;
  /** Thin and grey. */
  readonly edges?: readonly { readonly from: Point; readonly to: Point }[];
  /** `value` colours a point, on a scale named by `valueLabel`. `name` shows on hovering, `label` always. */
  readonly points?: readonly {
    readonly at: Point;
    readonly name?: string;
    readonly label?: string;
    readonly value?: number;
  }[];
  /** Squares of side 1, coloured by `value`. */
  readonly heat?: readonly { readonly at: Point; readonly value: number }[];
  readonly valueLabel?: string;
  /** Each label has its own colour and a place in the legend. */
  readonly paths?: readonly { readonly label: string; readonly points: readonly Point[] }[];
}

export type Panel = TablePanel | MapPanel;
