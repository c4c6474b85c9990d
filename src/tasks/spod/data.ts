import type { z } from "zod";
import { at, Fault } from "../../core/errors.ts";
import { RETRY_PHRASES } from "../../core/policies/retry.ts";
import { Random } from "../../core/random.ts";
import type { Example, Word } from "../../core/teaching/example.ts";
import { STAGE_HEADINGS } from "../../core/teaching/stages.ts";
import { vocabularyOf, wholeNumbers } from "../../core/teaching/vocabulary.ts";
import { controlExample, controlValues } from "../control/rules/examples.ts";
import { CONTROL_CATEGORIES, type ControlCategory } from "../control/rules/names.ts";
import { type Lessons, spodExample, spodValues } from "./rules/examples.ts";
import { CATEGORIES, type Category, type spodDataSettings } from "./settings.ts";

/** Rounding alone spoils an example very rarely, so this many in a row is a bug. */
const MAX_FLAWED = 3;
/** Enough examples of a task to meet each of its phrases. */
const PHRASE_EXAMPLES = 300;

const isControl = (task: Category): task is ControlCategory =>
  CONTROL_CATEGORIES.some((name) => name === task);

/** An example that fails a check is dropped, and another is drawn. */
function checkedExample(task: Category, lessons: Lessons, random: Random): Example {
  for (let flawed = 1; ; flawed++) {
    const example = isControl(task)
      ? controlExample(task, lessons.retryShare, random)
      : spodExample(task, lessons, random);
    if (typeof example !== "string") return example;
    if (flawed === MAX_FLAWED) throw new Fault(`${task} examples keep failing a check: ${example}`);
  }
}

/**
 * In `\nA: (3,4)`, an option's opening overlaps a control task's cell, and the two are of one
 * length. llama.cpp settles such a tie by no fixed rule, so a word that covers both prevents it.
 */
function letteredCells(words: readonly Word[]): Word[] {
  const cells = words.filter(({ text }) => /^ \(\d,\d\)$/.test(text));
  return words.flatMap(({ text, parts = [] }) => {
    const [, letter, opening] = /^(\n\w:)( \(\d)$/.exec(text) ?? [];
    return cells
      .filter((cell) => opening !== undefined && cell.text.startsWith(opening))
      .map((cell) => ({ text: letter + cell.text, parts: [...parts, ...(cell.parts ?? [])] }));
  });
}

function vocabulary(tasks: readonly Category[]): Word[] {
  const numbers = [...wholeNumbers(0, 15), ...wholeNumbers(0, 9).map((n) => `-${n}`)];
  const values = [
    ...[...STAGE_HEADINGS, ...RETRY_PHRASES].map((text) => ({ text })),
    ...numbers.map((n) => ({ text: ` ${n}`, parts: [`number ${n}`] })),
  ];
  const words = tasks.flatMap((task) => {
    const random = new Random("spod phrases", task);
    const texts = Array.from({ length: PHRASE_EXAMPLES }, () =>
      checkedExample(task, { turns: 3, retryShare: 0 }, random).messages.map(
        ({ content }) => content,
      ),
    );
    return vocabularyOf(
      [...values, ...(isControl(task) ? controlValues() : spodValues(task))],
      texts.flat(),
    );
  });
  return vocabularyOf([...words, ...letteredCells(words)], []);
}

export function* spodRows(settings: z.output<typeof spodDataSettings>): Generator<object> {
  const { tasks = CATEGORIES, seed } = settings;
  if (settings.vocabulary) return yield* vocabulary(tasks);
  for (let i = 0; i < settings.examples; i++) {
    const task = at(tasks, i % tasks.length);
    yield { task, ...checkedExample(task, settings, new Random("spod example", seed, i)) };
  }
}
