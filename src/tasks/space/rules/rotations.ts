/** SPACE asks each question four times in a row, with the right answer in each place once. */

const ROTATIONS = 4;

/** Its text tasks, in which every four rows are one question (dimensionalOS/dimos, `space_qa`). */
const ROTATED_TASK =
  /^(?:(?:PTT|JLO|MPFB|MRT|SAtt|SAdd|CBTT)_text|(?:DirectionEstimation|DistanceEstimation|MapSketching)BEVText)$/i;

interface Row {
  readonly question: string;
  readonly key: unknown;
}

const hasEveryKey = (rows: readonly Row[]): boolean =>
  new Set(rows.map(({ key }) => JSON.stringify(key))).size === ROTATIONS;

const wordsOf = ({ question }: Row): string =>
  (question.match(/[\p{L}\p{N}]+/gu) ?? []).sort().join(" ");

/**
 * The rows of each item. Four rows with four different keys are one item if they have the same words
 * in another order, or if all of one of SPACE's own tasks is in such fours. Any other row is one.
 */
export function itemsIn<T extends Row>(task: string, rows: readonly T[]): T[][] {
  const fourAt = (start: number): T[] => rows.slice(start, start + ROTATIONS);
  const isAllRotated =
    ROTATED_TASK.test(task) && rows.every((_, i) => i % ROTATIONS > 0 || hasEveryKey(fourAt(i)));
  const items: T[][] = [];
  for (let start = 0; start < rows.length; ) {
    const four = fourAt(start);
    const isOne = isAllRotated || (hasEveryKey(four) && new Set(four.map(wordsOf)).size === 1);
    const item = isOne ? four : four.slice(0, 1);
    items.push(item);
    start += item.length;
  }
  return items;
}
