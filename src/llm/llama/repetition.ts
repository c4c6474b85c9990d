/**
 * Tells a reply that is stuck from one that is long. Good replies repeat much: the rows of an empty
 * grid, a map drawn again, one move 63 times along a corridor. Each limit here is beyond those.
 */

/** A passage has at least this many different words. A drawing or a single move has fewer. */
const PASSAGE_WORDS = 20;
const PASSAGE_COPIES = 6;
/** More than two drawings of the largest grid have rows. */
const PHRASE_COPIES = 130;

/** A list of this many coordinates that names so few places is no route and no search. */
const LISTED_CELLS = 160;
const FEW_CELLS = 16;
const CELL = /\(\d+, ?\d+\)/g;

/** For each length of the text's end, the shortest period that it has (Knuth, Morris and Pratt). */
function* periodsOf(text: string): Generator<[length: number, period: number]> {
  const last = text.length - 1;
  const borders = new Int32Array(text.length);
  for (let i = 1, border = 0; i <= last; i++) {
    while (border > 0 && text[last - i] !== text[last - border]) border = borders[border - 1] ?? 0;
    if (text[last - i] === text[last - border]) border++;
    borders[i] = border;
    yield [i + 1, i + 1 - border];
  }
}

/** Whether it ends in exact copies of some words. */
function endsInCopies(text: string): boolean {
  for (const [length, period] of periodsOf(text)) {
    const copies = length / period;
    if (copies !== PASSAGE_COPIES && copies !== PHRASE_COPIES) continue;
    const words = new Set(text.slice(-2 * period).match(/\p{L}{2,}|\(\d+, ?\d+\)/gu)).size;
    if (words >= (copies === PASSAGE_COPIES ? PASSAGE_WORDS : 1)) return true;
  }
  return false;
}

/** Whether it ends in a list, with no word or line break, that circles among a few cells. */
function endsInCircles(text: string): boolean {
  const list = text.split(/[\p{L}\n]/u).at(-1) ?? "";
  const cells = list.match(CELL) ?? [];
  return cells.length >= LISTED_CELLS && new Set(cells.slice(-LISTED_CELLS)).size <= FEW_CELLS;
}

export const onlyRepeats = (text: string): boolean => endsInCircles(text) || endsInCopies(text);
