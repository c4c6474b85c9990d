import type { Answer } from "../../../core/contracts.ts";
import { type Mention, readAnswer } from "../../../core/reading/reply.ts";
import { type MazeAction, type MazeState, spellAction } from "./rules.ts";

const VERB = "(?:(?<move>move)|(?<pick>pick(?:[ _-]?up)?)|drop)";
const FILLER =
  "(?:[ _](?:the|arm|object|it|up|down|left|right|to|at|on|onto|from|target|cell|position)){0,6}";
const GAP = "[\\s*_`:=\"'{}\\\\]{0,8}";
const JSON_KEY = '(?:,\\s{0,8}"[a-z_]{1,16}"\\s?:\\s?)?';
const axis = (names: string, group: string): string =>
  `(?:"?(?:${names})"?\\s?[=:]?\\s?)?(?<${group}>[-−]?\\d{1,6})`;
const PAIR =
  `[([]{0,2}\\s{0,3}${axis("row|r", "row")}(?:\\s{0,3}[,;，]\\s{0,8}|\\s)` +
  `${axis("column|col|c", "col")}(?!\\d|\\.\\d|\\s?,\\s?\\d{1,6}[)\\]])(?:\\s{0,3}[)\\]]{1,2})?`;
/** `move from (0,0) to (0,1)` names its destination last. */
const ORIGIN = "(?:(?<=from) ?[([]\\d{1,6}, ?\\d{1,6}[)\\]] to)?";
const ACTION = new RegExp(
  `(?<![a-z])${VERB}(?:${FILLER}${ORIGIN}${GAP}${JSON_KEY}${PAIR}` +
    `|(?<bare>\\(\\)|(?=[ *_\`.]{0,4}\\r?$)))`,
  "gim",
);

function mentionsIn(text: string, { arm }: MazeState): Mention<MazeAction>[] {
  return [...text.matchAll(ACTION)].flatMap((match) => {
    const { move, pick, bare, row = "", col = "" } = match.groups ?? {};
    // Pick and drop happen only where the arm stands, so they need no cell. A move does.
    if (move && bare !== undefined) return [];
    const number = (digits: string): number => Number(digits.replace("−", "-")) + 0;
    const action: MazeAction = {
      kind: move ? "move" : pick ? "pick" : "drop",
      cell: bare === undefined ? [number(row), number(col)] : arm,
    };
    const start = match.index;
    return [{ action, key: spellAction(action), start, end: start + match[0].length }];
  });
}

export function parseMazeReply(reply: string, state: MazeState): Answer<MazeAction> {
  return readAnswer(reply, (text) => mentionsIn(text, state));
}
