/** What the prompt, the last reply and the reply so far say about a token that might come next. */
import type { Token } from "node-llama-cpp";
import type { Exchange } from "./contracts.ts";

/** How many each candidate has. Each is a hash of something known, offset by a fact about the candidate. */
export const CLUES = 18;
/** The clues from this one on pair the candidate itself with one of the tokens before it. */
const FIRST_LITERAL = 7;
const PROMPT_TAIL = 96;
const LONGEST_MATCH = 4;
/** How far from the present place the last reply is searched. */
const REACH = 256;
/** Facts are kept by word. Words that share a slot only make a guess worse. */
const SLOTS = 1024;

function hash(kind: number, a = 0, b = 0, c = 0): number {
  let mixed = Math.imul(Math.imul(kind, 0x9e3779b1) ^ a, 0x85ebca6b);
  mixed = Math.imul(mixed ^ (mixed >>> 13) ^ b, 0xc2b2ae35);
  mixed = Math.imul(mixed ^ (mixed >>> 16) ^ c, 0x27d4eb2f);
  return mixed >>> 4;
}

/** 0 with no last reply; 2 if the prompt's one new token is one that the last reply named; else 1. */
function changeSince(last: Exchange | undefined, prompt: readonly number[]): number {
  if (!last) return 0;
  if (last.prompt.length !== prompt.length) return 1;
  const [fresh, more] = prompt.filter((token, i) => token !== last.prompt[i]);
  return more === undefined && last.reply.some((token) => token === fresh) ? 2 : 1;
}

/** The token that the last reply suggests, and a hash of the kind of place that this is. */
export interface Repeat {
  readonly token: Token | undefined;
  readonly kind: number;
}

export class Clues {
  /** For each token of the vocabulary, a number that it shares with its differently spaced forms. */
  readonly #words: Int32Array;
  readonly #mentions = new Int32Array(SLOTS);
  /** The token before a word's latest mention, plus one. */
  readonly #leader = new Int32Array(SLOTS);
  /** Its leader in the prompt, such as the `Arm:` before a cell. */
  readonly #role = new Int32Array(SLOTS);
  /** The role of the word that it followed in the last reply. */
  readonly #earlierRole = new Int32Array(SLOTS);
  /** How well the text's end matches what came before it in the last reply. */
  readonly #match = new Int32Array(SLOTS);
  readonly #contexts = new Int32Array(CLUES);
  /** The prompt's tail, then the reply so far. */
  readonly #text: number[] = [];
  /** For each of those, the leader that it replaced. */
  readonly #replaced: number[] = [];
  #replyStart = 0;
  #earlier: readonly Token[] = [];
  #change = 0;

  constructor(words: Int32Array) {
    this.#words = words;
  }

  get last(): Token {
    return this.#back(1) as Token;
  }

  begin(prompt: readonly number[], last: Exchange | undefined): void {
    this.retract(this.#text.length);
    for (const token of prompt.slice(-PROMPT_TAIL)) this.add(token);
    this.#replyStart = this.#text.length;
    this.#earlier = last?.reply ?? [];
    this.#change = changeSince(last, prompt);
    this.#role.set(this.#leader);
    this.#earlierRole.fill(0);
    let role = 0;
    for (const token of this.#earlier) {
      this.#earlierRole[this.#slot(token)] = role;
      role = this.#role[this.#slot(token)] ?? 0;
    }
  }

  add(token: number): void {
    const slot = this.#slot(token);
    this.#replaced.push(this.#leader[slot] ?? 0);
    this.#leader[slot] = this.last + 1;
    this.#mentions[slot] = (this.#mentions[slot] ?? 0) + 1;
    this.#text.push(token);
  }

  /** Takes back the tokens added last. */
  retract(count: number): void {
    for (let i = 0; i < count; i++) {
      const slot = this.#slot(this.#text.pop() ?? 0);
      this.#leader[slot] = this.#replaced.pop() ?? 0;
      this.#mentions[slot] = (this.#mentions[slot] ?? 0) - 1;
    }
  }

  repeat(): Repeat {
    let token: Token | undefined;
    let best = 0;
    this.#eachMatch((match, points) => {
      if (points > best) [token, best] = [match, points];
    });
    const slot = this.#slot(this.last);
    return {
      token,
      kind: hash(13, 3 * best + this.#change, this.#role[slot], this.#timesMentioned(slot)),
    };
  }

  /** Writes each candidate's clues in turn. */
  describe(candidates: readonly number[], into: Int32Array): void {
    const contexts = this.#readContexts();
    for (const token of candidates) this.#match[this.#slot(token)] = 0;
    this.#eachMatch((token, points) => {
      const slot = this.#slot(token);
      this.#match[slot] = Math.max(this.#match[slot] ?? 0, points);
    });
    for (let i = 0; i < candidates.length; i++) {
      const token = candidates[i] ?? 0;
      const slot = this.#slot(token);
      const start = i * CLUES;
      into[start] = into[start + 1] = this.#timesMentioned(slot);
      into[start + 2] = into[start + 3] = this.#match[slot] ?? 0;
      into[start + 4] = this.#role[slot] ?? 0;
      into[start + 5] = this.#leader[slot] ?? 0;
      into[start + 6] = this.#earlierRole[slot] ?? 0;
      for (let k = 0; k < CLUES; k++)
        into[start + k] = (contexts[k] ?? 0) + (k < FIRST_LITERAL ? (into[start + k] ?? 0) : token);
    }
  }

  #readContexts(): Int32Array {
    const contexts = this.#contexts;
    const last = this.last;
    const role = this.#role[this.#slot(last)];
    const mentions = this.#timesMentioned(this.#slot(last));
    contexts[0] = hash(1, last);
    contexts[1] = hash(2, role);
    contexts[2] = hash(3, this.#change);
    contexts[3] = hash(4, role, mentions);
    contexts[4] = hash(5, last);
    contexts[5] = hash(6, last);
    contexts[6] = hash(7, last, this.#change);
    contexts[7] = hash(8, role, mentions);
    contexts[8] = hash(9, last);
    contexts[9] = hash(10, last, this.#back(2));
    contexts[10] = hash(11, last, this.#back(2), this.#back(3));
    for (let k = 11; k < CLUES; k++) contexts[k] = hash(12, this.#back(k - 9));
    return contexts;
  }

  /** The last reply's tokens that could come next: two points for each token before that matches, and one for the same place. */
  #eachMatch(visit: (token: Token, points: number) => void): void {
    const earlier = this.#earlier;
    const last = this.last;
    const here = this.#text.length - this.#replyStart;
    const end = Math.min(earlier.length, here + REACH);
    for (let place = Math.max(0, here - REACH); place < end; place++) {
      if (place !== here && (place === 0 || earlier[place - 1] !== last)) continue;
      let length = 0;
      while (
        length < Math.min(LONGEST_MATCH, place) &&
        earlier[place - 1 - length] === this.#back(length + 1)
      )
        length++;
      visit(earlier[place] as Token, 2 * length + Number(place === here));
    }
  }

  #timesMentioned(slot: number): number {
    return Math.min(4, this.#mentions[slot] ?? 0);
  }

  #slot(token: number): number {
    return (this.#words[token] ?? 0) & (SLOTS - 1);
  }

  #back(distance: number): number {
    return distance > this.#text.length ? 0 : (this.#text[this.#text.length - distance] ?? 0);
  }
}
