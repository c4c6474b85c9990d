import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { RatingFit } from "../../../src/tasks/chess/rating/fit.ts";
import { leaderboard } from "../../../src/tasks/chess/rating/report.ts";
import { chatServer } from "../../support/chat.ts";
import { mismatchesIn, run } from "../../support/commands.ts";
import { readJson, readLines, scratch, scratchFile, soda } from "../../support/files.ts";

const gamesIn = (folder: string) =>
  readLines(folder, "episodes.jsonl")
    .sort((a, b) => a.episode - b.episode)
    .map(({ opponent, color, moves, outcome }) => ({ opponent, color, moves, outcome }));

const ENGINE = { policy: "solver", nodes: 300, games: 6, lag: 2, centipawnLoss: false };

test("an engine climbs the ladder in pairs, and the same way after a resume", async () => {
  const { folder, elo, eloCi95, games } = await run("rate", ENGINE);
  const played = gamesIn(folder);
  const rows = readLines(folder, "episodes.jsonl");
  expect(played.map(({ color }) => color[0]).join("")).toBe("wbwbwb");
  expect(rows[0]).toMatchObject({ opponent: "random-100", outcome: "win" });
  expect(rows[4].opponentElo).toBeGreaterThan(rows[2].opponentElo);
  expect([played[5]?.opponent, played[5]?.moves.slice(0, 4)]).toEqual([
    played[4]?.opponent,
    played[4]?.moves.slice(0, 4),
  ]);
  const points = { win: 1, draw: 0.5, loss: 0 } as any;
  const fit = new RatingFit(rows.map((row) => ({ ...row, points: points[row.outcome] })));
  expect({ elo, eloCi95, games }).toEqual({ ...fit.rating(), games: 6 });
  expect(readFileSync(join(folder, "games.pgn"), "utf8")).toContain('[Black "random-100"]');
  expect(await mismatchesIn(folder)).toEqual([]);

  const lines = rows.slice(0, 5).map((row) => `${JSON.stringify(row)}\n`);
  writeFileSync(join(folder, "episodes.jsonl"), lines.join(""));
  rmSync(join(folder, "summary.json"));
  const resumed = await soda(["resume", folder, "--json"]);
  expect(JSON.parse(resumed.stdout)).toMatchObject({ elo, games });
  expect(gamesIn(folder)).toEqual(played);
});

test("a forfeit is a loss, and play stops after a whole pair once the margin is met", async () => {
  const { model } = await chatServer(() => "Act: a1a8");
  const summary = await run("rate", { model, margin: 1200, lag: 1, centipawnLoss: false });
  expect(summary).toMatchObject({ status: "finished", outcomes: { illegal_move: summary.games } });
  expect([summary.games < 20, summary.games % 2]).toEqual([true, 0]);
  expect(summary.eloCi95[1] - summary.eloCi95[0]).toBeLessThan(2400);
  expect(summary.elo).toBeLessThan(90);
  expect(summary.unaided.legalSteps.rate).toBe(0);
});

test("a sweep shows each rating, and the leaderboard ranks them", async () => {
  const launch = scratchFile(
    "board.yaml",
    "command: rate\ngames: 1\nanalysisNodes: 50\nmaxTokens: 4\nmaxSteps: 40\npolicy: [model, solver]\n",
  );
  const out = join(scratch(), "sweep");
  const { stdout, stderr } = await soda(["launch", launch, "--out", out]);
  expect(stderr).not.toContain("was trained for");
  expect(stdout).toMatch(/Rating +\| Legal unaided +\| Centipawn loss/);
  expect(stdout).toMatch(/-?\d+ \[-\d+, \d+\]; all lost.*0\.0%/);
  const { runs } = readJson(out, "summary.json");
  expect(runs[1].summary.centipawnLoss.count).toBe(runs[1].summary.legalMoves.mean);
  expect(leaderboard(runs)[0]?.rows.map(([name]) => name)).toEqual([runs[1].name, runs[0].name]);
});

test("settings that would mislead are refused", async () => {
  await expect(run("rate", { openings: "None" })).rejects.toThrow(/needs openings/);
  await expect(run("rate", { policy: "random", elo: 1600 })).rejects.toThrow(/--elo.*solver/);
  await expect(run("rate", { policy: "solver", elo: 900 })).rejects.toThrow(/takes 1320 to/);
});

test("puzzles give a rating on their own scale", async () => {
  const mate = "6k1/5ppp/8/8/8/8/p7/1R4K1 b - - 0 1,a2a1n b1b8";
  const missed = "6k1/5ppp/8/8/8/8/p7/1R4K1 b - - 0 1,a2a1n g1h1 g8h8 h1g1";
  const { model } = await chatServer(() => "Act: b1b8");
  const rate = async (csv: string) =>
    (await run("chess", { model, puzzles: scratchFile("p.csv", csv), baseline: false })).puzzles;
  const { elo, eloCi95 } = await rate(
    `FEN,Moves,Rating\n${mate},800\n${missed.replaceAll("5ppp", "5pp1")},1200\n`,
  );
  expect([elo, (eloCi95[0] + eloCi95[1]) / 2]).toEqual([
    expect.closeTo(1000, 0),
    expect.closeTo(1000, 0),
  ]);
  expect(await rate(`FEN,Moves\n${mate}\n`)).toMatchObject({ elo: null, eloCi95: null });
});
