import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runMaze } from "../../src/index.ts";
import { goalOf } from "../../src/robot/ros/goal.ts";
import { planLine } from "../../src/robot/trajectory.ts";
import { readMazeWorkcell } from "../../src/tasks/maze/arm/table.ts";
import { ROOT, scratch, soda } from "../support/files.ts";
import { BENT_ORIGINS, calibrationFile, NOMINAL_ORIGINS, robotFile } from "../support/robot.ts";

/** With no ROS in reach, none of these tests could talk to a robot even by mistake. */
const NO_ROS = { NODE_PATH: "", ROS_DISTRO: "" };
const offline = (args: string[], cwd?: string) => soda(args, cwd, NO_ROS);
const TURNED = [
  "--top-left=0.7,0.15,0.01",
  "--top-right=0.7,-0.15,0.01",
  "--bottom-left=0.46,0.15,0.01",
];

test("calibrate derives a turned table from its corners, and a dry run plans on it", async () => {
  const robot = robotFile("ur5e", { calibration: calibrationFile(BENT_ORIGINS) });
  const { stdout, cwd } = await offline([
    "calibrate",
    "--robot",
    robot,
    "--rows",
    "5",
    "--cols",
    "6",
    ...TURNED,
  ]);
  expect(stdout).toContain("5x6 cells of 60.0 by 60.0 mm, tilted 0.00°");
  const table = readMazeWorkcell(join(cwd, "robot.yaml"));
  expect(table.pointAbove([4, 5], 0)).toEqual([0.46, -0.15, 0.01].map((m) => expect.closeTo(m, 9)));
  expect(table.calibration).toHaveLength(6);

  const dry = await offline(
    ["maze", "--robot", "robot.yaml", "--dry-run", "--map", join(ROOT, "maps/first.txt"), "--json"],
    cwd,
  );
  expect(JSON.parse(dry.stdout)).toMatchObject({ successRate: 1, bodies: { "ur5e (dry run)": 1 } });
  expect(dry.stderr).toMatch(
    /plan: to \(1,3\) at 7 mm in [\d.]+ s, 10 points: tip \[0.6400, -0.0300, 0.0170\] m, .*\nplan: gripper closed/,
  );
  expect(dry.stderr.match(/^plan: to /gm)).toHaveLength(12);
});

test.each([
  [[TURNED[0], "--top-right=0.46,0.15,0.01", "--bottom-left=0.7,-0.15,0.01"], "mirrored"],
  [[TURNED[0], TURNED[1], "--bottom-left=0.46,0.12,0.01"], "right angle"],
  [
    TURNED.map((flag) => flag.replace("0.7,", "1.2,").replace("0.46", "0.96")),
    "out of the arm's reach",
  ],
  [TURNED.slice(1), "give all of"],
  [["--top-left=700,150,10"], "expected x,y,z in metres"],
])("calibrate refuses %j and writes nothing", async (flags, message) => {
  const { status, stderr, cwd } = await offline([
    "calibrate",
    "--rows",
    "5",
    "--cols",
    "6",
    ...flags,
  ]);
  expect([status, stderr, existsSync(join(cwd, "robot.yaml"))]).toEqual([
    2,
    expect.stringContaining(message),
    false,
  ]);
});

test.each([
  ["--robot ur5e", "has not been taught; run `soda calibrate`"],
  ["--robot ur5e-mock --parallel 2", "parallel: there is one table"],
  ["--robot ur5e-mock --size 10", "does not fit the 9x9 table"],
  ["--perception camera", "--perception: needs a broker"],
  ...(process.platform === "linux"
    ? [["--robot ur5e-mock", "needs the optional package rclnodejs: source ROS 2"]]
    : []),
])("soda maze %s is refused", async (flags, message) => {
  expect(await offline(["maze", "--policy", "solver", ...flags.split(" ")])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(message),
  });
});

test("the library will not drive a real arm with nobody to confirm", async () => {
  await expect(runMaze({ robot: "ur5e-mock", policy: "solver", out: scratch() })).rejects.toThrow(
    "pass the `confirm` option",
  );
});

test("another model's calibration, or a real arm with no gripper, is refused", () => {
  const ur10 = calibrationFile({ ...NOMINAL_ORIGINS, forearm: [-0.6127, 0, 0, 0, 0, 0] });
  expect(() => readMazeWorkcell(robotFile("ur5e", { calibration: ur10 }))).toThrow(
    "188 mm from a UR5e's",
  );
  expect(() => readMazeWorkcell(robotFile("ur5e-mock", { ros: { mockHardware: false } }))).toThrow(
    "needs a `gripper` section",
  );
});

test("doctor passes a plain install, and gives a fix for each part that is broken", async () => {
  const statuses = async (...flags: string[]) => {
    const { status, stdout } = await offline(["doctor", "--json", "--device", "cpu", ...flags]);
    const findings: any[] = JSON.parse(stdout);
    expect(findings.filter((finding) => finding.status === "failed" && !finding.fix)).toEqual([]);
    return `${status}: ${findings.map((finding) => `${finding.check} ${finding.status}`).join(", ")}`;
  };
  expect(await statuses()).toBe(
    "0: model ok, GPU skipped, engine ok, robot file ok, ROS skipped, controller skipped, serial port skipped, broker skipped",
  );
  const folder = scratch();
  const robot = robotFile("ur5e", { gripper: { port: join(folder, "no-port") } });
  const broken = [
    "--model",
    "no.gguf",
    "--engine",
    join(folder, "none"),
    "--robot",
    robot,
    "--mqtt",
    "mqtts://127.0.0.1",
    "--mqtt-ca",
    "no.pem",
  ];
  expect(await statuses(...broken)).toBe(
    "1: model failed, GPU skipped, engine failed, robot file failed, ROS failed, controller skipped, serial port failed, broker failed",
  );
});

const table = readMazeWorkcell("ur5e-sim");
const line = planLine(table, table.robot.homeRad, table.pointAbove([0, 0], 0.1));
const NAMES = ["a", "b", "c", "d", "e", "f"];

test("a goal's times are whole seconds and nanoseconds", () => {
  const { points } = (goalOf(line, NAMES) as any).trajectory;
  const times = points.map(({ time_from_start }: any) => time_from_start);
  expect(times.flatMap(Object.values).every(Number.isInteger)).toBe(true);
  expect(times.map(({ sec, nanosec }: any) => sec + nanosec / 1e9)).toEqual(
    line.slice(1).map(({ timeS }) => expect.closeTo(timeS, 8)),
  );
});

test.each<[object, string]>([
  [{ positions: [0, 0, Number.NaN, 0, 0, 0] }, "finite values"],
  [{ positions: [0, 0, undefined, 0, 0, 0] }, "finite values"],
  [{ accelerations: [0] }, "finite values"],
  [{ timeS: 0.01 }, "time does not rise"],
  [{ velocities: [0, 0, 0, 0, 0, 0.1] }, "does not end at rest"],
])("a goal that ends in %j is never sent", (change, message) => {
  expect(() => goalOf([...line.slice(0, -1), { ...line.at(-1)!, ...change }], NAMES)).toThrow(
    message,
  );
});
