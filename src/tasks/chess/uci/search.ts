import { once } from "node:events";
import type { Call } from "../../../core/contracts.ts";
import { at } from "../../../core/errors.ts";
import type { ModelSession } from "../../../core/model.ts";
import { ModelPolicy } from "../../../core/policies/model.ts";
import { Random } from "../../../core/random.ts";
import type { Game } from "../rules/game.ts";
import { chessWorld } from "../rules/world.ts";
import type { UciSettings } from "./settings.ts";

export interface Choice {
  /** Without one, the model forfeits. */
  readonly move?: string;
  /** The model's reasoning, and any help that it had. */
  readonly notes: readonly string[];
}

/**
 * The model's move, ready whenever `signal` calls for it. Under the constrained guard it first
 * names a legal move with no reasoning, which takes a few tokens and stands in if time runs out.
 * The other guards give no such help. No engine or heuristic takes part.
 */
export async function chooseMove(
  game: Game,
  loading: Promise<ModelSession>,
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
  const isConstrained = settings.guard === "constrained";
  let choice: Choice = isConstrained
    ? {
        move: at(game.legal, 0),
        notes: ["the model had no time to choose: this is the first legal move"],
      }
    : { notes: ["out of time: the model forfeits"] };

  const think = async (): Promise<void> => {
    const policy = new ModelPolicy(world, await loading, settings);
    const quick = isConstrained ? await policy.chooseLegal(question, "") : undefined;
    if (quick && !quick.rejection)
      choice = { move: quick.action, notes: ["out of time: the model chose without reasoning"] };
    calls.length = 0;
    const answer = await policy.decide(question);
    const notes = calls.flatMap(({ reply, rejection }) => [
      ...reply.split("\n"),
      ...(rejection ? [`refused: ${rejection.message}`] : []),
    ]);
    if (!answer.rejection) choice = { move: answer.action, notes };
    else if (!isConstrained) choice = { notes: [...notes, "the model forfeits"] };
  };
  await Promise.race([think(), once(signal, "abort")]).catch((error: unknown) => {
    if (!signal.aborted) throw error;
  });
  return choice;
}
