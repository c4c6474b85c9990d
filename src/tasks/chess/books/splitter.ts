/** Says where one opening ends and the next begins, from the tokens of a PGN book. */
import { quoted } from "../../../io/text.ts";
import { type BookText, type Entry, NOT_960, refusal } from "./entry.ts";

export const SAN =
  /(?:[KQRBNP]?[a-h]?[1-8]?[x:-]?[a-h][1-8](?:=?[QRBN])?|[O0](?:-[O0]){1,2})(?:e\.?p\.?)?[+#!?]*/;
export const MOVE = new RegExp(`^${SAN.source}$`, "i");
const GLYPH = /^(?:[!?+=/±∓⩲⩱∞-]+|e\.p\.|N)$/;
/** So many of a game's tags are remembered, which keeps the search for a repeat short. */
const MOST_TAGS = 100;
const STANDARD = /^(standard|chess|normal|from position)$/i;

interface Game {
  offset: number;
  fen: string | undefined;
  readonly tags: string[];
  readonly words: string[];
  readonly moveOffsets: number[];
  /** The first move number, and twice that of the move which is due, plus 1 if that is Black's. */
  firstNumber: number | undefined;
  ply: number;
}

export class Splitter {
  readonly entries: Entry[] = [];
  readonly #book: BookText;
  #game: Game | undefined;
  /** Where each variation that is still open began. */
  readonly #variations: number[] = [];

  constructor(book: BookText) {
    this.#book = book;
  }

  /** Whether text that is no move may stand here, as a title or an opening's name. */
  get allowsLabel(): boolean {
    return this.#variations.length === 0 && !this.#game?.tags.length;
  }

  get isAtTop(): boolean {
    return this.entries.length === 0 && !this.#game;
  }

  #current(offset: number): Game {
    this.#game ??= {
      offset,
      fen: undefined,
      tags: [],
      words: [],
      moveOffsets: [],
      firstNumber: undefined,
      ply: 0,
    };
    return this.#game;
  }

  finish(): void {
    const [open] = this.#variations;
    if (open !== undefined) throw refusal(this.#book, open, "a variation is not closed");
    if (this.#game?.tags.length || this.#game?.words.length) {
      const { offset, fen, words, moveOffsets } = this.#game;
      this.entries.push({ offset, fen, moves: words.join(" "), moveOffsets });
    }
    this.#game = undefined;
  }

  tag(offset: number, name: string, value: string, isAfterBlank: boolean): void {
    const game = this.#game;
    // A game may be all tags. Then the next one shows by a tag that comes again, or by its Event.
    const isAgain =
      (isAfterBlank || name === "fen" || name === "event") && game?.tags.includes(name);
    const isNext = isAgain || (name === "event" && isAfterBlank && game?.fen !== undefined);
    if (game?.words.length || isNext) this.finish();
    const own = this.#current(offset);
    if (own.tags.length < MOST_TAGS) own.tags.push(name);
    if (name === "fen") [own.fen, own.offset] = [value, offset];
    if (name !== "variant" || STANDARD.test(value)) return;
    const is960 = /960|fischer|frc/i.test(value);
    throw refusal(this.#book, offset, is960 ? NOT_960 : `the variant ${value} is not supported`);
  }

  result(): void {
    if (this.#variations.length === 0) this.finish();
  }

  number(offset: number, number: number, isBlack: boolean): void {
    if (this.#variations.length > 0) return;
    if (number === 1 && !isBlack && this.#game?.words.length) {
      if (this.#game.fen !== undefined && this.#game.firstNumber === 1)
        throw refusal(
          this.#book,
          offset,
          "the moves start again after a FEN; give this line its own FEN tag, or end the last with *",
        );
      this.finish();
    }
    const game = this.#current(offset);
    if (game.firstNumber === undefined) {
      const isBlackFirst = /\sb\s/i.test(game.fen ?? "");
      const turn = (game.words.length + Number(isBlackFirst)) % 2;
      [game.firstNumber, game.ply] = [number, 2 * number + turn];
      if (game.fen === undefined) game.ply = 2 + game.words.length;
    }
    if (number !== game.ply >> 1)
      throw refusal(this.#book, offset, `expected move ${game.ply >> 1}, got move ${number}`);
  }

  word(offset: number, word: string, startsLine: boolean): void {
    if (word === "{") throw refusal(this.#book, offset, "a comment is not closed");
    if (word === "[") throw refusal(this.#book, offset, 'expected a tag like [Event "name"]');
    if (word === "(") return void this.#variations.push(offset);
    if (word === ")" && this.#variations.pop() !== undefined) return;
    if (this.#variations.length > 0) return;
    if (!MOVE.test(word)) {
      if (GLYPH.test(word) && word !== "--") return;
      throw refusal(this.#book, offset, `${quoted(word)} is not a legal move here`);
    }
    const before = this.#game;
    if (startsLine && before?.words.length && before.tags.length === 0) {
      if (before.firstNumber === undefined) this.finish();
      else if (before.ply % 2 === 0)
        throw refusal(
          this.#book,
          offset,
          "this move has no number, so it may start a new opening or go on with the last",
        );
    }
    const game = this.#current(offset);
    game.words.push(word);
    game.moveOffsets.push(offset);
    game.ply += 1;
  }
}
