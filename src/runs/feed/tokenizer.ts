/**
 * The tokenizer of a model trained from scratch: whole words, and bytes for all else.
 *
 * Where two words overlap in a text, the longer wins. That is llama.cpp's rule, and so what a model
 * meets in a run; Hugging Face's tokenizers take the one that begins first. Between equals,
 * where llama.cpp has no fixed rule, so does this.
 */

import { at } from "../../core/errors.ts";

/** Token ids, as the trainer numbered them. */
export interface Vocabulary {
  readonly words: readonly (readonly [text: string, id: number])[];
  readonly bytes: readonly number[];
}

export interface Tokens {
  readonly ids: number[];
  /** Where in the text each token begins. */
  readonly offsets: number[];
}

interface Word {
  readonly text: string;
  readonly id: number;
  readonly bytes: number;
  /** Places within it where a longer word might begin. */
  readonly open: readonly number[];
}

/** A radix tree. Some words are whole paragraphs, which one comparison then passes. */
interface Branch {
  /** What every word below has next, after the character that led here. */
  readonly stem: string;
  /** The words that end with the stem or before it, longest first. */
  readonly ended: readonly Word[];
  readonly next: Tree;
}
type Tree = ReadonlyMap<number, Branch>;

function wordsOf({ words }: Vocabulary): Word[] {
  const longest = new Map<string, number>();
  for (const [text] of words)
    longest.set(
      text.charAt(0),
      Math.max(longest.get(text.charAt(0)) ?? 0, Buffer.byteLength(text)),
    );
  return words.map(([text, id]) => {
    const bytes = Buffer.byteLength(text);
    const open = text
      .split("")
      .flatMap((unit, i) => (i > 0 && (longest.get(unit) ?? 0) > bytes ? [i] : []));
    return { text, id, bytes, open };
  });
}

/** `words` agree in their first `depth` characters. */
function treeOf(words: readonly Word[], depth: number, shorter: readonly Word[]): Tree {
  const groups = new Map<number, Word[]>();
  for (const word of words.filter(({ text }) => text.length > depth)) {
    const code = word.text.charCodeAt(depth);
    if (!groups.get(code)?.push(word)) groups.set(code, [word]);
  }
  return new Map(
    [...groups].map(([code, group]) => {
      const first = at(group, 0).text;
      let end = depth + 1;
      while (end < first.length && group.every(({ text }) => text[end] === first[end])) end++;
      const ended = [...group.filter(({ text }) => text.length === end), ...shorter];
      return [code, { stem: first.slice(depth + 1, end), ended, next: treeOf(group, end, ended) }];
    }),
  );
}

const NONE: readonly Word[] = [];

/** The words that begin at `start`, longest first. */
function wordsAt(tree: Tree, text: string, start: number): readonly Word[] {
  let [found, place] = [NONE, start + 1];
  let branch = tree.get(text.charCodeAt(start));
  while (branch && text.slice(place, place + branch.stem.length) === branch.stem) {
    found = branch.ended;
    place += branch.stem.length;
    branch = branch.next.get(text.charCodeAt(place++));
  }
  return found;
}

/** The words that win, by where they begin. It weighs every match, which most texts never need. */
function winners(tree: Tree, text: string): Map<number, Word> {
  const matches: { start: number; word: Word }[] = [];
  for (let start = 0; start < text.length; start++)
    for (const word of wordsAt(tree, text, start)) matches.push({ start, word });
  const [won, taken] = [new Map<number, Word>(), new Uint8Array(text.length)];
  for (const { start, word } of matches.sort((a, b) => b.word.bytes - a.word.bytes)) {
    const end = start + word.text.length;
    if (taken[start] || taken.subarray(start, end).includes(1)) continue;
    taken.fill(1, start, end);
    won.set(start, word);
  }
  return won;
}

export function tokenizerOf(vocabulary: Vocabulary): (text: string) => Tokens {
  const tree = treeOf(wordsOf(vocabulary), 0, NONE);
  const tokenize = (text: string, won?: ReadonlyMap<number, Word>): Tokens => {
    const { ids, offsets }: Tokens = { ids: [], offsets: [] };
    for (let start = 0; start < text.length; ) {
      const word = won ? won.get(start) : wordsAt(tree, text, start)[0];
      if (word) {
        for (const place of won ? [] : word.open)
          if ((wordsAt(tree, text, start + place)[0]?.bytes ?? 0) > word.bytes)
            return tokenize(text, winners(tree, text));
        ids.push(word.id);
        offsets.push(start);
        start += word.text.length;
        continue;
      }
      const code = text.codePointAt(start) ?? 0;
      for (const byte of code < 128 ? [code] : Buffer.from(String.fromCodePoint(code))) {
        ids.push(at(vocabulary.bytes, byte));
        offsets.push(start);
      }
      start += code > 0xffff ? 2 : 1;
    }
    return { ids, offsets };
  };
  return (text) => tokenize(text);
}
