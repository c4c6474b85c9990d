import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { parse } from "yaml";
import { calibrate } from "../../../src/cli/setup/calibrate.ts";
import { Random } from "../../../src/core/random.ts";
import { resume } from "../../../src/index.ts";
import { openIdealRig } from "../../../src/robot/rigs/ideal.ts";
import { BUILT_IN_DRIVERS, readWorkcell } from "../../../src/robot/robot-file.ts";
import {
  afterCarry,
  layoutOf,
  planMove,
  planSetUp,
  spellPlace,
  withNew,
} from "../../../src/tasks/chess/arm/pieces.ts";
import { CHESS_TABLE } from "../../../src/tasks/chess/arm/table.ts";
import { afterUci, boardOf, START_FEN } from "../../../src/tasks/chess/rules/board.ts";
import { gameFrom } from "../../../src/tasks/chess/rules/game.ts";
import { openingsIn } from "../../support/books.ts";
import { eventually } from "../../support/broker.ts";
import { finalPlacements, match, SPECIALS } from "../../support/chess.ts";
import { BUILT_INS, mismatchesIn } from "../../support/commands.ts";
import { readJson, readLines, scratch, scratchFile } from "../../support/files.ts";
import { FAST, robotFile } from "../../support/robot.ts";

const START = boardOf(START_FEN);
const RANDOM = { policy: "random", opponent: "random" };
const lettersOf = (layout: any) => layout.slice(0, 64).map((piece: any) => piece?.letter ?? "");
const ideal = (changes = {}) =>
  robotFile("ur5e-chess", { driver: "sim", physics: undefined, ...changes });
const book = (text: string, name = "book.pgn") => scratchFile(name, text);

/** The ideal rig as a plug-in's real one, so that a person is asked. `change` may spoil it. */
function realRig(change = (rig: any) => rig) {
  const taught = { taught: true };
  return {
    robot: ideal({ driver: "lab", board: taught, tray: taught }),
    plugins: [{ rigs: { lab: { open: (request: any) => change(openIdealRig(request)) } } }],
  };
}

async function attended(settings: object, change?: (rig: any) => any, options = {}) {
  const { robot, plugins } = realRig(change);
  const asked: string[] = [];
  const confirm = async (request: string) => asked.push(request) > 0;
  const run = await match({ robot, speed: 1, ...settings }, { plugins, confirm, ...options });
  return { ...run, asked: asked.filter((request) => !request.startsWith("Stand clear")) };
}

describe("the carries", () => {
  function carriesOf(fen: string, move: string, spares = "Qq") {
    const board = boardOf(fen);
    const { carries, exchange } = planMove(layoutOf(board, spares, 40), board, move);
    const spelled = carries.map(({ from, to }) => `${spellPlace(from)}>${spellPlace(to)}`);
    return [...spelled, ...(exchange ? [`ask ${exchange.letter}`] : [])].join(", ");
  }
  const FULL = "r3k2r/pPp2ppp/nqbb1n2/3pP3/4p2p/NQBB1N2/P1PP1PPP/R3K2R w KQkq d6 0 1";

  test.each([
    ["e1g1", "Qq", "e1>g1, h1>f1"],
    ["e1c1", "Qq", "e1>c1, a1>d1"],
    ["e5f6", "Qq", "f6>tray 3, e5>f6"],
    ["b7a8q", "Qq", "a8>tray 3, b7>tray 4, tray 1>a8"],
    ["b7b8n", "Qq", "b7>b8, ask N"],
    ["b7b8q", "q", "b7>b8, ask Q"],
  ])("of %s with the spares %s", (move, spares, expected) => {
    expect(carriesOf(FULL, move, spares)).toBe(expected);
  });

  test("of en passant take the pawn from beside the capturer", () => {
    const { fen } = gameFrom(START_FEN, "e2e4 a7a6 e4e5 f7f5".split(" "));
    expect(carriesOf(fen, "e5f6")).toBe("f5>tray 3, e5>f6");
  });

  test("follow random games and set the board up again, never onto a taken place", () => {
    const random = new Random("carries");
    let layout = layoutOf(START, "Qq", 32);
    const carryAll = (carries: any) => {
      for (const carry of carries) {
        if (!layout[carry.from] || carry.to < 0 || carry.to >= layout.length || layout[carry.to])
          throw new Error(JSON.stringify(carry));
        layout = afterCarry(layout, carry);
      }
    };
    const counts = { arm: 0, operator: 0 };
    for (const { moves } of openingsIn(SPECIALS)) {
      let board = START;
      const tail = [];
      for (let game = gameFrom(START_FEN, moves); !game.over && tail.length < 25; ) {
        tail.push(random.pick(game.legal));
        game = gameFrom(game.fen, tail.slice(-1));
      }
      for (const move of [...moves, ...tail]) {
        const { carries, exchange } = planMove(layout, board, move);
        carryAll(carries);
        if (exchange) layout = withNew(layout, exchange.place, exchange.letter);
        board = afterUci(board, move);
        expect(lettersOf(layout).join()).toBe(board.pieces.join());
      }
      const carries = planSetUp(layout, START);
      counts[carries ? "arm" : "operator"] += 1;
      if (carries) carryAll(carries);
      else layout = layoutOf(START, "Qq", 32);
      expect(lettersOf(layout)).toEqual(START.pieces);
      expect(new Set(layout.flatMap((piece) => piece?.name ?? [])).size).toBe(34);
    }
    expect(counts.arm).toBeGreaterThan(5);
    expect(counts.operator).toBeGreaterThan(2);
  });

  test("swap two pieces by way of the tray, unless it is full", () => {
    const [from, to] = ["k7/8/8/8/8/8/8/K7", "K7/8/8/8/8/8/8/k7"].map(boardOf);
    expect(planSetUp(layoutOf(from, "", 31), to)).toHaveLength(3);
    expect(planSetUp(layoutOf(from, "", 30), to)).toBeUndefined();
  });
});

