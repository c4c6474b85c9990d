import {
  type Look,
  type Picture,
  type Recap,
  refusedMove,
  type Shape,
  type Square,
} from "../../core/picture.ts";
import type { StepRecord } from "../../core/rows.ts";
import type { RunFile } from "../../records/format.ts";
import type { StoredEpisode } from "../../records/read-episodes.ts";
import { ranksOf } from "./rules/board.ts";
import { type Game, gameFrom } from "./rules/game.ts";
import type { ChessState } from "./rules/world.ts";
import type { ChessFacts } from "./score.ts";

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
  { action, attempted }: Pick<StepRecord, "action" | "attempted">,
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
    caption: "Shaded: the last move. Line: this move. ✕: refused.",
  };
}

function moveList({ startFen, san }: Game): string {
  const [, turn, , , , number = "1"] = startFen.split(" ");
  const firstPly = 2 * (Number(number) - 1) + Number(turn === "b");
  const numbered = san.map((move, i) => {
    const ply = firstPly + i;
    if (ply % 2 === 0) return `${ply / 2 + 1}.${move}`;
    return i === 0 ? `${(ply + 1) / 2}...${move}` : move;
  });
  return numbered.join(" ");
}

/** The last position is not a step's, since the opponent may have moved after it. */
export function chessRecap({ record }: StoredEpisode, run: RunFile): Recap {
  const facts = record as Partial<ChessFacts & { opponent: string }> | undefined;
  if (!facts?.startFen) return {};
  const { startFen, moves, color, result, puzzle } = facts;
  const game = gameFrom(startFen, moves);
  const player = run.model?.name ?? `the ${run.settings.policy} policy`;
  const { opponent = "the puzzle" } = { ...run, ...facts };
  const [white, black] = color === "white" ? [player, opponent] : [opponent, player];
  return {
    lines: [
      ["Players", `${white} (White) against ${black} (Black)`],
      ["Moves", `${moveList(game)}${puzzle === undefined ? ` ${result}` : ""}`.trim()],
    ],
    picture: chessPicture({ game, side: color === "white" ? "w" : "b" }, { action: null }),
  };
}
