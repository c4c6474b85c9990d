import { InputError } from "../../../core/errors.ts";
import type { Surroundings } from "../../../core/surroundings.ts";
import type { Opponent } from "../engine/board-body.ts";
import { drawBoard, SIDE_NAMES } from "../rules/board.ts";
import type { Game } from "../rules/game.ts";
import { RESIGNATION } from "../rules/parse.ts";
import { chessRules } from "../rules/world.ts";

const HELP = 'Type a move such as e4, Nf3, O-O or e7e8q, "moves" for a list, or "resign":';
const MAX_LINE_CHARACTERS = 200;

function situation({ board, san }: Game): string {
  const last = san.length > 0 ? `The last move was ${san.at(-1)}. ` : "";
  return `${drawBoard(board)}\n${last}You are ${SIDE_NAMES[board.turn]}. ${HELP}`;
}

/** A person, who is told what is wrong with a move and asked again. */
export function humanOpponent({ ask }: Surroundings): Opponent {
  if (!ask)
    throw new InputError("a human opponent needs someone to type its moves: pass the `ask` option");
  return {
    async move(state, signal) {
      const { game } = state;
      for (let request = situation(game); ; ) {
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
