/** Each task's reader, as a function from a reply to the legal action read, or else null. */
import { readListedAction } from "../../src/core/reading/listed.ts";
import { parseMoves } from "../../src/tasks/control/rules/parse.ts";
import { spellMoves } from "../../src/tasks/control/rules/rules.ts";
import { mazeStateOf, mazeWorld } from "../../src/tasks/maze/rules/world.ts";
import { parseChoice } from "../../src/tasks/spod/rules/parse.ts";
import { position, world } from "./chess.ts";

export type Reader = (reply: string) => string | null;

const judged =
  (rules: any, state: any): Reader =>
  (reply) => {
    const { action, rejection } = rules.parse(reply, state);
    return (rejection ?? rules.check(state, action)) ? null : rules.spell(action);
  };

export const chessAt = (fen: string): Reader => judged(world, position(fen));
/** The Italian game, where c3 is open to both a pawn and a knight. */
export const chess = chessAt("r1bqk1nr/pppp1ppp/2n5/2b1p3/2B1P3/5N2/PPPP1PPP/RNBQK2R w KQkq - 4 4");

export const mazeAt = (arm: number[], holding = false): Reader =>
  judged(
    mazeWorld,
    mazeStateOf({ grid: ["...", "...", "..."], arm, object: [1, 1], target: [2, 2], holding }),
  );
export const maze = mazeAt([0, 0]);

export const control =
  (agents: number): Reader =>
  (reply) => {
    const { action, rejection } = parseMoves(reply, agents);
    return rejection ? null : spellMoves(action);
  };

export const spod: Reader = (reply) =>
  parseChoice(reply, ["(1,3)", "(2,0)", "4.5 km", "north-east"]).action ?? null;

export const listed =
  (...spellings: string[]): Reader =>
  (reply) => {
    const { action } = readListedAction(reply, spellings);
    return spellings.includes(action!) ? action! : null;
  };
