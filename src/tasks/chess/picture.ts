import {
  type Look,
  type Picture,
  refusedMove,
  type Shape,
  type Square,
} from "../../core/picture.ts";
import type { StepRecord } from "../../core/rows.ts";
import { ranksOf } from "./rules/board.ts";
import type { ChessState } from "./rules/world.ts";

const GLYPHS = { k: "♚", q: "♛", r: "♜", b: "♝", n: "♞", p: "♟\ufe0e" };

const PIECES = Object.fromEntries(
  Object.entries(GLYPHS).flatMap(([letter, text]): [string, Look[]][] => [
    [letter, [{ kind: "text", text, size: 0.86, color: "black" }]],
    [letter.toUpperCase(), [{ kind: "text", text, size: 0.86, color: "white", outline: "black" }]],
  ]),
);

/** From the side of the player to move. */
export function chessPicture(
  { game, side }: ChessState,
  { action, attempted }: StepRecord,
): Picture {
  const turned = (items: readonly string[]): string[] =>
    side === "b" ? items.toReversed() : [...items];
  const [rowNames, colNames] = [turned("87654321".split("")), turned("abcdefgh".split(""))];
  const squaresOf = (move = ""): Square[] =>
    [...move.matchAll(/([a-h])([1-8])/g)].map(([, file = "", rank = ""]) => [
      rowNames.indexOf(rank),
      colNames.indexOf(file),
    ]);
  const ends = squaresOf(action ?? attempted);
  const [from, to] = [ends[0], ends.at(-1)];
  const ranks = ranksOf(game.board);
  const move: Shape[] =
    action !== null
      ? [{ kind: "line", through: ends, color: "blue" }]
      : from && to
        ? refusedMove(from, to)
        : [];
  return {
    grid: turned(ranks).map((rank) => turned(rank.split("")).join("")),
    legend: PIECES,
    checkered: true,
    rowNames,
    colNames,
    shapes: [
      ...squaresOf(game.moves.at(-1)).map(
        (at): Shape => ({ kind: "square", at, color: "amber", opacity: 0.45, size: 1 }),
      ),
      ...move,
    ],
    label: `Chess board: ${ranks.join(" / ")}`,
    caption: "Shaded: the opponent's move. Line: this move. ✕: refused.",
  };
}
