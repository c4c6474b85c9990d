import { open } from "node:fs/promises";
import { join } from "node:path";
import { McapIndexedReader } from "@mcap/core";
import { FileHandleReadable } from "@mcap/nodejs";
import { expect, test } from "vitest";
import { resume } from "../../../src/index.ts";
import { writeMcap } from "../../../src/records/export/mcap.ts";
import { BUILT_IN_DRIVERS } from "../../../src/robot/robot-file.ts";
import { toleranceSettings } from "../../../src/tasks/maze/arm/settings.ts";
import { readMazeWorkcell } from "../../../src/tasks/maze/arm/table.ts";
import { reportTolerance } from "../../../src/tasks/maze/arm/tolerance.ts";
import { openRun, run } from "../../support/commands.ts";
import { readLines, scratchFile } from "../../support/files.ts";
import { robotFile } from "../../support/robot.ts";

/** A small table under the arm's home, so that little time goes on travel. */
const table = (changes = {}, name = "ur5e-mujoco") =>
  robotFile(name, {
    grid: { rows: 3, cols: 3, originM: [-0.19, 0.55, 0.2] },
    limits: { toolSpeedMPerS: 0.5, gripperS: 0.1 },
    ...changes,
  });
const mazes = (robot: string, more = {}, options = {}) =>
  run("maze", { robot, policy: "solver", size: 3, trials: 3, ...more }, options);

/** Each episode's physics, and its table from the layout on, on a clock that starts there. */
const physicsIn = (folder: string) =>
  readLines(folder, "episodes.jsonl")
    .toSorted((a, b) => a.episode - b.episode)
    .map(({ episode, outcome, physics }) => {
      const rows = readLines(folder, "poses.jsonl").filter((row) => row.episode === episode);
      return { outcome, physics, layout: rows.findLast(({ solids }) => solids).solids };
    });

async function topicsOf(folder: string) {
  const file = join(folder, "run.mcap");
  await writeMcap(await openRun(folder), file);
  const handle = await open(file);
  const reader = await McapIndexedReader.Initialize({ readable: new FileHandleReadable(handle) });
  const topics: Record<string, any[]> = {};
  for await (const { channelId, data } of reader.readMessages())
    (topics[reader.channelsById.get(channelId)!.topic] ??= []).push(
      JSON.parse(new TextDecoder().decode(data)),
    );
  await handle.close();
  return topics;
}

test("a seed gives the same physics in turn, in parallel, and across a stop", async () => {
  const robot = table({ physics: { placementErrorM: 0.001, calibrationErrorM: 0.001 } });
  const inTurn = physicsIn((await mazes(robot)).folder);
  expect(inTurn).toMatchObject(Array(3).fill({ outcome: "success", physics: { badContacts: 0 } }));
  const errorsM = inTurn.map(({ physics }) => physics.objectErrorM);
  expect(new Set(errorsM).size).toBe(3);
  expect(Math.max(...errorsM)).toBeLessThan(0.005);

  const stop = new AbortController();
  const onEvent = ({ type }: any) => type === "episode" && stop.abort();
  const stopped = await mazes(robot, { parallel: 2 }, { signal: stop.signal, onEvent });
  expect(stopped.status).not.toBe("finished");
  await resume(stopped.folder);
  expect(physicsIn(stopped.folder)).toEqual(inTurn);

  const topics = await topicsOf(stopped.folder);
  expect(topics["/joint_states"]).toHaveLength(readLines(stopped.folder, "joints.jsonl").length);
});

test("an object still in hand when a trial ends is put back before the next", async () => {
  const map = scratchFile("a.txt", "AOT\n");
  const { folder } = await run("maze", {
    robot: table(),
    policy: "solver",
    map: [map, scratchFile("b.txt", "TOA\n")],
    maxSteps: 3,
  });
  const physics = { badContacts: 0, objectErrorM: null };
  expect(physicsIn(folder)).toMatchObject(Array(2).fill({ outcome: "step_limit", physics }));
});

test("a bump halts the run as a fault, and the export shows the motion that led to it", async () => {
  const robot = table({ physics: { tableOffsetM: [0, 0, 0.015] } });
  const map = scratchFile("a.txt", "A.T\n...\nO..\n");
  const { status, folder: out } = await run("maze", { robot, policy: "solver", map });
  expect(status).toBe("fault");
  const [episode] = readLines(out, "episodes.jsonl");
  expect(episode).toMatchObject({ outcome: "fault", physics: { badContacts: 1 } });
  expect(episode.message).toMatch(/a finger hit the table at \[/);
  const topics = await topicsOf(out);
  const tip = readMazeWorkcell(robot).tipOf(topics["/joint_states"].at(-1).position);
  expect(tip[2]).toBeCloseTo(0.215, 2);
});

test("the export moves the object as it was measured", async () => {
  const map = scratchFile("a.txt", "AOT\n..#\n");
  const { folder } = await run("maze", { robot: table(), policy: "solver", map });
  const [first, ...later] = (await topicsOf(folder))["/scene/solids"];
  expect(first.entities.map(({ id }: any) => id)).toEqual(["the object", "the obstacle on (1,2)"]);
  const path = later.map(({ entities }) => entities[0].cubes[0].pose.position);
  expect(Math.max(...path.map(({ z }) => z))).toBeCloseTo(0.23, 3);
  expect(Object.values(path.at(-1))).toEqual([-0.07, 0.55, 0.21].map((m) => expect.closeTo(m, 3)));
});

test("the tolerance of a real arm's table is found in physics, and a fault ends only its trial", async () => {
  const given = { robot: table({}, "ur5e"), errorsMm: "1,60", trials: 2, json: true };
  const told: string[] = [];
  const text = await reportTolerance(toleranceSettings.parse(given), BUILT_IN_DRIVERS, (line) =>
    told.push(line),
  );
  const { points } = JSON.parse(text);
  expect(
    points.map(({ kind, errorMm, success, faults }: any) => [
      kind,
      errorMm,
      success.count,
      faults.length,
    ]),
  ).toEqual([
    ["placement", 1, 2, 0],
    ["placement", 60, 0, 2],
    ["calibration", 1, 2, 0],
    ["calibration", 60, 0, 2],
  ]);
  expect(told).toHaveLength(4);
});

test.each([
  [
    "ur5e-sim",
    { physics: { gripForceN: 20 } },
    /:\d+:\d+: physics: applies only with driver: mujoco/,
  ],
  [
    "ur5e-mujoco",
    { physics: { openGapM: 0.09 } },
    /physics\.openGapM: must be less than tool\.openWidthM/,
  ],
  [
    "ur5e-mujoco",
    { physics: { placementErrorM: 2 } },
    /placementErrorM: expected a number from 0 to 0\.1/,
  ],
])("%s with %j is refused", (name, changes, message) => {
  expect(() => readMazeWorkcell(robotFile(name, changes))).toThrow(message);
});
