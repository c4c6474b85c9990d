/** Gold reasoning, and the paper's five quality standards as checks on its text. */
import { at } from "../../../core/errors.ts";
import { type Flaw, readStages, writeStages } from "../../../core/teaching/stages.ts";
import { agree, CONSTANTS, evaluate, numbersIn, Sheet } from "./arithmetic.ts";
import type { Item, Turn } from "./item.ts";
import { KINDS } from "./kinds.ts";
import { LETTERS, type Letter, type SpodCategory, turnsIn } from "./names.ts";

function fitting(task: SpodCategory, options: readonly string[], result: string): Letter[] {
  return LETTERS.filter((_, i) => agree(at(options, i), result, KINDS[task].tolerance ?? 0));
}

/** One reply for each turn. The letter follows from the working, and is never read from the key. */
export function teachItem({ task, turns }: Item): string[] {
  let kept: string | undefined;
  return turns.map(({ work, options }) => {
    const recalled = kept === undefined ? "" : `I kept ${kept}; `;
    const sheet = new Sheet();
    const working = work(sheet, kept);
    kept = turnsIn(task) > 1 ? working.kept : undefined;
    if (kept !== undefined) sheet.note(`keep ${kept}`);
    const letter = fitting(task, options, working.result)[0] ?? "none";
    return writeStages({
      observe: recalled + working.observed,
      orient: sheet.steps.join("; "),
      decide: `${working.result} matches option ${letter}`,
      act: letter,
    });
  });
}

const SUM = /^[a-z ]+ = (.+) = (-?\d+(?:\.(\d+))?)$/;
const COMPARISON = /^([\d.]+) ([<>]) ([\d.]+), so [NESW]+$/;
const COMMON_NUMBERS = ["0 1 2", ...Object.values(CONSTANTS)].join(" ");

const sizesIn = (text: string): number[] => numbersIn(text).map((n) => Math.abs(Number(n)));

/** Every step is true, and uses only numbers that are given or already worked out. */
function isSound(
  task: SpodCategory,
  question: string,
  given: string,
  steps: string[],
  ends: string,
): boolean {
  const known = new Set(sizesIn(`${COMMON_NUMBERS} ${KINDS[task].rules} ${question} ${given}`));
  const isKnown = (text: string): boolean => sizesIn(text).every((size) => known.has(size));
  const holds = (step: string): boolean => {
    const [, expression, value, decimals = ""] = SUM.exec(step) ?? [];
    if (expression !== undefined) {
      const error = Math.abs(evaluate(expression) - Number(value));
      return isKnown(expression) && error <= 0.5001 * 10 ** -decimals.length;
    }
    const [, left, sign, right] = COMPARISON.exec(step) ?? [];
    if (sign)
      return isKnown(step) && Math.sign(Number(left) - Number(right)) === (sign === ">" ? 1 : -1);
    return KINDS[task].holds?.(step, question) ?? false;
  };
  for (const step of steps) {
    if (!holds(step)) return false;
    for (const size of sizesIn(step)) known.add(size);
  }
  return isKnown(ends);
}

/** The first standard that the replies break. It reads only the text of questions and replies. */
export function flawIn(
  task: SpodCategory,
  turns: readonly Turn[],
  replies: readonly string[],
): Flaw | undefined {
  let kept: string | undefined;
  for (const [i, { question, options, key }] of turns.entries()) {
    const stages = readStages(at(replies, i));
    if (!stages) return "stages out of order";
    if (stages.act !== key) return "wrong answer";
    const [result = "", letter] = stages.decide.split(" matches option ");
    if (letter !== key || fitting(task, options, result).join() !== key)
      return "reasoning and answer differ";
    const recalled = /^I kept (.+?); /.exec(stages.observe)?.[1];
    if (recalled !== kept || (i > 0 && kept === undefined)) return "lost context";
    const [working = "", keeps] = stages.orient.split("; keep ");
    const ends = `${stages.observe} ${result} ${keeps ?? ""}`;
    if (!isSound(task, question, recalled ?? "", working.split("; "), ends)) return "false step";
    kept = keeps;
  }
  return undefined;
}
