import { basename } from "node:path";
import { PACKAGE_VERSION } from "../../../io/package.ts";
import { isServer } from "../../../llm/backends.ts";
import type { OpenOptions } from "../../../llm/open.ts";
import { BUNDLED_MODEL } from "../model.ts";
import { type Board, kindOf, START_FEN, sideOf } from "../rules/board.ts";
import { type Game, gameFrom } from "../rules/game.ts";
import { readGo, readPosition } from "./commands.ts";
import { ModelLoader } from "./loader.ts";
import { declareOptions, readOption } from "./options.ts";
import { chooseMove } from "./search.ts";
import type { UciSettings } from "./settings.ts";

const NO_MOVE = "0000";
const MAX_NOTE_LINES = 40;
const CENTIPAWNS: Readonly<Record<string, number>> = { p: 100, n: 300, b: 300, r: 500, q: 900 };

/** For the side to move. A model has no evaluation, and this never bears on its choice. */
function materialOf({ pieces, turn }: Board): number {
  return pieces.reduce(
    (sum, piece) => sum + (CENTIPAWNS[kindOf(piece)] ?? 0) * (sideOf(piece) === turn ? 1 : -1),
    0,
  );
}

function nameOf({ model = BUNDLED_MODEL, serverModel = "server" }: UciSettings): string {
  return isServer(model) ? serverModel : basename(model, ".gguf");
}

interface Search {
  readonly done: Promise<void>;
  readonly waits: boolean;
  /** Lets the move out, and starts the clock. */
  release(): void;
  stop(): void;
}

/** What each of UCI's commands does. The caller lets a search end before it changes anything. */
export class UciSession {
  readonly #loader: ModelLoader;
  readonly #write: (line: string) => void;
  #settings: UciSettings;
  /** Undefined after a bad `position`, so that no move is given for the wrong one. */
  #game: Game | undefined = gameFrom(START_FEN);
  search: Search | undefined;

  constructor(settings: UciSettings, write: (line: string) => void, options: OpenOptions) {
    this.#settings = settings;
    // A model's or a user's text stays on its own line, where it cannot be a command.
    this.#write = (line) => write(line.replace(/[\p{Cc}\u2028\u2029]/gu, " "));
    this.#loader = new ModelLoader(options, (text) => this.note(text));
  }

  note(text: string): void {
    if (text.trim()) this.#write(`info string ${text.trim().slice(0, 1000)}`);
  }

  uci(): void {
    this.#write(`id name SODA ${PACKAGE_VERSION} (${nameOf(this.#settings)})`);
    this.#write("id author The SODA runtime contributors");
    for (const option of declareOptions(this.#settings)) this.#write(option);
    this.#write("uciok");
  }

  async isready(): Promise<void> {
    await this.#loader.session(this.#settings);
    this.#write("readyok");
  }

  setoption(text: string): void {
    const settings = readOption(text, this.#settings);
    if (typeof settings === "string") this.note(`error: ${settings}`);
    else this.#settings = settings;
  }

  async ucinewgame(): Promise<void> {
    await (await this.#loader.session(this.#settings)).forget();
  }

  position(text: string): void {
    const game = readPosition(text.split(/\s+/), this.#game);
    if (typeof game === "string") this.note(`error: ${game}`);
    this.#game = typeof game === "string" ? undefined : game;
  }

  go(text: string): void {
    const [game, settings, since] = [this.#game, this.#settings, performance.now()];
    if (!game || game.legal.length === 0) return this.#write(`bestmove ${NO_MOVE}`);
    const go = readGo(text.split(/\s+/), game.board.turn, settings.moveOverhead);
    const allowed = game.legal.filter((move) => go.searchMoves.includes(move));
    const halt = new AbortController();
    let timer: NodeJS.Timeout | undefined;
    let release = (): void => {};
    const released = new Promise<void>((resolve) => {
      release = () => {
        if (go.budgetMs !== undefined)
          timer ??= setTimeout(() => halt.abort(), go.budgetMs).unref();
        resolve();
      };
    });
    const answer = async (): Promise<void> => {
      const limited = allowed.length > 0 ? { ...game, legal: allowed } : game;
      const session = this.#loader.session(settings);
      const { move, notes } = await chooseMove(limited, session, settings, halt.signal);
      for (const note of notes.slice(-MAX_NOTE_LINES)) this.note(note);
      const score = settings.score ? ` score cp ${materialOf(game.board)}` : "";
      const timeMs = Math.round(performance.now() - since);
      this.#write(`info depth 1${score} time ${timeMs}${move ? ` pv ${move}` : ""}`);
      await released;
      clearTimeout(timer);
      this.#write(`bestmove ${move ?? NO_MOVE}`);
    };
    if (!go.waits) release();
    const stop = (): void => {
      halt.abort();
      release();
    };
    this.search = { done: answer(), waits: go.waits, release, stop };
  }

  /** A search that only `stop` would end is stopped. */
  async finishSearch(): Promise<void> {
    if (this.search?.waits) this.search.stop();
    await this.search?.done;
  }

  close(): Promise<void> {
    return this.#loader.close();
  }
}
