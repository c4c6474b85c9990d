import { expect, test, vi } from "vitest";
import { START_FEN } from "../../../src/tasks/chess/rules/board.ts";
import { readGo } from "../../../src/tasks/chess/uci/commands.ts";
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
      "isready",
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
    /^id name SODA .*\nid author .*\nuciok\ninfo string .*not chess.*\nreadyok\ninfo string /,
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
    vi.waitFor(() => expect(output.stdout).toMatch(text), { timeout: 20_000 });
  child.stdin.write("go infinite\nisready\n");
  await until(/readyok/);
  expect(bestMoves(output.stdout)).toEqual([]);
  child.stdin.write("stop\ngo wtime 50000 btime 1\n");
  await until(/bestmove.*without reasoning\nbestmove/s);
  child.stdin.write("quit\n");
  expect((await done).status).toBe(0);
  expect(position().game.legal).toEqual(expect.arrayContaining(bestMoves(output.stdout)));
});

test.each([
  ["movetime 1000", 950],
  ["wtime 1 btime 25000 binc 1000", 1800],
  ["btime 1000 binc 5000", 450],
  ["btime 10000 movestogo 1", 4950],
  ["btime -20", 0],
  ["depth 3", undefined],
])("go %s gives Black %s ms", (line, budgetMs) =>
  expect(readGo(line.split(" "), "b").budgetMs).toBe(budgetMs),
);
