/**
 * Makes questions. The four options are the true answers of four sibling questions, and only then
 * is one sibling drawn to be asked. So a rule that looks at the options, and at what the siblings
 * share, is right one time in four, whatever the rule.
 */
import { at } from "../../../core/errors.ts";
import type { Random } from "../../../core/random.ts";
import { type Split, splitOf } from "../../../core/teaching/split.ts";
import { agree, type Sheet } from "./arithmetic.ts";
import type { Kind, Working } from "./kind.ts";
import { KINDS } from "./kinds.ts";
import { LETTERS, type Letter, type SpodCategory, turnsIn } from "./names.ts";

export interface Turn {
  readonly question: string;
  readonly options: readonly string[];
  readonly key: Letter;
}

export interface WorkableTurn extends Turn {
  readonly work: (sheet: Sheet, kept: string | undefined) => Working;
}

export interface Item {
  readonly task: SpodCategory;
  readonly turns: readonly WorkableTurn[];
}

const OPTION_GAP_IN_TOLERANCES = 5;
const DRAWS_PER_CENTRE = 40;
const CENTRES_PER_SCENE = 50;

interface Sibling<Move> {
  readonly move: Move;
  readonly answer: string;
}

function siblingsOf<Scene, Move>(
  kind: Kind<Scene, Move>,
  scene: Scene,
  random: Random,
): Sibling<Move>[] | undefined {
  const gap = (kind.tolerance ?? 0) * OPTION_GAP_IN_TOLERANCES;
  for (let centres = 0; centres < CENTRES_PER_SCENE; centres++) {
    const centre = kind.move(scene, random);
    const siblings: Sibling<Move>[] = [];
    for (let draws = 0; draws < DRAWS_PER_CENTRE; draws++) {
      const move = kind.vary?.(centre, random, scene) ?? kind.move(scene, random);
      const answer = kind.answer(scene, move);
      if (answer === undefined) continue;
      const clashes = ({ answer: other }: Sibling<Move>): boolean =>
        kind.clash?.(other, answer) ?? agree(other, answer, gap);
      if (siblings.some(clashes)) continue;
      if (siblings.push({ move, answer }) === LETTERS.length)
        return random.sample(siblings, LETTERS.length);
    }
  }
  return undefined;
}

/** The first question's numbers fix the split, whatever the seed, the wording and the options. */
export function drawItem(
  task: SpodCategory,
  split: Split,
  random: Random,
  count = turnsIn(task),
): Item {
  const kind = KINDS[task];
  let turns: WorkableTurn[] = [];
  let latest: unknown;
  while (turns.length < count) {
    const scene = turns.length === 0 ? kind.scene(random) : latest;
    const siblings = siblingsOf(kind, scene, random);
    if (!siblings) {
      turns = [];
      continue;
    }
    const key = random.pick(LETTERS);
    const { move } = at(siblings, LETTERS.indexOf(key));
    if (turns.length === 0 && splitOf([task, scene, move]) !== split) continue;
    turns.push({
      question: random.pick(kind.wordings(scene, move, turns.length, random)),
      options: siblings.map(({ answer }) => answer),
      key,
      work: (sheet, kept) => kind.work(scene, move, sheet, kept),
    });
    latest = kind.next?.(scene, move) ?? scene;
  }
  return { task, turns };
}
