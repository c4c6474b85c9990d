import type { Message } from "../../../core/contracts.ts";
import { at } from "../../../core/errors.ts";
import { RETRY_PHRASES, retryPrompt } from "../../../core/policies/retry.ts";
import type { Random } from "../../../core/random.ts";
import type { Example, Word } from "../../../core/teaching/example.ts";
import { drawnLayout } from "./corridors.ts";
import { drawSize, generateMaze, type MazeShape, placeOn } from "./generate.ts";
import { type Cell, Grid, spellCell } from "./grid.ts";
import { parseMazeReply } from "./parse.ts";
import { describeMaze, MAZE_PREAMBLE, STATE_WORDS } from "./prompt.ts";
import {
  applyAction,
  checkAction,
  MAZE_REASONS,
  type MazeAction,
  type MazeState,
  spellAction,
} from "./rules.ts";
import { bestActions, stepsToGo } from "./solver.ts";
import { TRACE_WORDS, teachMaze } from "./teacher.ts";

export interface MazeLessons extends MazeShape {
  /** The share of layouts made of corridors and walls. */
  readonly corridors: number;
  /** The share of examples that follow a refused answer. */
  readonly retryShare: number;
}

function trainingMaze(lessons: MazeLessons, random: Random): MazeState {
  const drawn =
    random.float() < lessons.corridors && drawnLayout(...drawSize(lessons, random), random);
  return (drawn && placeOn(drawn, "training", random)) || generateMaze(lessons, "training", random);
}

/** A state on a shortest solution. Half are a leg's first, whose wave is the longest. */
function stateWithin(start: MazeState, random: Random): MazeState {
  const { arm, object } = start;
  const kind = random.float();
  if (kind < 0.25) return start;
  if (kind < 0.49) return { ...start, object: arm, holding: true };
  // Scenario files start the arm on the object, and sometimes on the target too.
  if (kind < 0.495) return { ...start, object: start.target };
  if (kind < 0.5)
    return { ...start, arm: start.target, object: random.pick([object, start.target]) };
  let state = start;
  for (let steps = random.int(1, stepsToGo(start) - 1); steps > 0; steps--) {
    state = applyAction(state, random.pick(bestActions(state)));
  }
  return state;
}

/** The prompt after a wrong answer of the kind that models give. */
function afterMistake(prompt: readonly Message[], state: MazeState, random: Random): Message[] {
  for (;;) {
    const reach = random.pick([0, 1, 1, 1, 2]);
    const near = (centre: number): number => centre + random.int(-reach, reach);
    const cell: Cell = [near(state.arm[0]), near(state.arm[1])];
    const action: MazeAction = { kind: random.pick(["move", "move", "pick", "drop"]), cell };
    const whole = teachMaze(state, action);
    const reply = random.float() < 0.1 ? whole.slice(0, whole.indexOf(TRACE_WORDS.act)) : whole;
    const rejection = parseMazeReply(reply, state).rejection ?? checkAction(state, action);
    if (rejection) return retryPrompt(prompt, reply, rejection);
  }
}

export function mazeExample(lessons: MazeLessons, random: Random): Example {
  const state = stateWithin(trainingMaze(lessons, random), random);
  let prompt = describeMaze(state);
  if (random.float() < lessons.retryShare) {
    for (let left = random.pick([1, 1, 1, 2]); left > 0; left--) {
      prompt = afterMistake(prompt, state, random);
    }
  }
  return {
    messages: [...prompt, { role: "assistant", content: teachMaze(state) }],
    answers: bestActions(state).map(spellAction),
  };
}

/** One word per fixed phrase, and per cell up to the largest size. */
export function mazeVocabulary({ rows, cols }: MazeShape): Word[] {
  const phrases = [
    ...MAZE_PREAMBLE.map(({ content }) => content),
    ...Object.values(STATE_WORDS),
    ...Object.values(TRACE_WORDS),
    ...Object.values(MAZE_REASONS).map((reason) => at(reason, 1)),
    ...RETRY_PHRASES,
    " move",
    " pick",
    " drop",
  ];
  const cells = new Grid(rows[1], cols[1], []).cells().flatMap((cell): Word[] => {
    const parts = [`row ${cell[0]}`, `col ${cell[1]}`, `cell ${cell.join()}`];
    return [
      { text: ` ${spellCell(cell)}`, parts },
      { text: spellCell(cell), parts },
    ];
  });
  return [...phrases.map((text) => ({ text })), ...cells];
}