describe("a robot file", () => {
  const tall = { king: { widthM: 0.028, heightM: 0.095 } };
  test.each([
    [{ tray: { rows: 7 } }, /tray\.rows: it has 28 places.* need 32/],
    [{ tray: { spares: "QK" } }, /tray\.spares: expected some of the letters/],
    [{ tray: { originM: [0.12, 0.7, -0.01] } }, /level with the board.* 10\.0 mm off/],
    [{ tray: { originM: [0.09, 0.7, 0] } }, /tray: fetching from h1 could bring .* tray 29/],
    [{ tray: { originM: [0.6, 0.7, 0] } }, /tray: cell .* out of the arm's reach/],
    [{ board: { originM: [-0.7, 0.7, 0] } }, /board: cell .* out of the arm's reach/],
    [{ board: { rowStepM: [0, 0.05, 0] } }, /the board is mirrored/],
    [{ tool: { openWidthM: 0.07 } }, /board: fetching from a1 .* fingers against a piece on b1/],
    [{ board: { rowStepM: [0, -0.03, 0] } }, /board: fetching from a1 .* a piece on a2/],
    [{ pieces: tall }, /tool\.fingerLengthM: .* body would hit the tallest piece/],
    [{ pieces: tall, tool: { fingerLengthM: 0.09 } }, /heights\.travelM: a carried king/],
    [{ heights: { graspM: 0.04, travelM: 0.13 } }, /heights\.graspM: .* above a pawn/],
    [{ physics: { openGapM: 0.027 } }, /pieces\.king\.widthM: a king does not fit/],
  ])("with %j is refused", (changes, message) => {
    expect(() =>
      readWorkcell(robotFile("ur5e-chess", changes), CHESS_TABLE, BUILT_IN_DRIVERS),
    ).toThrow(message);
  });

  test("for a real arm needs both its board and its tray taught", async () => {
    const { plugins } = realRig();
    const robot = ideal({ driver: "lab", board: { taught: true } });
    await expect(match({ ...RANDOM, robot }, { plugins })).rejects.toThrow("has not been taught");
  });
});

test("soda calibrate teaches the board and the tray, and the arm then plays there", async () => {
  const turned = (x: number, y: number) => [0.98 * x - 0.199 * y, 0.199 * x + 0.98 * y, 0.02];
  const corners = [
    turned(-0.25, 0.68),
    turned(0.1, 0.68),
    turned(-0.25, 0.33),
    turned(0.16, 0.68),
    turned(0.31, 0.68),
    turned(0.16, 0.33),
  ];
  const sample = readWorkcell("ur5e-chess", CHESS_TABLE, BUILT_IN_DRIVERS);
  const asked: string[] = [];
  const joints = () => sample.jointsFor(corners[asked.length - 1] as any);
  const lab = { open: (request: any) => ({ ...openIdealRig(request), arm: { joints } }) };
  const out = join(scratch(), "taught.yaml");
  await calibrate(
    { robot: ideal({ driver: "lab" }), out },
    { tasks: BUILT_INS.tasks, rigs: new Map([["lab", lab]]) } as any,
    async (request) => asked.push(/centre of (.*),/.exec(request)?.[1] ?? "") > 0,
  );
  expect(asked).toEqual(["a8", "h8", "a1", "tray 1", "tray 4", "tray 29"]);
  const { board, tray } = parse(readFileSync(out, "utf8"));
  expect([board.originM, tray.originM]).toEqual(
    [corners[0], corners[3]].map((point) => point.map((m) => expect.closeTo(m, 5))),
  );
  const openings = book("1. e4 d5 2. exd5 *");
  const { summary } = await attended({ ...RANDOM, robot: out, openings, maxPlies: 4 });
  expect(summary.outcomes).toEqual({ draw: 1 });
});

test("an arm plays the same games as a bare board, with every special move", async () => {
  const settings = { ...RANDOM, openings: SPECIALS, games: 20, maxPlies: 11 };
  const [bare, arm] = [await match(settings), await match({ ...settings, robot: ideal() })];
  expect(arm.summary.status).toBe("finished");
  expect(arm.episodes.map(({ moves }) => moves)).toEqual(bare.episodes.map(({ moves }) => moves));
  expect(arm.episodes.map(({ pieces }) => pieces.placement)).toEqual(finalPlacements(arm.out));
  expect(arm.steps.every(({ body }) => body.motionS > 2)).toBe(true);
  expect(readJson(bare.out, "run.json")).not.toHaveProperty("robot");
  expect(await mismatchesIn(arm.out)).toEqual([]);
});

test("a person is asked for the first position, a piece that is lacking, and a set that is short", async () => {
  const openings = book("1. a4 b5 2. axb5 a6 3. bxa6 f6 4. a7 g6 5. axb8=B *");
  const { asked } = await attended({ ...RANDOM, openings, color: "both", games: 2, maxPlies: 9 });
  expect(asked).toHaveLength(4);
  expect(asked[0]).toMatch(
    /^Set the pieces out.*\n8 {2}r n b q k b n r\n.*The tray, .*:\n {3}Q q \. \./s,
  );
  expect(asked[1]).toMatch(/^The tray has no white bishop\. Take the pawn on b8 off/);
  expect(asked[2]).toBe(asked[0]);
});

test.each([
  [undefined, /^Leave the pieces as they are/],
  ["operator", /^Set the pieces out/],
])("between games, with --set-up %s, the request is %s", async (setUp, request) => {
  const { asked, episodes, out } = await attended({ ...RANDOM, games: 2, maxPlies: 8, setUp });
  expect(asked).toEqual([expect.anything(), expect.stringMatching(request)]);
  expect(episodes.map(({ pieces }) => pieces.placement)).toEqual(finalPlacements(out));
});

describe("a fault in mid-move", () => {
  // The capture takes two carries of six lines each.
  const settings = { policy: "random", openings: "none", color: "black", games: 1 };
  const BEFORE = "rnbqkbnr/ppp1pppp/8/3p4/4P3/8/PPPP1PPP/RNBQKBNR";
  test.each([
    [2, "black pawn 1", "d5", BEFORE, "Qq2"],
    [4, "black pawn 1", "held", BEFORE.replace("3p4", "8"), "Qq2"],
    [6, "black pawn 1", "tray 3", BEFORE.replace("3p4", "8"), "Qqp1"],
    [10, "white pawn 8", "held", BEFORE.replace("3p4/4P3", "8/8"), "Qqp1"],
  ])("at line %i leaves %s at %s", async (line, piece, is, placement, tray) => {
    let lines = 0;
    const { episodes, summary } = await attended(
      { ...settings, opponent: "human", openings: book(`${BEFORE} w KQkq - 0 2`, "a.epd") },
      (rig) => {
        const follow = rig.arm.follow.bind(rig.arm);
        rig.arm.follow = (...given: any[]) =>
          ++lines === line ? Promise.reject(new Error("protective stop")) : follow(...given);
        return rig;
      },
      { ask: async () => "exd5" },
    );
    expect(summary.fault).toContain("protective stop");
    expect(episodes[0]).toMatchObject({
      moves: [],
      pieces: { placement, tray: `${tray}/4/4/4/4/4/4/4`, inTransit: { piece, is } },
    });
  });

  test("of the opponent's keeps the policy's move, and the run resumes", async () => {
    let grips = 0;
    const { robot, plugins } = realRig((rig) => {
      const grip = rig.gripper.grip.bind(rig.gripper);
      rig.gripper.grip = (...given: any[]) => (++grips === 4 ? Promise.resolve() : grip(...given));
      return rig;
    });
    const options = { plugins, confirm: async () => true };
    const given = { ...RANDOM, robot, openings: "none", games: 1, maxPlies: 4 };
    const { episodes, out } = await match(given, options);
    expect(episodes).toMatchObject([{ message: "the gripper closed on nothing", legalMoves: 1 }]);
    expect([episodes[0].pieces.placement]).toEqual(finalPlacements(out));
    expect(await resume(out, options)).toMatchObject({ status: "finished", outcomes: { draw: 1 } });
  });
});

test("a piece in hand when a game's time runs out is put back, and a person sets the next game out", async () => {
  let lines = 0;
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  const { episodes, asked, out } = await attended(
    { ...RANDOM, openings: "none", games: 2, maxPlies: 1, episodeTimeout: 5 },
    (rig) => {
      const follow = rig.arm.follow.bind(rig.arm);
      rig.arm.follow = async (trajectory: any, signal: AbortSignal) => {
        if (++lines === 4) {
          vi.advanceTimersByTime(5000);
          signal.throwIfAborted();
        }
        return follow(trajectory, signal);
      };
      return rig;
    },
  );
  expect(episodes).toMatchObject([
    { outcome: "time_limit", pieces: { inTransit: { is: "held" } } },
    { outcome: "draw", pieces: { placement: finalPlacements(out)[1] } },
  ]);
  expect(asked).toEqual(Array(2).fill(expect.stringMatching(/^Set the pieces out/)));
});

test("both players think while the arm moves, and its motion is in no decision's time", async () => {
  const log: string[] = [];
  const engineLog = scratchFile("engine.log", "");
  const engine = scratchFile(
    "engine.cjs",
    `const replies = ["e7e5", "b8c6"];
    require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
      if (line === "uci") console.log("id name Fake\\nuciok");
      if (line === "isready") console.log("readyok");
      if (!line.startsWith("go")) return;
      require("fs").appendFileSync(${JSON.stringify(engineLog)}, "?");
      console.log("bestmove " + replies.shift());
    });`,
  );
  const replies = ["e2e4", "g1f3"];
  const policy = () => {
    log.push("think");
    return replies.shift();
  };
  const HOLD_MS = 100_000;
  let skewMs = 0;
  const now = performance.now.bind(performance);
  vi.spyOn(performance, "now").mockImplementation(() => now() + skewMs);
  onTestFinished(() => void vi.restoreAllMocks());
  const { steps } = await attended(
    { policy, engine, openings: "none", games: 1, maxPlies: 4 },
    (rig) => {
      const grip = rig.gripper.grip.bind(rig.gripper);
      rig.gripper.grip = async (fingers: string, signal: AbortSignal) => {
        if (fingers === "closed") {
          const searches = Math.floor(log.filter((entry) => entry === "grip").length / 2) + 1;
          await eventually(() => expect(readFileSync(engineLog, "utf8")).toHaveLength(searches));
          log.push("grip");
          skewMs += HOLD_MS;
        }
        return grip(fingers, signal);
      };
      return rig;
    },
  );
  expect(log.join(" ")).toBe("think grip think grip grip grip");
  expect(steps[1].waitedMs).toBeLessThan(HOLD_MS);
  for (const { latencyMs } of steps) {
    expect(latencyMs.observe + latencyMs.orient + latencyMs.decide).toBeLessThan(HOLD_MS);
    expect(Math.floor(latencyMs.act / HOLD_MS)).toBe(1);
  }
});

describe("in physics", () => {
  const openings = () => book("r3k3/1P6/8/8/8/8/8/4K2R w K - 0 1", "a.epd");
  const settings = { opponent: "random", games: 1, maxPlies: 1, policy: () => "b7a8q" };

  test("a capture with a promotion leaves the pieces as the PGN has them", async () => {
    const robot = robotFile("ur5e-chess", { limits: { ...FAST, jointAccelerationRadPerS2: 10 } });
    const { episodes, out } = await match({ ...settings, robot, openings: openings() });
    const [placement] = finalPlacements(out);
    expect(placement).toBe("Q3k3/8/8/8/8/8/8/4K2R");
    expect(episodes[0].physics).toMatchObject({ placement, badContacts: 0, strays: [] });
    expect(episodes[0].physics.pieceErrorM).toBeLessThan(0.002);
    expect(readLines(out, "poses.jsonl").findLast((row) => row.solids).solids).toHaveLength(34);
  });

  test("a piece that is too heavy to lift is a fault that names it", async () => {
    const rook = { widthM: 0.025, heightM: 0.044, massKg: 10 };
    const robot = robotFile("ur5e-chess", { limits: FAST, pieces: { rook } });
    const { episodes } = await match({ ...settings, robot, openings: openings() });
    expect(episodes[0].message).toMatch(/^black rook 1 slipped in the fingers/);
    expect(episodes[0].pieces.inTransit).toMatchObject({ piece: "black rook 1", from: "a8" });
    expect(episodes[0].physics.placement).toBe("4k3/1P6/8/8/8/8/8/4K2R");
    expect(episodes[0].physics.strays).toMatchObject([{ name: "black rook 1", held: true }]);
  });
});
