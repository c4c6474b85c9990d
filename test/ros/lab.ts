/** A stand-in driver and gripper, and the built command line, over real DDS. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { connect, createServer, type Socket } from "node:net";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { expect, onTestFinished, vi } from "vitest";
import { readMazeWorkcell } from "../../src/tasks/maze/arm/table.ts";
import { eventually } from "../support/broker.ts";
import { ROOT, startSoda } from "../support/files.ts";
import { fakeGripper } from "../support/gripper.ts";
import { FAST, robotFile } from "../support/robot.ts";

if (Object.keys(networkInterfaces()).join() !== "lo")
  throw new Error("run these with `npm run test:ros`, which isolates the network");

export const TRANSPORTS = ["ros2", "rosbridge"];
export const SOLVER = ["--policy", "solver", "--speed", "1"];
export const FIRST_MAP = join(ROOT, "maps/first.txt");
export const table = readMazeWorkcell("ur5e-sim");

/** Set this to the real `rosbridge_websocket.py` to run the suite through it. */
const BRIDGE = process.env.ROSBRIDGE_SERVER ?? join(ROOT, "test/ros/bridge.py");
/** A killed node haunts its domain for 20 s, so each worker goes round domains of its own. */
const DOMAINS_PER_WORKER = 20;
let labs = 0;

function python(args: string[], env: object) {
  const child = spawn("python3", args, {
    env: { ...process.env, ...env },
    stdio: ["pipe", "pipe", "inherit"],
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  return child;
}

async function listening(server: ReturnType<typeof createServer>) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return (server.address() as any).port as number;
}

/** rosbridge, behind a network that can be cut. */
async function bridge(env: object) {
  const probe = createServer();
  const port = await listening(probe);
  await once(probe.close(), "close");
  python([BRIDGE, "--address", "127.0.0.1", "--port", String(port)], env);
  await vi.waitFor(() => once(connect(port, "127.0.0.1").end(), "connect"), 60_000);
  const sockets: Socket[] = [];
  const relay = createServer({ noDelay: true }, (near) => {
    const far = connect({ port, host: "127.0.0.1", noDelay: true });
    near.pipe(far).pipe(near);
    for (const socket of [near, far])
      sockets.push(socket.on("error", () => [near, far].map((end) => end.destroy())));
  });
  const drop = () => sockets.splice(0).forEach((socket) => socket.destroy());
  const cut = () => {
    relay.close();
    drop();
  };
  onTestFinished(cut);
  return {
    url: `ws://127.0.0.1:${await listening(relay)}`,
    /** Ends the connections that exist. */
    drop,
    /** Refuses new ones too. */
    cut,
    /** Lets nothing through, and tells nobody. */
    freeze: () => sockets.forEach((socket) => socket.unpipe().pause()),
  };
}

export async function lab(
  transport: string,
  { driver: settings = {}, ros = {}, robot: base = "ur5e", gripper: reach }: any = {},
) {
  const worker = Number(process.env.VITEST_POOL_ID) - 1;
  const domain = worker * DOMAINS_PER_WORKER + (labs++ % DOMAINS_PER_WORKER);
  const env = { ROS_DOMAIN_ID: String(domain) };
  const child = python(
    [
      join(ROOT, "test/ros/driver.py"),
      JSON.stringify({ joints: table.robot.homeRad, ...settings }),
    ],
    env,
  );
  const log: any[] = [];
  createInterface({ input: child.stdout }).on("line", (line) => log.push(JSON.parse(line)));
  const events = (name: string) => log.filter(({ event }) => event === name);
  const network = transport === "rosbridge" ? await bridge(env) : undefined;
  const gripper = await fakeGripper();
  const robotOver = (driver: string) =>
    robotFile(base, {
      driver,
      limits: FAST,
      grid: { taught: true },
      ros: {
        jointStateMaxAgeS: 2,
        url: driver === "rosbridge" ? network?.url : undefined,
        ...ros,
      },
      ...(base === "ur5e" && { gripper: { port: reach ? undefined : gripper.port, ...reach } }),
    });
  const robot = robotOver(transport);
  await eventually(() => expect(events("ready")).toHaveLength(1));

  /** Over rosbridge, SODA gets no trace of ROS. */
  const command = (args: string[], cwd?: string, driver = transport) => {
    const bare = { ROS_DISTRO: "", NODE_PATH: "", LD_LIBRARY_PATH: "", AMENT_PREFIX_PATH: "" };
    const run = startSoda(args, cwd, driver === "rosbridge" ? bare : env);
    const asked = (count: number) =>
      eventually(
        () =>
          expect(run.output.stderr.split('Type "yes"').length, run.output.stderr).toBe(count + 1),
        60_000,
      );
    let answered = 0;
    const answer = async (word = "yes") => {
      await asked(++answered);
      run.child.stdin.write(`${word}\n`);
    };
    const result = async () => {
      const { status, stdout, stderr } = await run.done;
      return { status, stderr, summary: stdout && JSON.parse(stdout) };
    };
    return { ...run, asked, answer, result };
  };
  const startOver = (driver: string, ...flags: string[]) =>
    command(
      ["maze", "--robot", robotOver(driver), "--json", "--out", "run", ...flags],
      undefined,
      driver,
    );
  const set = async (changes: object) => {
    const before = events("set").length;
    child.stdin.write(`${JSON.stringify(changes)}\n`);
    await eventually(() => expect(events("set")).toHaveLength(before + 1));
  };
  const QUIET = ["ready", "set", "step", "grip"];
  return {
    robot,
    gripper,
    network,
    events,
    set,
    command,
    startOver,
    start: (...flags: string[]) => startOver(transport, ...flags),
    motions: () => log.map(({ event }) => event).filter((event) => !QUIET.includes(event)),
    kill: () => child.kill("SIGKILL"),
  };
}

export type Lab = Awaited<ReturnType<typeof lab>>;
export type Run = ReturnType<Lab["start"]>;

/** Starts a batch of three trials, and resolves during its first, slow motion. */
export async function midMotion(place: Lab, ...flags: string[]) {
  const run = place.start("--policy", "solver", "--trials", "3", "--speed", "0.15", ...flags);
  await run.answer();
  await eventually(() => expect(place.events("goal"), run.output.stderr).toHaveLength(1));
  return run;
}
