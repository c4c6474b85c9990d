import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { chatServer } from "../../support/chat.ts";
import { match } from "../../support/chess.ts";
import { mismatchesIn } from "../../support/commands.ts";
import { readJson, readLines, startSoda } from "../../support/files.ts";

const pgnOf = (out: string) => readFileSync(join(out, "games.pgn"), "utf8");
const scripted = (moves: string) => {
  const left = moves.split(" ");
  return () => left.shift() ?? "";
};

describe("a human opponent", () => {
  async function typing(lines: string[], settings: object) {
    const asked: string[] = [];
    const ask = async (request: string) => lines[asked.push(request) - 1];
    const told: string[] = [];
    const onEvent = (event: any) => event.type === "message" && told.push(event.message);
    const run = await match({ opponent: "human", baseline: true, ...settings }, { ask, onEvent });
    return { ...run, asked, told };
  }

  test("is told what is wrong with a move, and plays one game from the start", async () => {
    const lines = ["", "e7e4", "Qh4", "moves", "x".repeat(1e6), " E5 ", "Qh4#"];
    const { asked, told, summary, episodes, out } = await typing(lines, {
      policy: scripted("f3 g4"),
    });
    expect(asked.map((request) => request.split("\n").at(-1))).toEqual([
      expect.stringMatching(/^The last move was f3\. You are Black\./),
      expect.stringMatching(/^That does not name exactly one move/),
      "e7e4 is illegal: that piece does not move that way. Type another move:",
      "Qh4 is illegal: another piece is in the way. Type another move:",
      expect.stringMatching(/^Your moves are .*g8f6/),
      expect.stringMatching(/^That does not name exactly one move/),
      expect.stringMatching(/^The last move was g4\./),
    ]);
    expect(episodes).toMatchObject([{ outcome: "loss", reason: "checkmate", openingPlies: 0 }]);
    expect(told).toEqual([expect.stringMatching(/was Qh4#\. You won, by checkmate\.$/)]);
    expect(summary).not.toHaveProperty("randomBaseline");
    expect(pgnOf(out)).toContain('[Black "human"]');
  });

  test("is told when the other side forfeits", async () => {
    const { told } = await typing([], { policy: scripted("e2e5") });
    expect(told).toEqual([expect.stringMatching(/^You won by forfeit\..* e2e5 is illegal/)]);
  });

  test("may resign", async () => {
    const { episodes, out } = await typing(["resign"], { policy: "random", color: "black" });
    expect(episodes).toMatchObject([{ outcome: "win", reason: "opponent_resigned" }]);
    expect(pgnOf(out)).toMatch(/Result "0-1".*Termination "normal"/s);
    expect(await mismatchesIn(out)).toEqual([]);
  });

  test("types at the terminal, and the end of the input stops the run", async () => {
    const flags = ["--opponent", "human", "--policy", "random", "--color", "black"];
    const run = startSoda(["chess", ...flags, "--out", "run"]);
    run.child.stdin.end("e5\r\ne4\r\nKe2\n");
    const { status, stderr } = await run.done;
    expect(stderr).toMatch(/e5 is illegal.*stopped by the end of the input/s);
    expect(status).toBe(130);
    expect(readLines(run.cwd, "run/episodes.jsonl")).toMatchObject([
      { outcome: "aborted", moves: ["e2e4", expect.any(String), "e1e2", expect.any(String)] },
    ]);
  });
});

describe("a model as the opponent", () => {
  const settings = { opponent: "model", openings: "none", games: 1, policy: scripted("f3 g4") };

  test("gets the same kind of prompt, and its calls are kept", async () => {
    const next = scripted("e7e5 d8h4");
    const { model, requests } = await chatServer(() => `<think>Act: a7a6</think>Act: ${next()}`);
    const { episodes, steps, out } = await match({ ...settings, opponentModel: model });
    expect(episodes).toMatchObject([{ outcome: "loss", reason: "checkmate" }]);
    expect(requests[0].messages[0]).toEqual(steps[0].prompt[0]);
    expect(readLines(out, "opponent.jsonl")).toMatchObject([
      { episode: 0, ply: 1, prompt: requests[0].messages },
      { episode: 0, ply: 3, reply: expect.stringContaining("d8h4") },
    ]);
    expect(readJson(out, "run.json")).toMatchObject({ opponent: "m", engine: null });
  });

  test.each([
    ["strict", { outcome: "win", reason: "opponent_illegal_move", moves: ["f2f3"] }, "1-0"],
    ["constrained", { outcome: "draw", reason: "max_plies" }, "1/2-1/2"],
  ])("is under the %s guard too", async (guard, episode, result) => {
    const { model } = await chatServer(() => "Act: e7e4");
    const given = { ...settings, policy: () => "f3", opponentModel: model, guard, maxPlies: 2 };
    const { episodes, out } = await match(given);
    expect(episodes).toMatchObject([{ ...episode, result }]);
    expect(await mismatchesIn(out)).toEqual([]);
  });

  test("is not sent the key of another server", async () => {
    const [one, other] = [await chatServer(() => ""), await chatServer(() => "")];
    vi.stubEnv("SODA_API_KEY", "secret");
    onTestFinished(() => void vi.unstubAllEnvs());
    const given = { opponent: "model", model: one.model, opponentModel: other.model };
    await expect(match(given)).rejects.toThrow("would be sent to both servers");
  });

  test("is the bundled one by default, and serves games in parallel and the baseline", async () => {
    const given = { opponent: "model", games: 2, parallel: 2, maxPlies: 6, baseline: true };
    const { summary, out } = await match({ ...given, guard: "constrained", threads: 1 });
    expect([summary.outcomes, summary.randomBaseline?.outcomes]).toEqual(
      Array(2).fill({ draw: 2 }),
    );
    const { model, opponentModel } = readJson(out, "run.json");
    expect(opponentModel).toEqual({ name: model.name, sha256: model.sha256 });
  });
});

test.each([
  [{ opponent: "human" }, /needs someone to type/],
  [{ opponent: "human", parallel: 2 }, /one person, so it must be 1/],
  [{ opponent: "human", processes: 2 }, /stays in one process/],
  [{ opponent: "model", elo: 1500 }, /applies to an engine/],
  [{ opponentModel: "a.gguf" }, /needs --opponent model/],
  [{ opponent: "model", opponentModel: "missing.gguf" }, /missing\.gguf/],
  [{ dryRun: true }, /needs a robot/],
  [{ setUp: "arm", robot: "none" }, /needs a robot/],
])("%j is refused", async (settings, message) => {
  await expect(match({ policy: "random", ...settings })).rejects.toThrow(message);
});
