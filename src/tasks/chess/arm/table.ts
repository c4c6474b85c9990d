/** Chess's part of a robot file: a board, a tray beside it, and the sizes of the pieces. */
import { z } from "zod";
import { decimal, whole } from "../../../io/fields.ts";
import { add, type Vec3 } from "../../../robot/geometry.ts";
import { padGapM } from "../../../robot/grippers/models.ts";
import type { Solid } from "../../../robot/rig.ts";
import { type Flaw, latticeFields, robotFields, sizeM } from "../../../robot/robot.ts";
import type { Furnishing } from "../../../robot/robot-file.ts";
import {
  cellsOf,
  cellUnder,
  centreOf,
  contains,
  type Lattice,
  type TableCell,
} from "../../../robot/table.ts";
import { Tabletop } from "../../../robot/tabletop.ts";
import type { Workcell } from "../../../robot/workcell.ts";
import { homeFlaw, latticeFlaw, reachFlaw } from "../../../robot/workcell-check.ts";
import { fileOf, rankOf, SQUARES } from "../rules/board.ts";
import {
  isSquare,
  KINDS,
  kindName,
  type Layout,
  type Place,
  spellPlace,
  trayNeeded,
} from "./pieces.ts";

const MARGIN_M = 0.002;
/** What `Tabletop` leaves between any two things. */
const TABLETOP_MARGIN_M = 0.001;
const MAX_TRAY_SIDE = 64;

const piece = z.strictObject({
  widthM: sizeM,
  heightM: sizeM,
  graspM: sizeM.optional(),
  massKg: decimal(0.001, 50).optional(),
  friction: decimal(0, 5).optional(),
});
const schema = z.strictObject({
  ...robotFields,
  board: z.strictObject(latticeFields),
  tray: z.strictObject({
    rows: whole(1, MAX_TRAY_SIDE),
    cols: whole(1, MAX_TRAY_SIDE),
    ...latticeFields,
    spares: z
      .string({ error: "expected FEN letters, such as Qq" })
      .trim()
      .regex(/^[qrbn]*$/i, "expected some of the letters QRBN for White and qrbn for Black")
      .nullish(),
  }),
  pieces: z.strictObject({
    king: piece,
    queen: piece,
    rook: piece,
    bishop: piece,
    knight: piece,
    pawn: piece,
  }),
  heights: z.strictObject({ graspM: sizeM, travelM: sizeM }),
});

export type ChessRobot = z.output<typeof schema>;
export type ChessWorkcell = Workcell<ChessRobot>;

/** Row 0 is the eighth rank, as in a diagram. */
const boardIn = ({ board }: ChessRobot): Lattice => ({ ...board, rows: 8, cols: 8 });
const squareAt = ([row, col]: TableCell): Place => 8 * (7 - row) + col;
const trayAt = ({ tray }: ChessRobot, [row, col]: TableCell): Place =>
  SQUARES.length + row * tray.cols + col;
const largest = ({ pieces }: ChessRobot, size: "widthM" | "heightM"): number =>
  Math.max(...Object.values(pieces).map((sizes) => sizes[size]));

export const trayPlaces = ({ tray }: ChessRobot): number => tray.rows * tray.cols;

export function graspM({ pieces, heights }: ChessRobot, letter: string): number {
  return pieces[kindName(letter)].graspM ?? heights.graspM;
}

const graspsM = (robot: ChessRobot): number[] =>
  Object.keys(KINDS).map((letter) => graspM(robot, letter));

/** The centre of a place, on the surface. */
export function spotOf(robot: ChessRobot, place: Place): Vec3 {
  if (isSquare(place)) return centreOf(boardIn(robot), [7 - rankOf(place), fileOf(place)]);
  const [index, { cols }] = [place - SQUARES.length, robot.tray];
  return centreOf(robot.tray, [Math.floor(index / cols), index % cols]);
}

export function placeUnder(robot: ChessRobot, point: Vec3): Place | undefined {
  const [board, { tray }] = [boardIn(robot), robot];
  const [square, cell] = [cellUnder(board, point), cellUnder(tray, point)];
  if (contains(board, square)) return squareAt(square);
  return contains(tray, cell) ? trayAt(robot, cell) : undefined;
}

export function solidsOf(robot: ChessRobot, layout: Layout): Solid[] {
  return layout.flatMap((standing, place): Solid[] => {
    if (!standing) return [];
    const { widthM, heightM, massKg, friction } = robot.pieces[kindName(standing.letter)];
    const [{ name }, baseM] = [standing, spotOf(robot, place)];
    return [{ name, shape: "cylinder", baseM, widthM, heightM, loose: { massKg, friction } }];
  });
}

