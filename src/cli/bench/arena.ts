/** Opens and tunes the sides, and gives each the same episodes. */
import { at } from "../../core/errors.ts";
import type { Resources } from "../../core/resources.ts";
import type { Referee } from "./referee.ts";
import { type Script, shortened, stepsIn } from "./script.ts";
import { exchangesOf, fasterOf, playTurn, type Reply, type Side, type Turn } from "./side.ts";
import { type Knobs, type Tuned, tune } from "./tuning.ts";
import type { SideName } from "./tunings.ts";

export interface Role {
  readonly name: SideName;
  /** It has several episodes in flight. */
  readonly isBatch: boolean;
  /** It is a limit, and is handed the replies that this side last gave. */
  readonly follows?: SideName;
}

export interface Entrant extends Role, Tuned<object, Side> {
  readonly turns: Turn[];
}

/** Episodes that no round plays. */
export interface Probe {
  readonly warming: readonly Script[];
  readonly timed: readonly Script[];
  readonly steps: number;
  readonly parallel: number;
}

/** A stall would pass for the model's own time, and make SODA seem nearer to its limit. */
const LIMIT_PLAYS = 3;

export class Arena {
  readonly entrants: Entrant[] = [];
  readonly #referee: Referee;
  readonly #probe: Probe;
  readonly #resources: Resources;
  readonly #replies = new Map<string, Reply>();

  constructor(referee: Referee, probe: Probe, resources: Resources) {
    this.#referee = referee;
    this.#probe = probe;
    this.#resources = resources;
  }

  /** Finds a side's best tuning, and keeps it open. Given one to use, it only warms the side up. */
  async enter<Tuning extends object>(
    role: Role,
    knobs: Knobs<Tuning>,
    open: (tuning: Tuning) => Promise<Side>,
    given: Tuning | undefined,
  ): Promise<Entrant & { tuning: Tuning }> {
    const tuned = given
      ? { side: await open(given), tuning: given, tried: [] }
      : await tune(knobs, open, (side) => this.#time(role, side));
    const entrant = { ...role, ...tuned, side: this.#resources.keep(tuned.side), turns: [] };
    if (given) await this.#warmUp(role, tuned.side);
    this.entrants.push(entrant);
    return entrant;
  }

  /** Each round starts with another side. The limits go last, once the replies are known. */
  async playRound(round: number, scripts: readonly Script[], serialTrials?: number): Promise<void> {
    const rivals = this.entrants.filter(({ follows }) => !follows);
    const order = rivals.map((_, i) => at(rivals, (i + round) % rivals.length));
    for (const entrant of [...order, ...this.entrants.filter(({ follows }) => follows)]) {
      const own = entrant.isBatch ? scripts : scripts.slice(0, serialTrials);
      const plays: Turn[] = [];
      while (plays.length < (entrant.follows ? LIMIT_PLAYS : 1))
        plays.push(await this.#play(entrant, entrant.side, own));
      entrant.turns.push(plays.reduce(fasterOf));
    }
  }

  /** The tokens of a turn's replies. */
  tokensIn({ scripts, replies }: Turn): number {
    const told = scripts.flatMap(({ cues }) => cues.flatMap(({ tokens }) => tokens?.reply ?? []));
    return told.length + replies.flat().flatMap((reply) => this.#referee.replyTokens(reply)).length;
  }

  async #play({ name, follows }: Role, side: Side, scripts: readonly Script[]): Promise<Turn> {
    const told = follows ? scripts.map((script) => this.#withReplies(script, follows)) : scripts;
    const turn = await playTurn(side, told);
    for (const exchange of exchangesOf(turn))
      this.#replies.set(`${name} ${exchange.episode} ${exchange.step}`, exchange);
    return turn;
  }

  #withReplies(script: Script, side: SideName): Script {
    const cues = script.cues.map((cue, step) => {
      const given = this.#replies.get(`${side} ${script.episode} ${step}`);
      // The last token of a reply that was cut off is never read.
      const reply = given ? this.#referee.replyTokens(given).slice(0, script.maxTokens - 1) : [];
      return { ...cue, tokens: { prompt: this.#referee.promptTokens(cue.prompt), reply } };
    });
    return { ...script, cues };
  }

  /** A batch gets twice the steps, shared among as many episodes as can be in flight. */
  #sample({ isBatch }: Role, scripts: readonly Script[], steps: number): Script[] {
    if (!isBatch) return shortened(scripts, steps);
    const { parallel } = this.#probe;
    return shortened(scripts.slice(0, parallel), Infinity, Math.ceil((2 * steps) / parallel));
  }

  /** Each lane reads the prompt's opening. Then come a few steps, for compilers and drafts to learn. */
  async #warmUp(role: Role, side: Side): Promise<void> {
    const { warming, steps } = this.#probe;
    const opening = shortened(warming, 1).map((script) => ({ ...script, maxTokens: 1 }));
    const each = side.lanes.flatMap(() => opening);
    await this.#play(role, side, each);
    await this.#play(role, side, this.#sample(role, warming.slice(1), Math.floor(steps / 3)));
  }

  /** By the token, since a near tie can make one setting's replies longer than another's. */
  async #time(role: Role, side: Side): Promise<number> {
    await this.#warmUp(role, side);
    const { timed, steps } = this.#probe;
    const turn = await this.#play(role, side, this.#sample(role, timed, steps));
    return turn.ms / (this.tokensIn(turn) + stepsIn(turn.scripts));
  }
}
