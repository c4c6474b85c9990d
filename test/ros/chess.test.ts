import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { BUILT_IN_DRIVERS, readWorkcell } from "../../src/robot/robot-file.ts";
import { spellPlace } from "../../src/tasks/chess/arm/pieces.ts";
import { CHESS_TABLE, placeUnder } from "../../src/tasks/chess/arm/table.ts";
import { finalPlacements } from "../support/chess.ts";
import { readLines, scratchFile } from "../support/files.ts";
import { FAST, robotFile } from "../support/robot.ts";
import { lab, SOLVER, TRANSPORTS } from "./lab.ts";

const cell = readWorkcell("ur5e-chess", CHESS_TABLE, BUILT_IN_DRIVERS);

describe.each(TRANSPORTS)("over %s", (transport) => {
  test("the arm plays a whole game for both sides, once a person has set it out", async () => {
    const { robot: mazeFile, command, events } = await lab(transport);
    const { driver, ros, gripper } = parse(readFileSync(mazeFile, "utf8"));
    const taught = { taught: true };
    const changes = { driver, ros, gripper, board: taught, tray: taught, limits: FAST };
    const robot = robotFile("ur5e-chess", { ...changes, physics: undefined });
    const openings = scratchFile("book.pgn", "1. e4 f5 2. exf5 g5 *");
    const flags = ["--robot", robot, "--openings", openings, "--out", "run", "--json"];
    const run = command(["chess", ...SOLVER, ...flags]);
    await run.asked(1);
    expect(run.output.stderr).toContain("8  r n b q k b n r");
    expect(events("goal")).toEqual([]);
    await run.answer();
    expect(await run.result()).toMatchObject({ status: 0, summary: { outcomes: { win: 1 } } });

    const grips = events("goal")
      .map(({ end }) => cell.tipOf(end))
      .filter((tip) => cell.heightOf(tip) < cell.robot.heights.graspM + 0.001)
      .map((tip) => spellPlace(placeUnder(cell.robot, tip) ?? NaN));
    expect(grips.join()).toBe("e2,e4,f7,f5,f5,tray 3,e4,f5,g7,g5,d1,h5");
    const [{ pieces }] = readLines(run.cwd, "run/episodes.jsonl");
    expect([pieces.placement]).toEqual(finalPlacements(`${run.cwd}/run`));
  });
});
