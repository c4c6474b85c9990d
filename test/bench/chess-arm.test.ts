import { Chess } from "chess.js";
import { expect, test } from "vitest";
import { finalPlacements, match, SPECIALS } from "../support/chess.ts";

const GAMES = Number(process.env.GAMES ?? 1);

/** The kinds of special move in the games, by side, as chess.js tells them. */
function specialsIn(episodes: any[]) {
  const counts: Record<string, number> = {};
  for (const { moves } of episodes) {
    const chess = new Chess();
    for (const uci of moves) {
      const move = chess.move({ from: uci.slice(0, 2), to: uci.slice(2, 4), promotion: uci[4] });
      const kinds = [
        move.isCapture() && "capture",
        move.isEnPassant() && "en passant",
        move.isKingsideCastle() && "O-O",
        move.isQueensideCastle() && "O-O-O",
        move.isPromotion() && `=${move.promotion?.toUpperCase()}`,
      ];
      for (const kind of kinds.filter(Boolean).map((name) => `${move.color} ${name}`))
        counts[kind] = (counts[kind] ?? 0) + 1;
    }
  }
  return Object.entries(counts).sort(([a], [b]) => a.localeCompare(b));
}

test("whole games in physics end as their PGN does, at ten times real time or better", async () => {
  const before = process.cpuUsage();
  const { summary, episodes, out } = await match({
    robot: "ur5e-chess",
    policy: "solver",
    opponent: "random",
    openings: SPECIALS,
    games: GAMES,
  });
  const { user, system } = process.cpuUsage(before);
  const sum = (of: (episode: any) => number) => episodes.reduce((all, one) => all + of(one), 0);
  const motionS = sum((episode) => episode.motionS);
  const errorM = Math.max(...episodes.map(({ physics }) => physics.pieceErrorM));
  console.log(
    [
      `${episodes.length} games, ${sum(({ moves }) => moves.length)} plies, ending by ${JSON.stringify(summary.match?.endings)}`,
      `Special moves: ${specialsIn(episodes)
        .map((entry) => entry.join(": "))
        .join(", ")}`,
      `${sum(({ physics }) => physics.badContacts)} bad contacts; no piece ended over ${(errorM * 1000).toFixed(2)} mm off`,
      `${motionS.toFixed(0)} s of motion in ${summary.elapsedS} s: ${(motionS / summary.elapsedS).toFixed(1)} times real time`,
      `By this process's CPU time: ${(motionS / ((user + system) / 1e6)).toFixed(1)} times`,
    ].join("\n"),
  );
  expect(summary.status, summary.fault).toBe("finished");
  expect(episodes.map(({ physics }) => physics.placement)).toEqual(finalPlacements(out));
  expect(sum(({ physics }) => physics.badContacts + physics.strays.length)).toBe(0);
  console.log("Every final placement equals the PGN's");
  expect(motionS / summary.elapsedS).toBeGreaterThan(10);
}, 7_200_000);
