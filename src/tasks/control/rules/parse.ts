import type { Answer } from "../../../core/contracts.ts";
import { type Mention, readAnswer } from "../../../core/reading/reply.ts";
import { AGENT_COUNT, type Move, type Moves } from "./rules.ts";

const IN_FULL = "(?:north|south)(?:[ _-]?(?:east|west))?|east|west";
const MOVE = `(${IN_FULL}|[NS][EW]?|[EW]|wait|stay|none)(?![\\p{L}\\d'’])`;
const BARE = new RegExp(`(?<![\\p{L}\\d'’])${MOVE}`, "giu");
const NUMBERED = new RegExp(
  `(?:(?:agent|object)[ _]?)?(?<![\\d.])(\\d{1,4})[ \\t*_\`"':=.)>→-]{0,8}(?:(?:moves?|goes) )?${MOVE}`,
  "giu",
);

function moveOf(text: string): Move {
  if (/^(wait|stay|none)$/i.test(text)) return "WAIT";
  return text.toUpperCase().replace(/ORTH|OUTH|AST|EST|[ _-]/g, "") as Move;
}

/** In a sentence, a short name counts only in capitals, and so does a word for waiting. */
function loneMoves(text: string): Mention<Moves>[] {
  return [...text.matchAll(BARE)].flatMap(({ 0: name, index: start }) => {
    const isAll =
      !/\p{L}/u.test(text.slice(0, start)) && !/\p{L}/u.test(text.slice(start + name.length));
    const isClear = name === name.toUpperCase() || /^(nor|sou|eas|wes)/i.test(name) || isAll;
    const move = moveOf(name);
    return isClear ? [{ action: [move], key: move, start, end: start + name.length }] : [];
  });
}

/** Numbered moves that follow each other are one action. It is empty unless each agent has one. */
function jointMoves(text: string, agents: number): Mention<Moves>[] {
  const runs: { pairs: [agent: number, move: Move][]; start: number; end: number }[] = [];
  for (const { 0: whole, 1: agent, 2: name = "", index: start } of text.matchAll(NUMBERED)) {
    const last = runs.at(-1);
    const follows =
      last && !/\p{L}/u.test(text.slice(last.end, start).replace(/\b(?:and|to)\b/g, ""));
    const run = follows ? last : { pairs: [], start, end: start };
    if (run !== last) runs.push(run);
    run.pairs.push([Number(agent), moveOf(name)]);
    run.end = start + whole.length;
  }
  return runs.map(({ pairs, start, end }) => {
    pairs.sort(([a], [b]) => a - b);
    const isWhole = pairs.length === agents && pairs.every(([agent], i) => agent === i + 1);
    return { action: isWhole ? pairs.map(([, move]) => move) : [], key: pairs.join(), start, end };
  });
}

export function parseMoves(reply: string, agents: number): Answer<Moves> {
  const answer = readAnswer(reply, (text) =>
    agents === 1 ? loneMoves(text) : jointMoves(text, agents),
  );
  return answer.action?.length === 0 ? { rejection: AGENT_COUNT } : answer;
}
