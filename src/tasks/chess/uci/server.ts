import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { at } from "../../../core/errors.ts";
import type { ModelSession } from "../../../core/model.ts";
import { PACKAGE_VERSION } from "../../../io/package.ts";
import { mismatchNotices, type OpenOptions, openModel } from "../../../llm/open.ts";
import { BUNDLED_MODEL, longestPrompt } from "../model.ts";
import { START_FEN } from "../rules/board.ts";
import { type Game, gameFrom } from "../rules/game.ts";
import { chessWorld } from "../rules/world.ts";
import type { UciSettings } from "../settings.ts";
import { readGo, readPosition } from "./commands.ts";
import { chooseMove } from "./search.ts";

const NO_MOVE = "bestmove 0000";
const MAX_NOTE_LINES = 40;

interface Search {
  readonly done: Promise<void>;
  readonly waits: boolean;
  /** Lets the move out, and starts the clock. */
  release(): void;
  stop(): void;
}

class UciSession {
  readonly #session: ModelSession;
  readonly #settings: UciSettings;
  readonly #write: (line: string) => void;
  /** Undefined after a bad `position`, so that no move is given for the wrong one. */
  #game: Game | undefined = gameFrom(START_FEN);
  search: Search | undefined;

  constructor(session: ModelSession, settings: UciSettings, write: (line: string) => void) {
    this.#session = session;
    this.#settings = settings;
    this.#write = write;
  }

  /** A model's text stays on one line behind `info string`, where it cannot be a command. */
  note(text: string): void {
    const line = text.replace(/[\p{Cc}\u2028\u2029]/gu, " ").trim();
    if (line) this.#write(`info string ${line.slice(0, 1000)}`);
  }

  position(words: readonly string[]): void {
    const game = readPosition(words, this.#game);
    if (typeof game === "string") this.note(`error: ${game}`);
    this.#game = typeof game === "string" ? undefined : game;
  }

  go(words: readonly string[]): void {
    const game = this.#game;
    if (!game || game.legal.length === 0) return this.#write(NO_MOVE);
    const { budgetMs, waits, searchMoves } = readGo(words, game.board.turn);
    const allowed = game.legal.filter((move) => searchMoves.includes(move));
    const halt = new AbortController();
    let timer: NodeJS.Timeout | undefined;
    let release = (): void => {};
    const released = new Promise<void>((resolve) => {
      release = () => {
        if (budgetMs !== undefined) timer ??= setTimeout(() => halt.abort(), budgetMs).unref();
        resolve();
      };
    });
    const answer = async (): Promise<void> => {
      const limited = allowed.length > 0 ? { ...game, legal: allowed } : game;
      const { move, notes } = await chooseMove(limited, this.#session, this.#settings, halt.signal);
      await released;
      clearTimeout(timer);
      for (const note of notes.slice(-MAX_NOTE_LINES)) this.note(note);
      this.#write(`bestmove ${move}`);
    };
    if (!waits) release();
    const stop = (): void => {
      halt.abort();
      release();
    };
    this.search = { done: answer(), waits, release, stop };
  }
}

/** Speaks UCI until `quit` or the end of the input. Unknown words are ignored, as UCI asks. */
export async function serveUci(
  settings: UciSettings,
  input: Readable,
  write: (line: string) => void,
  backends?: OpenOptions["backends"],
): Promise<void> {
  const model = await openModel(
    { ...settings, model: settings.model ?? BUNDLED_MODEL, guard: "constrained", retries: 0 },
    longestPrompt(settings),
    1,
    backends && { backends },
  );
  const session = at(model.sessions, 0);
  const uci = new UciSession(session, settings, write);
  const lines = createInterface({ input });
  try {
    for await (const line of lines) {
      const [command, ...words] = line.trim().split(/\s+/);
      if (command === "uci") {
        write(`id name SODA ${PACKAGE_VERSION} (${model.info.name.replace(/\s/g, " ")})`);
        write("id author The SODA runtime contributors");
        write("uciok");
        for (const notice of mismatchNotices(model.info, chessWorld(settings))) uci.note(notice);
      }
      if (command === "isready") write("readyok");
      if (command === "ponderhit") uci.search?.release();
      if (command === "stop" || command === "quit") uci.search?.stop();
      if (command === "quit") break;
      if (command !== "ucinewgame" && command !== "position" && command !== "go") continue;
      if (uci.search?.waits) uci.search.stop();
      await uci.search?.done;
      if (command === "ucinewgame") await session.forget();
      else uci[command](words);
      // A failed search ends the loop, and is thrown below.
      uci.search?.done.catch(() => lines.close());
    }
    if (uci.search?.waits) uci.search.stop();
    await uci.search?.done;
  } finally {
    input.destroy();
    await session.forget();
    await model.close();
  }
}