function sizeFlaw(robot: ChessRobot): Flaw | undefined {
  const { tool, gripper, heights, physics } = robot;
  const clearM = largest(robot, "heightM") + MARGIN_M;
  for (const [kind, sizes] of Object.entries(robot.pieces)) {
    const { widthM, heightM, graspM: atM = heights.graspM } = sizes;
    const rules: [holds: boolean, key: string, message: string][] = [
      [
        widthM < (physics?.openGapM ?? tool.openWidthM),
        `pieces.${kind}.widthM`,
        `a ${kind} does not fit between the open fingers`,
      ],
      [
        !gripper?.model || padGapM(gripper) >= widthM + 2 * MARGIN_M,
        "gripper.openPosition",
        `a ${gripper?.model} would not open around a ${kind}; lower it`,
      ],
      [
        atM < heightM,
        sizes.graspM ? `pieces.${kind}.graspM` : "heights.graspM",
        `the fingers would close above a ${kind}`,
      ],
      [
        atM + tool.fingerLengthM >= clearM,
        "tool.fingerLengthM",
        `in grasping a ${kind}, the gripper's body would hit the tallest piece`,
      ],
      [
        heights.travelM - atM >= clearM,
        "heights.travelM",
        `a carried ${kind} would not clear the tallest piece`,
      ],
    ];
    const broken = rules.find(([holds]) => !holds);
    if (broken) return { key: broken[1], message: broken[2] };
  }
  return undefined;
}

function trayFlaw(workcell: ChessWorkcell): Flaw | undefined {
  const { robot } = workcell;
  const { tray } = robot;
  const needed = trayNeeded(tray.spares ?? "");
  if (trayPlaces(robot) < needed) {
    const message = `it has ${trayPlaces(robot)} places, and the spares and all that can be captured need ${needed}`;
    return { key: "tray.rows", message };
  }
  const offM = Math.max(
    ...cellsOf(tray).map((cell) => Math.abs(workcell.heightOf(centreOf(tray, cell)))),
  );
  if (offM < MARGIN_M) return undefined;
  const message = `it must be level with the board to within ${MARGIN_M * 1000} mm, and is ${(offM * 1000).toFixed(1)} mm off`;
  return { key: "tray.originM", message };
}

/** Fetches the largest piece from each place, while one as large stands on every other. */
function crowdingFlaw({ robot, tableInBase, up }: ChessWorkcell): Flaw | undefined {
  const places = [...Array(SQUARES.length + trayPlaces(robot)).keys()];
  const solids = places.map(
    (place): Solid => ({
      name: `a piece on ${spellPlace(place)}`,
      shape: "cylinder",
      baseM: spotOf(robot, place),
      widthM: largest(robot, "widthM") + 2 * (MARGIN_M - TABLETOP_MARGIN_M),
      heightM: largest(robot, "heightM"),
      loose: {},
    }),
  );
  const tabletop = new Tabletop(robot, tableInBase);
  tabletop.layOut(solids);
  const lowM = Math.min(...graspsM(robot));
  for (const place of places) {
    const tipAt = (heightM: number): Vec3 => add(spotOf(robot, place), up, heightM);
    const [high, low] = [tipAt(robot.heights.travelM), tipAt(lowM)];
    const down = tabletop.touchOn(high, low);
    tabletop.close(low);
    const touch = down ?? tabletop.touchOn(low, high);
    tabletop.open(low);
    if (touch) {
      const key = isSquare(place) && !touch.includes("tray") ? "board" : "tray";
      return { key, message: `fetching from ${spellPlace(place)} could bring ${touch}` };
    }
  }
  return undefined;
}

export const CHESS_TABLE: Furnishing<ChessRobot> = {
  section: "board",
  schema,
  taughtOf: (robot) => [
    { key: "board", lattice: boardIn(robot), nameOf: (cell) => spellPlace(squareAt(cell)) },
    { key: "tray", lattice: robot.tray, nameOf: (cell) => spellPlace(trayAt(robot, cell)) },
  ],
  tableOf: (robot) => ({
    ...boardIn(robot),
    taught: robot.board.taught && robot.tray.taught,
    tallestM: largest(robot, "heightM"),
    travelM: robot.heights.travelM,
    beside: [robot.tray],
  }),
  flawOf(workcell) {
    const { robot } = workcell;
    const heightsM = [...new Set(graspsM(robot)), robot.heights.travelM];
    return (
      latticeFlaw(boardIn(robot), "board") ??
      latticeFlaw(robot.tray, "tray") ??
      trayFlaw(workcell) ??
      sizeFlaw(robot) ??
      reachFlaw(workcell, boardIn(robot), "board", heightsM) ??
      reachFlaw(workcell, robot.tray, "tray", heightsM) ??
      crowdingFlaw(workcell) ??
      homeFlaw(workcell)
    );
  },
};
