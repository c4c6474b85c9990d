import { InputError } from "../../../core/errors.ts";
import type { StepRecord } from "../../../core/rows.ts";
import type { Surroundings } from "../../../core/surroundings.ts";
import type { Opponent } from "../engine/board-body.ts";
import { drawBoard, SIDE_NAMES } from "../rules/board.ts";
import type { Game } from "../rules/game.ts";
import { RESIGNATION } from "../rules/parse.ts";
import { chessRules } from "../rules/world.ts";

const HELP = 'Type a move such as e4, Nf3, O-O or e7e8q, "moves" for a list, or "resign":';
const MAX_LINE_CHARACTERS = 200;

/** By the outcome, which is the policy's. */
const RESULTS: Readonly<Record<string, string>> = { win: "You lost", loss: "You won" };

function situation({ board, san }: Game): string {
  return `${drawBoard(board)}\n${san.length > 0 ? `The last move was ${san.at(-1)}. ` : ""}`;
}

export interface HumanOpponent extends Opponent {
  /** Is given the policy's steps, to tell of one that forfeits the game. */
  onStep(step: StepRecord): void;
}

/** A person, who is told what is wrong with a move and asked again. */
export function humanOpponent(surroundings: Surroundings): HumanOpponent {
  const { ask } = surroundings;
  if (!ask)
    throw new InputError("a human opponent needs someone to type its moves: pass the `ask` option");
  return {
    gameOver({ game, opponentForfeit }, { outcome, reason = "" }) {
      const why = opponentForfeit ? "resignation" : reason.replaceAll("_", " ");
      surroundings.tell(`${situation(game)}${RESULTS[outcome] ?? "It is a draw"}, by ${why}.`);
    },
    onStep({ rejection }) {
      if (rejection)
        surroundings.tell(
          `You won by forfeit. Your opponent's answer was refused: ${rejection.message}`,
        );
    },
    async move(state, signal) {
      const { game } = state;
      let request = `${situation(game)}You are ${SIDE_NAMES[game.board.turn]}. ${HELP}`;
      for (;;) {
        const line = (await ask(request, signal)).trim();
        const { action } =
          line.length > MAX_LINE_CHARACTERS ? { action: undefined } : chessRules.parse(line, state);
        const rejection = action === undefined ? undefined : chessRules.check(state, action);
        if (action !== undefined && !rejection) return action;
        if (action === RESIGNATION && rejection) return rejection;
        request = /^"?moves"?$/i.test(line)
          ? `Your moves are ${game.legal.join(" ")}. Type one:`
          : rejection?.outcome === "illegal_move"
            ? `${rejection.message} Type another move:`
            : `That does not name exactly one move. ${HELP}`;
      }
    },
  };
}
