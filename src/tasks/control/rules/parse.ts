import type { Answer } from "../../../core/contracts.ts";
import { matchesIn } from "../../../core/patterns.ts";
import { colours } from "../../../core/reading/cues.ts";
import type { Mention } from "../../../core/reading/mentions.ts";
import { readAnswer } from "../../../core/reading/reply.ts";
import { AGENT_COUNT, MOVES, type Move, type Moves } from "./rules.ts";

const IN_FULL = "(?:north|south)(?:[ _-]?(?:east|west))?|east|west";
const DIRECTION = `${IN_FULL}|[NS][EW]?|[EW]|waits?|stays?`;
const WORD_END = "(?![\\p{L}\\p{N}']|\\.\\p{L})";
const DESTINATION = "(?: (?:to|→) ?\\(\\d{1,4}, ?\\d{1,4}\\))?";
const LONE = new RegExp(`(?<![\\p{L}\\p{N}'])(${DIRECTION})${WORD_END}${DESTINATION}`, "giu");
const NUMBERED = new RegExp(
  `(?<![\\p{L}\\p{N}.])(?:(?:agent|object)[ _]?#?|a)?(\\d{1,4})[ :=.)>→|-]{0,8}(?:(?:will |should )?(?:moves?|go|goes) )?(${DIRECTION}|none)${WORD_END}${DESTINATION}`,
  "giu",
);
/** Between two agents' moves: a comment in brackets, and then punctuation. */
const BETWEEN = /^ ?(?:\((?<comment>[^()\n]{1,120})\))?(?:[\s,;.|&*•-]|and\b){0,16}$/;
const JOINT = /(?<![\p{L}\p{N}])\d+:[A-Z]+(?:, \d+:[A-Z]+)*(?: [NSEW]{1,2}\b)?/gu;

function moveOf(text: string): Move {
  if (/^(wait|stay|none)/i.test(text)) return "WAIT";
  return text.toUpperCase().replace(/ORTH|OUTH|AST|EST|[ _-]/g, "") as Move;
}

/** Only a direction in capitals is more than an everyday word. */
function loneMoves(line: string): Mention<Moves>[] {
  return matchesIn(line, LONE).map(({ 0: whole, 1: name = "", index: start }) => {
    const move = moveOf(name);
    const isWeak = name !== move || move === "WAIT";
    return { action: [move], key: move, start, end: start + whole.length, isWeak };
  });
}

/** Writes numbered moves that follow each other, on however many lines, as `1:N, 2:WAIT`. */
function joined(text: string): string {
  let [plain, end] = ["", 0];
  let previous: Move | undefined;
  const named = new Set<number>();
  for (const { 0: whole, 1: agent, 2: name = "", index } of matchesIn(text, NUMBERED)) {
    const gap = text.slice(end, index);
    const between = previous && BETWEEN.exec(gap);
    const comment = between?.groups?.comment ?? "";
    const follows =
      between &&
      !named.has(Number(agent)) &&
      !colours(comment) &&
      loneMoves(comment).every(({ key }) => key === previous);
    if (!follows) named.clear();
    named.add(Number(agent));
    previous = moveOf(name);
    plain += `${follows ? ", " : gap}${Number(agent)}:${previous}`;
    end = index + whole.length;
  }
  return plain + text.slice(end);
}

/** An action is empty unless each agent has one move in it. */
function jointMoves(line: string, agents: number): Mention<Moves>[] {
  return matchesIn(line, JOINT).map(({ 0: whole, index: start }) => {
    const pairs = whole.split(", ").map((pair) => pair.split(":"));
    pairs.sort(([a], [b]) => Number(a) - Number(b));
    const isWhole =
      pairs.length === agents &&
      pairs.every(([agent, move], i) => Number(agent) === i + 1 && MOVES.includes(move as Move));
    const action = isWhole ? pairs.map(([, move]) => move as Move) : [];
    return {
      action,
      key: pairs.map((pair) => pair.join(":")).join(),
      start,
      end: start + whole.length,
    };
  });
}

export function parseMoves(reply: string, agents: number): Answer<Moves> {
  const answer = readAnswer(
    reply,
    agents === 1
      ? { find: loneMoves }
      : {
          tidy: joined,
          find: (line) => jointMoves(line, agents),
          // An explanation may go through the same moves again, one by one.
          follows: (first, { key }) =>
            key
              .split(",")
              .every((pair) => pair === `${parseInt(pair, 10)}:${first[parseInt(pair, 10) - 1]}`),
        },
  );
  return answer.action?.length === 0 ? { rejection: AGENT_COUNT } : answer;
}
