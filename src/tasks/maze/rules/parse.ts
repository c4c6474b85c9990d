import type { Answer } from "../../../core/contracts.ts";
import { matchesIn } from "../../../core/patterns.ts";
import type { Mention } from "../../../core/reading/mentions.ts";
import { readAnswer } from "../../../core/reading/reply.ts";
import { type Cell, sameCell } from "./grid.ts";
import { checkAction, type MazeAction, type MazeState, spellAction } from "./rules.ts";

const VERB =
  "(?<move>mov(?:es?|ing)|(?:go|step)(?=(?: \\w+)? to))|(?<pick>pick(?:[ _-]?up)?|grab)|drop(?:[ _-]?off)?";
const FILLER =
  "(?:[ _]?(?:the|my|robot|arm|object|it|one|step|up|down|left|right|to|at|on|onto|into|target|cell|position)(?![a-z])){0,7}";
const NUMBER = "-?\\d{1,6}";
const AXES = `(?:(?:row|r|column|col|c) ?[=:]? ?)?${NUMBER}`;
const PAIR = `${AXES}(?: ?[,;] ?| )${AXES}`;
const BRACKETED = `\\( ?${PAIR} ?\\)|\\[ ?${PAIR} ?\\]`;
const CELL = `${BRACKETED}|\\((?:${BRACKETED})\\)|${PAIR}`;
const ACTION = new RegExp(
  `(?<![\\p{L}\\p{N}])(?:(?:arm|robot|self)\\.)?(?:${VERB})${FILLER}(?:` +
    `(?<from> from(?: cell)?)?[ :=→]{0,3}(?<first>${CELL})(?: ?(?:to|→)(?: cell)? ?(?<second>${CELL}))?(?<more> ?(?:${BRACKETED}))?` +
    "|(?<garbled>\\([^()]{1,40}\\)?|\\[[^[\\]]{1,40}\\]?| \\(-?\\d[^()]{0,40}\\)?)" +
    "|(?:\\(\\)|(?= ?(?:$|[.,;!)]|- |\\(|because|now))))" +
    // To call a cell blocked is to deny the move there.
    `|(?<blocked>${BRACKETED})(?= is (?:an? )?(?:blocked|occupied|wall|obstacle))`,
  "giu",
);

function cellIn(text: string): Cell | undefined {
  const [a = 0, b = 0] = (text.match(/-?\d+/g) ?? []).map((digits) => Number(digits) + 0);
  const names = (text.match(/[a-z]+/gi) ?? []).map((name) => name[0]?.toLowerCase()).join("");
  if (names === "cr") return [b, a];
  return names === "" || names === "rc" ? [a, b] : undefined;
}

function mentionsIn(line: string, arm: Cell): Mention<MazeAction>[] {
  return matchesIn(line, ACTION).flatMap((match): Mention<MazeAction>[] => {
    const { move, pick, from, first, second, more, garbled, blocked } = match.groups ?? {};
    const kind = move || blocked ? "move" : pick ? "pick" : "drop";
    const span = { start: match.index, end: match.index + match[0].length };
    const meant = (cell: Cell | undefined, isWeak = false): Mention<MazeAction>[] => {
      const action: MazeAction | undefined = cell && { kind, cell };
      return [{ ...span, action, key: action ? spellAction(action) : match[0], isWeak }];
    };
    if (blocked) return meant(cellIn(blocked), true);
    if (garbled || more) return meant(undefined);
    // Pick and drop happen only where the arm stands, so they need no cell. A move does.
    if (first === undefined) return move ? [] : meant(arm, true);
    const cell = cellIn(first);
    if (second === undefined) return meant(from && !pick ? undefined : cell);
    const leavesArm = from !== undefined || (cell !== undefined && sameCell(cell, arm));
    return meant(move && leavesArm ? cellIn(second) : undefined);
  });
}

export function parseMazeReply(reply: string, state: MazeState): Answer<MazeAction> {
  const { arm } = state;
  const stepsTo = ([row, col]: Cell): number => Math.abs(row - arm[0]) + Math.abs(col - arm[1]);
  return readAnswer(reply, {
    // In "Move: (0,1)" the label is the verb.
    tidy: (text) => text.replace(/\b(move): ?(?=[([] ?-?\d)/gi, "$1 "),
    find: (line) => mentionsIn(line, arm),
    isLegal: (action) => !checkAction(state, action),
    follows: (first, { action: next, isWeak }) =>
      next !== undefined &&
      (first.kind !== "move" ||
        isWeak === true ||
        stepsTo(next.cell) !== (next.kind === "move" ? 1 : 0)),
  });
}
