import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Chess } from "chess.js";
import { runChess } from "../../src/index.ts";
import { START_FEN } from "../../src/tasks/chess/rules/board.ts";
import { gameFrom } from "../../src/tasks/chess/rules/game.ts";
import { chessWorld } from "../../src/tasks/chess/rules/world.ts";
import { ROOT, readLines, scratch, scratchFile } from "./files.ts";

export const world = chessWorld({ showHistory: false, showLegalMoves: false });

export function position(fen = START_FEN, moves = "") {
  const game = gameFrom(fen, moves.split(" ").filter(Boolean));
  return { game, side: game.board.turn };
}

export async function match(settings: object, options?: object) {
  const out = scratch();
  const summary = await runChess({ out, device: "cpu", baseline: false, ...settings }, options);
  return {
    out,
    summary,
    steps: readLines(out, "steps.jsonl"),
    episodes: readLines(out, "episodes.jsonl"),
  };
}

/** Twenty openings that hold every special move, for each side. */
export const SPECIALS = join(ROOT, "test/tasks/chess/specials.pgn");

/** The first field of each game's last FEN, as chess.js reads a run's PGN. */
export function finalPlacements(out: string) {
  const games = readFileSync(join(out, "games.pgn"), "utf8").split(/(?=\[Event )/);
  return games.map((pgn) => {
    const chess = new Chess();
    // chess.js refuses two comments in a row, which a game that ends with its opening has.
    chess.loadPgn(pgn.replace(/\{[^}]*\}/g, ""));
    return chess.fen().split(" ")[0];
  });
}

/** An engine that greets properly, logs its pid and commands beside itself, and runs `onGo`. */
export function fakeEngine(onGo: string) {
  return scratchFile(
    "engine.cjs",
    `const log = (text) => require("fs").appendFileSync(__filename + ".log", text + "\\n");
    log("pid " + process.pid);
    setInterval(() => {}, 1000); // it ignores quit and the end of its input
    require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
      log(line);
      if (line === "uci") console.log("id name Fake\\nuciok");
      if (line === "isready") console.log("readyok");
      if (line.startsWith("go")) { ${onGo} }
    });`,
  );
}
