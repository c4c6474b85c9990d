import { once } from "node:events";
import type { Call } from "../../../core/contracts.ts";
import { at } from "../../../core/errors.ts";
import type { ModelSession } from "../../../core/model.ts";
import { ModelPolicy } from "../../../core/policies/model.ts";
import { Random } from "../../../core/random.ts";
import type { Game } from "../rules/game.ts";
import { chessWorld } from "../rules/world.ts";
import type { UciSettings } from "../settings.ts";

export interface Choice {
  readonly move: string;
  /** The model's reasoning, and any help that it had. */
  readonly notes: readonly string[];
}

/**
 * The model's move, ready whenever `signal` calls for it. It first names a legal move with no
 * reasoning, which takes a few tokens and stands in if time runs out; then it reasons under the
 * constrained guard. No engine or heuristic takes part.
 */
export async function chooseMove(
  game: Game,
  session: ModelSession,
  settings: UciSettings,
  signal: AbortSignal,
): Promise<Choice> {
  const world = chessWorld(settings);
  const state = { game, side: game.board.turn };
  const calls: Call[] = [];
  const random = new Random("uci", settings.seed, game.fen);
  const question = {
    state,
    prompt: world.describe(state),
    random,
    signal,
    log: (call: Call) => void calls.push(call),
  };
  const policy = new ModelPolicy(world, session, { ...settings, guard: "constrained", retries: 0 });
  let choice: Choice = {
    move: at(game.legal, 0),
    notes: ["the model had no time to choose: this is the first legal move"],
  };

  const think = async (): Promise<void> => {
    const quick = await policy.chooseLegal(question, "");
    if (!quick.rejection)
      choice = { move: quick.action, notes: ["out of time: the model chose without reasoning"] };
    calls.length = 0;
    const answer = await policy.decide(question);
    if (answer.rejection) return;
    const { reply, rejection } = at(calls, 0);
    const help = rejection ? [`${rejection.message} It chose again among the legal moves.`] : [];
    choice = { move: answer.action, notes: [...reply.split("\n"), ...help] };
  };
  if (!signal.aborted) {
    await Promise.race([think(), once(signal, "abort")]).catch((error: unknown) => {
      if (!signal.aborted) throw error;
    });
  }
  return choice;
}
