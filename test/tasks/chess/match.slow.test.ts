import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { InputError, runChess } from "../../../src/index.ts";
import { rateOf } from "../../../src/records/statistics.ts";
import { UciEngine } from "../../../src/tasks/chess/engine/uci-engine.ts";
import { START_FEN } from "../../../src/tasks/chess/rules/board.ts";
import { eloDifference } from "../../../src/tasks/chess/score.ts";
import { fakeEngine, match, position, world } from "../../support/chess.ts";
import {
  MAZE_MODEL,
  readJson,
  readLines,
  scratch,
  scratchFile,
  soda,
  startSoda,
} from "../../support/files.ts";
import { zeroedCopy } from "../../support/gguf.ts";

const pidsOf = (engine: string) =>
  [...readFileSync(`${engine}.log`, "utf8").matchAll(/^pid (\d+)/gm)].map(([, pid]) => Number(pid));

function isAlive(pid: number) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

test("with no --model, the bundled one plays mostly legal moves, in four stages, from the board alone", async () => {
  const { summary, steps } = await match({
    games: 6,
    maxPlies: 16,
    maxTokens: 200,
    baseline: false,
  });
  expect(summary).toMatchObject({ model: "soda-mini-chess", notices: [] });
  expect(steps.length).toBeGreaterThan(20);
  // The manual gives over 98%, and another processor can flip a near-tied token.
  expect(summary.unaided.legalSteps.rate).toBeGreaterThan(0.88);
  for (const { prompt, reply, action } of steps.filter((step) => step.action)) {
    expect(prompt.at(-1).content).not.toContain("Legal moves");
    expect(reply).toMatch(new RegExp(`^Observe: .+\\nOrient: .+\\nDecide: .+\\nAct: ${action}$`));
  }
});

test("a constrained model plays Stockfish, beside a random mover on the same openings", async () => {
  const { out, summary, episodes, steps } = await match({
    model: MAZE_MODEL,
    guard: "constrained",
    maxTokens: 20,
    games: 2,
    color: "both",
    maxPlies: 16,
    baseline: true,
  });
  expect(summary).toMatchObject({
    status: "finished",
    completionRate: 1,
    legalMoves: { min: 6, mean: 6, max: 6 },
    distinctGames: 2,
    match: { draws: 2 },
  });
  expect(readJson(out, "run.json")).toMatchObject({
    engine: { name: expect.stringContaining("Stockfish 19"), nodes: 5000 },
  });
  expect(episodes).toMatchObject([
    { color: "white", openingPlies: 4 },
    { color: "black", openingPlies: 4 },
  ]);
  expect(steps.filter(({ episode }) => episode === 1).map(({ action }) => action)).toEqual(
    episodes[1].moves.filter((_: string, ply: number) => ply > 4 && ply % 2),
  );
  expect(steps[0].calls[0].reply).toBe(` ${steps[0].action}`);
  expect(summary.notices).toEqual([expect.stringContaining("trained for maze, not chess")]);
  const openings = (rows: any[]) => rows.map(({ moves, color }) => [color, moves.slice(0, 4)]);
  expect(openings(readLines(out, "baseline/episodes.jsonl"))).toEqual(openings(episodes));
  expect(summary.randomBaseline).toMatchObject({ policy: "random", episodes: 2 });
  expect(globalThis.fetch).toBeTypeOf("function");
});

test("with its weights zeroed the model forfeits, and the constrained guard's help is counted", async () => {
  const settings = {
    model: await zeroedCopy(MAZE_MODEL),
    games: 2,
    maxTokens: 4,
    maxPlies: 10,
    opponent: "random",
  };
  expect((await match(settings)).summary).toMatchObject({
    completionRate: 0,
    legalMoves: { max: 0 },
    match: { losses: 2, forfeits: 2 },
  });
  expect((await match({ ...settings, guard: "constrained" })).summary).toMatchObject({
    completionRate: 1,
    unaided: { success: { rate: 0 }, legalSteps: { rate: 0 } },
  });
});

test("a random mover loses ten different games, the same way each time", async () => {
  const settings = { policy: "random", games: 10, nodes: 2000 };
  const { summary, episodes } = await match(settings);
  expect(summary).toMatchObject({
    outcomes: { loss: 10 },
    distinctGames: 10,
    match: { eloDifference: { estimate: null } },
  });
  const again = (await match({ ...settings, parallel: 2 })).episodes.sort(
    (a, b) => a.episode - b.episode,
  );
  expect(again.map(({ moves }) => moves)).toEqual(episodes.map(({ moves }) => moves));
});

