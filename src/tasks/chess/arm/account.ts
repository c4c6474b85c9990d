/** Says where the pieces are: to the operator, and in an episode's row. */
import { separation } from "../../../robot/geometry.ts";
import type { RestingPlace, RigMeasurements } from "../../../robot/rig.ts";
import { type Board, drawBoard, placementOf, SQUARES } from "../rules/board.ts";
import { type Layout, type Piece, type Place, spellPlace } from "./pieces.ts";
import { type ChessRobot, placeUnder, spotOf } from "./table.ts";

export interface InTransit {
  readonly piece: Piece;
  readonly from: Place;
  readonly to: Place;
  readonly is: Place | "held" | "dropped";
}

/** `pieces` in `episodes.jsonl`: what the arm's own senses tell. */
export interface PiecesFacts {
  readonly placement: string;
  /** The tray's rows, spelled like the ranks of a FEN. */
  readonly tray: string;
  /** After a carry that was cut short. `is` names a place, or is `held` or `dropped`. */
  readonly inTransit?: Readonly<Record<"piece" | "from" | "to" | "is", string>>;
}

/** `physics` in `episodes.jsonl`: where the pieces really lie. */
export interface PhysicsFacts {
  readonly badContacts: number;
  readonly placement: string;
  /** The furthest that a standing piece is from the middle of its place. */
  readonly pieceErrorM: number;
  /** The pieces that do not stand by themselves on a place. */
  readonly strays: readonly RestingPlace[];
}

const rounded = (metres: number): number => Number(metres.toFixed(5));

function squaresOf(layout: Layout): Pick<Board, "pieces"> {
  return { pieces: SQUARES.map((square) => layout[square]?.letter ?? "") };
}

function trayRows({ tray: { rows, cols } }: ChessRobot, layout: Layout): string[][] {
  const marks = layout.slice(SQUARES.length).map((piece) => piece?.letter ?? ".");
  return Array.from({ length: rows }, (_, row) => marks.slice(row * cols, (row + 1) * cols));
}

export function drawTable(robot: ChessRobot, layout: Layout): string {
  const tray = trayRows(robot, layout).map((row) => `   ${row.join(" ")}`);
  return `${drawBoard(squaresOf(layout))}\nThe tray, with tray 1 at the top left:\n${tray.join("\n")}`;
}

export function piecesFacts(
  robot: ChessRobot,
  believed: Layout,
  transit: InTransit | undefined,
): PiecesFacts {
  let layout = transit ? believed.with(transit.from, undefined) : believed;
  if (typeof transit?.is === "number") layout = layout.with(transit.is, transit.piece);
  return {
    placement: placementOf(squaresOf(layout)),
    tray: trayRows(robot, layout)
      .map((row) => row.join("").replace(/\.+/g, (gap) => String(gap.length)))
      .join("/"),
    ...(transit && {
      inTransit: {
        piece: transit.piece.name,
        from: spellPlace(transit.from),
        to: spellPlace(transit.to),
        is: typeof transit.is === "number" ? spellPlace(transit.is) : transit.is,
      },
    }),
  };
}

/** Of `layout` only the pieces' names and letters are used. Their places are measured. */
export function physicsFacts(
  robot: ChessRobot,
  layout: Layout,
  { badContacts, places }: RigMeasurements,
): PhysicsFacts {
  const found: (Piece | undefined)[] = [];
  const strays: RestingPlace[] = [];
  let errorM = 0;
  for (const resting of places) {
    const { name, baseM, held, toppled } = resting;
    const place = held || toppled ? undefined : placeUnder(robot, baseM);
    if (place === undefined || found[place]) {
      strays.push({ ...resting, baseM: [rounded(baseM[0]), rounded(baseM[1]), rounded(baseM[2])] });
      continue;
    }
    found[place] = layout.find((piece) => piece?.name === name);
    errorM = Math.max(errorM, separation(baseM, spotOf(robot, place)));
  }
  const placement = placementOf(squaresOf(found));
  return { badContacts, placement, pieceErrorM: rounded(errorM), strays };
}
