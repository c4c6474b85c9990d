import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { type Fault, InputError, messageOf } from "../../../core/errors.ts";
import { UciProcess } from "./uci-process.ts";

export interface SearchLimits {
  readonly nodes?: number | undefined;
  readonly depth?: number | undefined;
  /** In milliseconds. */
  readonly movetime?: number | undefined;
}

export interface EngineSettings {
  /** A program. The default is the `stockfish` package's lite single-threaded build. */
  readonly engine?: string | undefined;
  readonly skill?: number | undefined;
  readonly elo?: number | undefined;
  /** Seconds that an answer may take, on top of any `movetime`. */
  readonly engineTimeout: number;
}

export interface SearchResult {
  /** As the engine spelled it. The caller must judge it. */
  readonly move: string;
  /** For the side to move. A forced mate is infinite. */
  readonly centipawns: number | undefined;
}

const MIN_START_MS = 10_000;

/**
 * Stockfish is GPL, so it only ever runs as a separate program. Loading it into this process
 * would also remove the global `fetch`.
 */
function commandFor(engine: string | undefined): [command: string, args: string[]] {
  if (engine !== undefined)
    return /\.[cm]?js$/.test(engine) ? [process.execPath, [engine]] : [engine, []];
  const folder = dirname(createRequire(import.meta.url).resolve("stockfish/package.json"));
  return [process.execPath, [join(folder, "bin", "stockfish-19-lite-single.js")]];
}

function scoreIn(line: string): number | undefined {
  const [, unit, value] = /^info .*\bscore (cp|mate) (-?\d+)/.exec(line) ?? [];
  if (value === undefined) return undefined;
  return unit === "cp" ? Number(value) : Number(value) > 0 ? Infinity : -Infinity;
}

export class UciEngine {
  readonly #settings: EngineSettings;
  readonly #timeoutMs: number;
  #process: UciProcess;
  #interrupted = false;
  /** Each announced option's line, by its name in lower case. */
  readonly #options = new Map<string, string>();
  #name: string;

  private constructor(settings: EngineSettings) {
    const { engine, engineTimeout } = settings;
    this.#settings = settings;
    this.#name = engine ?? "stockfish";
    this.#process = new UciProcess(this.#name, ...commandFor(engine));
    this.#timeoutMs = engineTimeout * 1000;
  }

  /** A strength outside what the engine announces is an InputError: engines ignore it silently. */
  static async start(settings: EngineSettings): Promise<UciEngine> {
    const engine = new UciEngine(settings);
    try {
      await engine.#greet();
      return engine;
    } catch (error) {
      await engine.close();
      // A wrong path is the user's slip; an engine that starts and then fails is a fault.
      throw engine.#process.started ? error : new InputError(messageOf(error));
    }
  }

  get name(): string {
    return this.#name;
  }

  /** Clears the engine's memory, so that a search by nodes or depth repeats exactly. */
  async newGame(): Promise<void> {
    if (this.#interrupted) {
      this.#interrupted = false;
      this.#process = new UciProcess(this.#name, ...commandFor(this.#settings.engine));
      await this.#greet();
    }
    await this.#ready(["ucinewgame"]);
  }

  /** Ends any work under way. Not every engine hears `stop`, so the next game gets a new process. */
  async interrupt(): Promise<void> {
    if (!this.#process.busy) return;
    this.#interrupted = true;
    await this.#process.close();
  }

  search(
    fen: string,
    moves: readonly string[],
    limits: SearchLimits,
    only?: string,
  ): Promise<SearchResult> {
    const bounds = (["nodes", "depth", "movetime"] as const).flatMap((key) =>
      limits[key] ? [key, limits[key]] : [],
    );
    const commands = [
      `position fen ${fen}${moves.length > 0 ? ` moves ${moves.join(" ")}` : ""}`,
      ["go", ...bounds, ...(only ? ["searchmoves", only] : [])].join(" "),
    ];
    let centipawns: number | undefined;
    return this.#process.request(commands, this.#timeoutMs + (limits.movetime ?? 0), (line) => {
      // After this Stockfish still answers `isready`, but never sends a move.
      if (line.includes("CRITICAL ERROR")) this.fail(`refused the position: ${line.slice(0, 200)}`);
      centipawns = scoreIn(line) ?? centipawns;
      return line.startsWith("bestmove")
        ? { move: line.split(/\s+/)[1] ?? "", centipawns }
        : undefined;
    });
  }

  fail(problem: string): Fault {
    return this.#process.fail(problem);
  }

  close(): Promise<void> {
    return this.#process.close();
  }

  async #greet(): Promise<void> {
    const { skill, elo } = this.#settings;
    await this.#process.request(["uci"], Math.max(this.#timeoutMs, MIN_START_MS), (line) => {
      this.#name = /^id name (.+)/.exec(line)?.[1] ?? this.#name;
      const option = /^option name (.+?) type /.exec(line)?.[1];
      if (option) this.#options.set(option.toLowerCase(), line);
      return line === "uciok" || undefined;
    });
    await this.#ready([
      ...(skill === undefined ? [] : [this.#setWithinRange("Skill Level", "skill", skill)]),
      ...(elo === undefined
        ? []
        : [
            "setoption name UCI_LimitStrength value true",
            this.#setWithinRange("UCI_Elo", "elo", elo),
          ]),
    ]);
  }

  #setWithinRange(option: string, setting: string, value: number): string {
    const line = this.#options.get(option.toLowerCase());
    if (!line)
      throw new InputError(
        `${setting}: ${this.#name} has no ${option} option; limit its nodes, depth or movetime`,
      );
    const [min, max] = ["min", "max"].map((end) =>
      Number(new RegExp(` ${end} (-?\\d+)`).exec(line)?.[1]),
    );
    if (value < Number(min) || value > Number(max)) {
      throw new InputError(`${setting}: ${this.#name} takes ${min} to ${max}, got ${value}`);
    }
    return `setoption name ${option} value ${value}`;
  }

  #ready(commands: readonly string[]): Promise<unknown> {
    const timeoutMs = Math.max(this.#timeoutMs, MIN_START_MS);
    return this.#process.request(
      [...commands, "isready"],
      timeoutMs,
      (line) => line === "readyok" || undefined,
    );
  }
}