test("without openings, repeated games are counted as one", async () => {
  const { summary } = await match({
    policy: "solver",
    analysisNodes: 200,
    nodes: 200,
    games: 3,
    openings: "none",
    maxPlies: 10,
  });
  expect(summary).toMatchObject({
    distinctGames: 1,
    notices: [expect.stringContaining("the same game")],
  });
});

test("a book gives each opening once, and too small a book is refused", async () => {
  const openings = scratchFile("book.pgn", "1. e4 *\n1. d4 d5 *\n");
  const { episodes } = await match({ policy: "random", opponent: "random", openings, maxPlies: 6 });
  expect(episodes.map(({ moves, legalMoves }) => `${moves[0]} ${legalMoves}`).sort()).toEqual([
    "d2d4 2",
    "e2e4 2",
  ]);
  await expect(match({ openings, games: 3 })).rejects.toThrow(
    "holds 2 different openings, and 3 different games need 3",
  );
});

test("centipawn loss tells the engine's own moves from random ones", async () => {
  const settings = { games: 2, maxPlies: 20, nodes: 500, centipawnLoss: true, analysisNodes: 2000 };
  const { summary } = await match({ ...settings, policy: "solver", baseline: true });
  expect(summary.centipawnLoss).toMatchObject({ mean: 0, count: 16 });
  expect(summary.randomBaseline?.centipawnLoss.mean).toBeGreaterThan(50);
});

test("Elo difference follows the score, and is a bound when every game is lost", () => {
  expect(eloDifference(rateOf(75, 100))).toEqual({
    estimate: expect.closeTo(190.85, 1),
    ci95: [expect.closeTo(112.9, 0), expect.closeTo(268.8, 0)],
  });
  expect(eloDifference(rateOf(0, 100))).toEqual({
    estimate: null,
    ci95: [null, expect.closeTo(-566.2, 0)],
  });
});

const BACK_RANK = "6k1/5ppp/8/8/8/8/8/RR4K1 b - - 0 1";

test.each([
  ["g8h8 a1a8", "success"],
  ["g8h8 b1b8", "success"],
  ["g8h8 b1b7", "wrong_move"],
])("a puzzle answered %s is %s", (moves, outcome) => {
  expect(
    world.ending({ ...position(BACK_RANK, moves), side: "w", solution: ["g8h8", "a1a8"] })?.outcome,
  ).toBe(outcome);
});

test("puzzles start after the opponent's move, and its later moves come from the file", async () => {
  const puzzles = scratchFile(
    "p.csv",
    `PuzzleId,FEN,Moves,Rating\ntwo,2r3k1/5ppp/8/8/8/8/1R6/1R4K1 b - - 0 1,g8h8 b2b8 c8b8 b1b8,900\nodd,${BACK_RANK},h7h6 g1h1,2100`,
  );
  const { summary, episodes } = await match({ policy: "solver", puzzles });
  expect(episodes).toMatchObject([
    { puzzle: "two", outcome: "success", steps: 2 },
    { puzzle: "odd", outcome: "wrong_move", steps: 1 },
  ]);
  expect(summary).toMatchObject({
    successRate: 0.5,
    puzzles: { byRating: { "800-1199": { rate: 1 }, "2000-2399": { rate: 0 } } },
  });
});

test.each([
  [{ elo: 1000 }, /elo: Stockfish 19.* takes 1320 to 3190, got 1000/],
  [{ skill: 21 }, /takes 0 to 20, got 21/],
  [{ skill: 1, elo: 1500 }, /not both/],
  [{ engine: "/no/such/engine" }, /could not be started/],
  [{ opponent: "random", nodes: 5 }, /applies to an engine/],
])("%j is refused before play", async (settings: any, message) => {
  const error = await runChess({ ...settings, policy: "random", out: scratch() }).catch(
    (thrown) => thrown,
  );
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(message);
});

