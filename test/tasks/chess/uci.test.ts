import { availableParallelism } from "node:os";
import { Readable } from "node:stream";
import { expect, test, vi } from "vitest";
import { START_FEN } from "../../../src/tasks/chess/rules/board.ts";
import { readGo } from "../../../src/tasks/chess/uci/commands.ts";
import { readOption } from "../../../src/tasks/chess/uci/options.ts";
import { serveUci } from "../../../src/tasks/chess/uci/server.ts";
import { uciSettings } from "../../../src/tasks/chess/uci/settings.ts";
import { position } from "../../support/chess.ts";
import { MAZE_MODEL, startSoda } from "../../support/files.ts";
import { zeroedCopy } from "../../support/gguf.ts";

const bestMoves = (stdout: string) =>
  [...stdout.matchAll(/^bestmove (.*)/gm)].map(([, move]) => move);

test("piped commands each get their answer, and a bad position gets no move", async () => {
  const { child, done } = startSoda(["uci", "--model", MAZE_MODEL, "--max-tokens", "20"]);
  child.stdin.end(
    [
      "uci",
      "what",
      "joho isready",
      "position startpos moves e2e4",
      "go",
      "go searchmoves h7h5",
      "position startpos moves e2e5",
      "go",
      "position fen hello",
      "go",
      "position startpos moves f2f3 e7e5 g2g4 d8h4",
      "go",
      "",
    ].join("\r\n"),
  );
  const { status, stdout } = await done;
  const [first, ...rest] = bestMoves(stdout);
  expect(stdout).toMatch(
    /^id name SODA .*\nid author .*\n(option .*\n)+uciok\ninfo string .*not chess.*\nreadyok\ninfo string /,
  );
  expect(position(START_FEN, "e2e4").game.legal).toContain(first);
  expect([status, rest]).toEqual([0, ["h7h5", "0000", "0000", "0000"]]);
  expect(stdout).toContain("info string error: e2e5 is not legal");
});

test("a model that never stops talking still moves on stop, and on its clock", async () => {
  const { child, output, done } = startSoda([
    "uci",
    "--model",
    await zeroedCopy(MAZE_MODEL),
    "--max-tokens",
    "30000",
  ]);
  const until = (text: RegExp) =>
    vi.waitFor(() => expect(output.stdout).toMatch(text), { timeout: 60_000 });
  child.stdin.write("go infinite\nisready\n");
  await until(/readyok/);
  expect(bestMoves(output.stdout)).toEqual([]);
  child.stdin.write("stop\ngo wtime 50000 btime 1\n");
  await until(/bestmove.*without reasoning\ninfo depth .*\nbestmove/s);
  child.stdin.write("quit\n");
  expect((await done).status).toBe(0);
  expect(position().game.legal).toEqual(expect.arrayContaining(bestMoves(output.stdout)));
});

test.each([
  ["movetime 1000", 950],
  ["wtime 1 btime 25000 binc 1000", 1750],
  ["movetime 60", 30],
  ["btime 1000 binc 5000", 450],
  ["btime 10000 movestogo 1", 4950],
  ["btime -20", 0],
  ["depth 3", undefined],
])("go %s gives Black %s ms", (line, budgetMs) =>
  expect(readGo(line.split(" "), "b", 50).budgetMs).toBe(budgetMs),
);

/** Sends lines to an engine whose `fake:` models give `reply`, or the last choice when limited. */
async function talk(lines: string[], reply = "Act: e2e4") {
  const heard: string[] = [];
  const complete = async ({ choices, temperature }: any) => ({
    text: choices?.at(-1) ?? `at ${temperature}\rbestmove a2a3\n${reply}`,
    truncated: false,
    tokens: { prompt: 1, cached: 0, reply: 1 },
    timeToFirstTokenMs: 0,
  });
  const open = ({ model }: any): any => {
    heard.push(`(open ${model})`);
    return {
      info: { name: model, trainedFor: {} },
      notices: [],
      sessions: [{ complete, forget: async () => {} }],
      close: async () => void heard.push(`(close ${model})`),
    };
  };
  await serveUci(
    uciSettings.parse({ model: "fake:a" }),
    Readable.from([lines.join("\n")]),
    (line) => heard.push(line),
    new Map([["fake", { open }]]),
  );
  return heard;
}

test("uci is answered with no model, which loads by isready and again only when it must", async () => {
  const heard = await talk([
    "uci",
    "isready",
    "setoption name Temperature value 0.5",
    "setoption name Model value fake:a",
    "isready",
    "setoption name model value fake:my  value b",
    "isready",
  ]);
  expect(heard.filter((line) => !/^(id|option) /.test(line))).toEqual([
    "uciok",
    "(open fake:a)",
    "readyok",
    "readyok",
    "(close fake:a)",
    "(open fake:my  value b)",
    "readyok",
    "(close fake:my  value b)",
  ]);
});

test("every declared default and lichess-bot's options are accepted, and bad ones change nothing", async () => {
  const declared = (await talk(["uci"])).flatMap((line) => {
    const [, name, value] = /^option name (.+) type \w+ default (\S+)/.exec(line) ?? [];
    return name ? [`name ${name} value ${value}`] : [];
  });
  const settings = uciSettings.parse({ model: "fake:a" });
  expect(declared).toHaveLength(11);
  for (const text of [
    ...declared,
    "name Hash value 512",
    "name SyzygyPath value ./syzygy/",
    "name UCI_ShowWDL value true",
  ])
    expect(readOption(text, settings)).toEqual(settings);
  expect(readOption("name Move Overhead value 100", settings)).toMatchObject({ moveOverhead: 100 });
  expect(readOption("name Threads value 512", settings)).toMatchObject({
    threads: availableParallelism(),
  });
  expect(readOption("name Temperature value 0,7", settings)).toMatch(/expected a number.*"0,7"/);
  expect(readOption("name constructor", settings)).toBe('there is no option "constructor"');
});

test("a move comes with its pv and time, and with a score only when asked", async () => {
  const heard = await talk([
    "position fen 4k3/p7/8/8/8/8/4P3/R3K3 w - - 0 1",
    "go",
    "setoption name Score value true",
    "setoption name Temperature value 0.5",
    "go",
  ]);
  expect(heard.slice(1, -1).map((line) => line.replace(/time \d+/, "time T"))).toEqual([
    "info string at 0 bestmove a2a3",
    "info string Act: e2e4",
    "info depth 1 time T pv e2e4",
    "bestmove e2e4",
    "info string at 0.5 bestmove a2a3",
    "info string Act: e2e4",
    "info depth 1 score cp 500 time T pv e2e4",
    "bestmove e2e4",
  ]);
});

test.each([
  ["constrained", position().game.legal.at(-1), 1],
  ["retry", "0000", 3],
  ["strict", "0000", 1],
])("after an illegal answer the %s guard sends %s", async (guard, move, refusals) => {
  const heard = await talk([`setoption name Guard value ${guard}`, "go"], "Act: e2e5");
  expect(heard.filter((line) => line.startsWith("bestmove"))).toEqual([`bestmove ${move}`]);
  expect(heard.filter((line) => line.includes("refused:"))).toHaveLength(refusals);
});

test.each(["isready", "go"])("a missing model is named to the host at %s", async (command) => {
  const { child, done } = startSoda(["uci", "--model", "gone.gguf"]);
  child.stdin.write(`uci\n${command}\n`);
  const { status, stdout } = await done;
  expect(stdout).toMatch(/uciok\ninfo string error: .*gone\.gguf.*\n$/);
  expect(status).toBe(2);
});
