import type { ActResult, Body } from "../../../core/contracts.ts";
import { at, Fault } from "../../../core/errors.ts";
import type { Judged } from "../../../core/judged.ts";
import { Random } from "../../../core/random.ts";
import { Manipulator, type Reach } from "../../../robot/manipulator.ts";
import type { RunRig } from "../../../robot/setup.ts";
import { afterUci, type Board, boardOf } from "../rules/board.ts";
import { type ChessState, chessRules } from "../rules/world.ts";
import { drawTable, type InTransit } from "./account.ts";
import {
  afterCarry,
  type Carry,
  type Layout,
  layoutOf,
  type Piece,
  planMove,
  planSetUp,
  spellPiece,
  spellPlace,
  withNew,
} from "./pieces.ts";
import { type ChessWorkcell, graspM, solidsOf, spotOf, trayPlaces } from "./table.ts";

/** A carry that has begun. The layout has its piece where it was until it is over. */
interface Underway extends Carry {
  readonly piece: Piece;
  readonly stage: "fetching" | "crossing" | "placing";
}

/** A board whose pieces an arm moves, whichever side they belong to. */
export class ArmBoard implements Body<ChessState, string> {
  /** Handed to a simulated rig when a person lays the table out. */
  random = new Random("table");
  /** Empty until the table has been laid out. */
  layout: Layout = [];
  /** The planned seconds of motion since the reset began. */
  motionS = 0;
  readonly #workcell: ChessWorkcell;
  readonly #rig: RunRig;
  readonly #hand: Manipulator;
  readonly #setsUp: boolean;
  /** The `random` with which the table was last laid out. */
  #laidWith = this.random;
  #alarm: (fault: Error) => void = () => {};
  #state: ChessState | undefined;
  #underway: Underway | undefined;
  /** A person was asked to change the table and has not answered, so the layout may be wrong. */
  #isHandedOver = false;

  /** With `setsUp`, the arm makes each later game's position from the one before, where it can. */
  constructor(workcell: ChessWorkcell, rig: RunRig, setsUp: boolean) {
    this.#workcell = workcell;
    this.#rig = rig;
    this.#hand = new Manipulator(workcell, rig);
    this.#setsUp = setsUp;
  }

  /** Has the game's first position set up, and then plays its opening. */
  async reset(
    start: ChessState,
    signal: AbortSignal,
    alarm: (fault: Error) => void,
  ): Promise<void> {
    const { robot } = this.#workcell;
    const left = this.#underway;
    [this.#alarm, this.motionS] = [alarm, 0];
    await this.#hand.goHome(
      signal,
      alarm,
      left && {
        where: spellPlace(left.from),
        putDown: () => this.#putDown({ ...left, to: left.from }, signal),
      },
    );
    let board = boardOf(start.game.startFen);
    const carries =
      this.#setsUp && !left && !this.#isHandedOver ? planSetUp(this.layout, board) : undefined;
    if (carries) {
      await this.#handOver(
        `Leave the pieces as they are:\n${drawTable(robot, this.layout)}\nStand clear. The arm will set up the next game and start it.`,
        this.layout,
        signal,
      );
      for (const carry of carries) await this.#carry(carry, signal);
    } else {
      const layout = layoutOf(board, robot.tray.spares ?? "", trayPlaces(robot));
      this.#laidWith = this.random;
      await this.#handOver(
        `Set the pieces out like this, each in the middle of its place. Capitals are White's.\n${drawTable(robot, layout)}\nThen stand clear. The arm will start the game.`,
        layout,
        signal,
      );
    }
    for (const move of start.game.moves) {
      await this.#play(board, move, signal);
      board = afterUci(board, move);
    }
    this.#state = start;
    this.#rig.nextAct();
  }

  async observe(): Promise<ChessState> {
    if (!this.#state) throw new Fault("the body was observed before its reset");
    this.#hand.check();
    return this.#state;
  }

  async act(
    { state, action }: Judged<ChessState, string>,
    signal: AbortSignal,
  ): Promise<ActResult> {
    if (state !== this.#state) throw new Fault("the move was judged on another position");
    const beforeS = this.motionS;
    await this.#play(state.game.board, action, signal);
    this.#state = chessRules.apply(state, action);
    this.#rig.nextAct();
    return { report: { motionS: Number((this.motionS - beforeS).toFixed(3)) } };
  }

  halt(): Promise<void> {
    return this.#hand.halt();
  }

  /** The piece of a carry that was cut short, and where the fingers' sense puts it. */
  inTransit(): InTransit | undefined {
    if (!this.#underway) return undefined;
    const { piece, from, to, stage } = this.#underway;
    const empty = { fetching: from, crossing: "dropped", placing: to } as const;
    return { piece, from, to, is: this.#rig.gripper.holding() ? "held" : empty[stage] };
  }

  async #play(board: Board, move: string, signal: AbortSignal): Promise<void> {
    const { carries, exchange } = planMove(this.layout, board, move);
    for (const carry of carries) await this.#carry(carry, signal);
    if (!exchange) return;
    const { place, letter } = exchange;
    const home = this.#workcell.tipOf(this.#workcell.homeRad);
    this.motionS += await this.#hand.over(home, 0, signal);
    await this.#handOver(
      `The tray has no ${spellPiece(letter)}. Take the pawn on ${spellPlace(place)} off the table, and put one in its place.\nThen stand clear. The game will go on.`,
      withNew(this.layout, place, letter),
      signal,
    );
  }

  async #handOver(request: string, layout: Layout, signal: AbortSignal): Promise<void> {
    this.#isHandedOver = true;
    await this.#hand.handOver(request, signal, this.#alarm);
    [this.layout, this.#underway, this.#isHandedOver] = [layout, undefined, false];
    this.#hand.layOut(solidsOf(this.#workcell.robot, layout), this.#laidWith);
  }

  async #carry(carry: Carry, signal: AbortSignal): Promise<void> {
    const piece = at(this.layout, carry.from) as Piece;
    const spot = spotOf(this.#workcell.robot, carry.from);
    const reach = this.#reachFor(piece);
    this.#underway = { ...carry, piece, stage: "fetching" };
    this.motionS += await this.#hand.over(spot, reach.liftM, signal);
    this.motionS += await this.#hand.pick(spot, reach, signal);
    await this.#putDown(this.#underway, signal);
    [this.layout, this.#underway] = [afterCarry(this.layout, carry), undefined];
  }

  async #putDown(underway: Underway, signal: AbortSignal): Promise<void> {
    const spot = spotOf(this.#workcell.robot, underway.to);
    const reach = this.#reachFor(underway.piece);
    this.#underway = { ...underway, stage: "crossing" };
    this.motionS += await this.#hand.over(spot, reach.liftM, signal);
    this.#underway = { ...underway, stage: "placing" };
    this.motionS += await this.#hand.place(spot, reach, signal);
  }

  #reachFor({ letter }: Piece): Reach {
    const { robot } = this.#workcell;
    return { graspM: graspM(robot, letter), liftM: robot.heights.travelM };
  }
}