test("Elo is switched on with UCI_LimitStrength, and an engine without it is refused", async () => {
  const engine = fakeEngine("");
  await expect(UciEngine.start({ engine, elo: 1500, engineTimeout: 5 })).rejects.toThrow(
    "Fake has no UCI_Elo option",
  );
  const source = readFileSync(engine, "utf8").replace(
    "uciok",
    "option name UCI_Elo type spin default 1 min 1 max 2000\\nuciok",
  );
  const limited = scratchFile("limited.cjs", source);
  await (await UciEngine.start({ engine: limited, elo: 1500, engineTimeout: 5 })).close();
  expect(readFileSync(`${limited}.log`, "utf8")).toContain(
    "UCI_LimitStrength value true\nsetoption name UCI_Elo value 1500",
  );
});

test("Stockfish's refusal of a position is a prompt fault, not a stall", async () => {
  const engine = await UciEngine.start({ engineTimeout: 100 });
  await expect(engine.search(START_FEN, ["e2e4", "e7e5", "e1e3"], { nodes: 1 })).rejects.toThrow(
    "refused the position",
  );
  await engine.close();
});

test("an engine's underpromotion is kept", async () => {
  const openings = scratchFile("a.epd", "7k/P7/8/8/8/8/7P/K7 w - -");
  const { episodes } = await match({
    policy: "random",
    color: "black",
    openings,
    maxPlies: 1,
    engine: fakeEngine('console.log("bestmove a7a8n")'),
  });
  expect(episodes[0].moves).toEqual(["a7a8n"]);
});

test.each([
  ["process.exit(3)", "exited with status 3"],
  ["", 'stalled: no answer to "go nodes 5000" in 0.5 s'],
  ['console.log("bestmove a1a1")', 'answered "a1a1", which is not legal'],
  ['console.log("bestmove (none)")', 'answered "(none)", which is not legal'],
])(
  "an engine that does %j is a fault, never a win, and is not left running",
  async (onGo, message) => {
    const engine = fakeEngine(onGo);
    const { status, stdout, stderr, cwd } = await soda([
      "chess",
      "--policy",
      "random",
      "--engine",
      engine,
      "--engine-timeout",
      "0.5",
      "--json",
      "--out",
      "run",
    ]);
    expect([status, stderr.trimEnd().split("\n").at(-1)]).toEqual([
      1,
      expect.stringContaining(message),
    ]);
    expect(JSON.parse(stdout)).toMatchObject({
      status: "fault",
      outcomes: { fault: 1 },
      completionRate: null,
      match: { wins: 0, losses: 0 },
    });
    expect(readFileSync(join(cwd, "run/games.pgn"), "utf8")).toContain('[Result "*"]');
    expect(pidsOf(engine).filter(isAlive)).toEqual([]);
  },
);

test("Ctrl-C during a search aborts the game and ends an engine that ignores quit", async () => {
  const engine = fakeEngine("");
  const { child, done } = startSoda(["chess", "--policy", "random", "--engine", engine, "--json"]);
  await vi.waitFor(() => expect(readFileSync(`${engine}.log`, "utf8")).toContain("go nodes"), {
    timeout: 60_000,
  });
  child.kill("SIGINT");
  const { status, stdout } = await done;
  expect([status, JSON.parse(stdout).outcomes, pidsOf(engine).filter(isAlive)]).toEqual([
    130,
    { aborted: 1 },
    [],
  ]);
});

test("a game that runs out of time mid-search does not spoil the next", async () => {
  const { summary } = await match({
    policy: "random",
    games: 2,
    movetime: 30_000,
    episodeTimeout: 0.2,
  });
  expect(summary).toMatchObject({ status: "finished", outcomes: { time_limit: 2 } });
});

test("examples from stored teacher games need no engine, and a bad game is refused by line", async () => {
  const data = ["data", "chess", "--examples", "40"];
  const { cwd } = await soda([...data, "--nodes", "50", "--teacher-games", "--out", "games.jsonl"]);
  await soda(
    [...data, "--from", "games.jsonl", "--engine", "/no/such/engine", "--out", "rows.jsonl"],
    cwd,
  );
  const rows = readLines(cwd, "rows.jsonl");
  expect(rows).toHaveLength(40);
  expect(
    rows.filter(({ messages, answers }) => !messages.at(-1).content.endsWith(`Act: ${answers[0]}`)),
  ).toEqual([]);
  expect(JSON.stringify(rows)).not.toContain("Legal moves");
  const bad = await soda([...data, "--from", scratchFile("bad.jsonl", '\n{"moves": "e2e4>e2e5"}')]);
  expect([bad.status, bad.stderr]).toEqual([
    2,
    expect.stringContaining("bad.jsonl:2: not a teacher game: e2e4>e2e5 is not legal"),
  ]);
});
