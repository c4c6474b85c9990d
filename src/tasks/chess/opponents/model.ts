import type { Call, World } from "../../../core/contracts.ts";
import { at, InputError } from "../../../core/errors.ts";
import type { LanguageModel, ModelInfo, ModelSession } from "../../../core/model.ts";
import type { Rejection } from "../../../core/outcomes.ts";
import { ModelPolicy } from "../../../core/policies/model.ts";
import { Random } from "../../../core/random.ts";
import { withoutThinking } from "../../../core/reading/thinking.ts";
import { isServer, type ModelBackend } from "../../../llm/backends.ts";
import { identifyModel, type ModelUse, openModel } from "../../../llm/open.ts";
import type { Opponent } from "../engine/board-body.ts";
import { BUNDLED_MODEL, longestPrompt } from "../model.ts";
import { type ChessState, chessWorld } from "../rules/world.ts";
import type { ChessSettings } from "../settings.ts";

export const OPPONENT_LOG = "opponent.jsonl";

const TOO_SLOW: Rejection = {
  outcome: "time_limit",
  reason: "step",
  message: "no answer came in time.",
};

export interface ModelOpponent extends Opponent {
  /** Its calls since this was last asked. */
  takeLogs(): Record<string, object[]>;
  close(): Promise<void>;
}

/** The second model of a run. It is loaded once, and each game in flight has a session of it. */
export class OpponentModel {
  readonly #settings: ChessSettings;
  readonly #use: ModelUse;
  readonly #backends: ReadonlyMap<string, ModelBackend>;
  #model: LanguageModel | undefined;
  #seated = 0;

  constructor(settings: ChessSettings, backends: ReadonlyMap<string, ModelBackend>) {
    const { opponentModel: model = BUNDLED_MODEL, opponentServerModel: serverModel } = settings;
    const hosts = [settings.model ?? "", model].filter(isServer).map((url) => url.split("/")[2]);
    if (process.env.SODA_API_KEY && new Set(hosts).size > 1)
      throw new InputError(
        "--opponent-model: SODA_API_KEY would be sent to both servers; unset it, or reach both models through one",
      );
    this.#settings = settings;
    this.#use = { ...settings, model, serverModel, draftModel: undefined, policy: "model" };
    this.#backends = backends;
  }

  identify(): Promise<ModelInfo> {
    return identifyModel(this.#use, longestPrompt(this.#settings), { backends: this.#backends });
  }

  /** Stations open one after another. The baseline's take over the sessions of the run's own. */
  async open(): Promise<ModelOpponent> {
    const settings = this.#settings;
    const model = (this.#model ??= await openModel(
      this.#use,
      longestPrompt(settings),
      settings.parallel,
      { backends: this.#backends },
    ));
    return {
      ...playerOf(at(model.sessions, this.#seated++ % settings.parallel), settings),
      close: async () => {
        if (--this.#seated > 0) return;
        this.#model = undefined;
        await model.close();
      },
    };
  }
}

/** It is asked, read and guarded as the run's own model is. */
function playerOf(session: ModelSession, settings: ChessSettings): Omit<ModelOpponent, "close"> {
  const rules = chessWorld(settings);
  const world: World<ChessState, string> = {
    ...rules,
    parse: (reply, state) => rules.parse(withoutThinking(reply), state),
  };
  const policy = new ModelPolicy(world, session, settings);
  const calls: object[] = [];
  return {
    newGame: async () => session.forget(),
    takeLogs: () => ({ [OPPONENT_LOG]: calls.splice(0) }),
    async move(state, signal) {
      const { startFen, moves } = state.game;
      const late = AbortSignal.timeout(Math.ceil(settings.stepTimeout * 1000));
      try {
        const answer = await policy.decide({
          state,
          prompt: world.describe(state),
          random: new Random("opponent", settings.seed, startFen, ...moves),
          signal: AbortSignal.any([signal, late]),
          log: (call: Call) => void calls.push({ ply: moves.length, ...call }),
        });
        return answer.rejection ?? answer.action;
      } catch (error) {
        if (late.aborted && !signal.aborted) return TOO_SLOW;
        throw error;
      }
    },
  };
}
