import { type Ending, isScored } from "../../../core/outcomes.ts";
import { other, type Side, START_FEN } from "./board.ts";
import type { Game } from "./game.ts";
import type { ChessState } from "./world.ts";

export type Result = "1-0" | "0-1" | "1/2-1/2" | "*";

const winBy = (side: Side): Result => (side === "w" ? "1-0" : "0-1");

/** With the PGN standard's name for the way it ended. A forfeit loses the game. */
export function resultOf(
  { game, side, solution, opponentForfeit }: ChessState,
  { outcome, reason }: Ending,
): [Result, termination: string] {
  if (game.over === "checkmate") return [winBy(other(game.board.turn)), "normal"];
  if (game.over) return ["1/2-1/2", "normal"];
  if (solution || !isScored(outcome)) return ["*", "unterminated"];
  if (reason === "max_plies") return ["1/2-1/2", "adjudication"];
  const [winner, cause] = opponentForfeit
    ? [side, opponentForfeit.outcome]
    : [other(side), outcome];
  const termination =
    cause === "time_limit" ? "time forfeit" : cause === "resigned" ? "normal" : "rules infraction";
  return [winBy(winner), termination];
}

function movetext({ startFen, san }: Game, openingPlies: number): string[] {
  const [, turn, , , , number] = startFen.split(" ");
  const firstPly = 2 * (Number(number) - 1) + (turn === "b" ? 1 : 0);
  return san.flatMap((move, i) => {
    const ply = firstPly + i;
    const count = Math.floor(ply / 2) + 1;
    const label =
      ply % 2 === 0 ? `${count}. ` : i === 0 || i === openingPlies ? `${count}... ` : "";
    return [label + move, ...(i + 1 === openingPlies ? ["{end of opening}"] : [])];
  });
}

function wrap(words: readonly string[]): string {
  const lines = [""];
  for (const word of words) {
    const line = lines.pop() ?? "";
    lines.push(
      ...(line.length + word.length < 79 ? [`${line} ${word}`.trimStart()] : [line, word]),
    );
  }
  return lines.join("\n");
}

export interface PgnHeading {
  readonly event: string;
  readonly date: Date;
  readonly round: number;
  readonly player: string;
  readonly opponent: string;
  readonly openingPlies: number;
}

/** One game in export format. No model's text goes in; the replies are in `steps.jsonl`. */
export function makePgn(state: ChessState, ending: Ending, heading: PgnHeading): string {
  const { game, side } = state;
  const [result, termination] = resultOf(state, ending);
  const tags = {
    Event: heading.event,
    Site: "?",
    Date: heading.date.toISOString().slice(0, 10).replaceAll("-", "."),
    Round: String(heading.round),
    White: side === "w" ? heading.player : heading.opponent,
    Black: side === "w" ? heading.opponent : heading.player,
    Result: result,
    ...(game.startFen !== START_FEN && { SetUp: "1", FEN: game.startFen }),
    Termination: termination,
  };
  const quoted = (value: string): string =>
    value
      .slice(0, 100)
      .replace(/\p{Cc}/gu, " ")
      .replace(/["\\]/g, "\\$&");
  const header = Object.entries(tags).map(([name, value]) => `[${name} "${quoted(value)}"]\n`);
  const comment = `{${[ending.outcome, ending.reason].filter(Boolean).join(": ")}}`;
  return `${header.join("")}\n${wrap([...movetext(game, heading.openingPlies), comment, result])}\n\n`;
}
