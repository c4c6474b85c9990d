import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { runMaze } from "../../src/index.ts";
import { MqttLink } from "../../src/io/mqtt/link.ts";
import { eventually, mosquitto } from "../support/broker.ts";
import { readLines, scratch, scratchFile, soda, startSoda } from "../support/files.ts";
import { FAST, robotFile } from "../support/robot.ts";

async function start(
  settings: object = {},
  options: object = {},
  prepare: (client: any) => unknown = () => {},
) {
  const broker = await mosquitto();
  const client = await broker.client();
  await prepare(client);
  const events: any[] = [];
  const out = scratch();
  const stop = new AbortController();
  const done = runMaze(
    {
      policy: "solver",
      mqtt: broker.url,
      out,
      realTime: true,
      robot: robotFile("ur5e-sim", { limits: FAST }),
      ...settings,
    },
    { signal: stop.signal, onEvent: (event) => events.push(event), ...options },
  );
  onTestFinished(async () => {
    stop.abort();
    await done.catch(() => {});
  });
  const of = (type: string) => events.filter((event) => event.type === type);
  const steps = () => of("step").map(({ step }) => step);
  const untilSteps = (count: number) =>
    eventually(() => expect(steps().length).toBeGreaterThanOrEqual(count));
  return {
    broker,
    client,
    done,
    out,
    steps,
    untilSteps,
    events,
    notices: () =>
      of("notice")
        .map(({ message }) => message)
        .join("\n"),
  };
}

test("steps, episodes and a retained status are published", async () => {
  const { broker, client, done, out } = await start({ trials: 2, realTime: false });
  await done;
  await eventually(() => expect(client.seen.summary).toHaveLength(1));
  expect(client.seen.steps).toEqual(readLines(out, "steps.jsonl"));
  expect(client.seen.episodes).toEqual(readLines(out, "episodes.jsonl"));
  const late = await broker.client();
  await eventually(() =>
    expect(late.seen.status).toEqual([
      { state: "finished", episodes: 2, plannedEpisodes: 2, dropped: 0 },
    ]),
  );
});

test("a killed run is marked offline by its last will", async () => {
  const broker = await mosquitto();
  const client = await broker.client();
  const { child } = startSoda(["maze", "--policy", "solver", "--real-time", "--mqtt", broker.url]);
  await eventually(() => expect(client.seen.status.at(-1)?.state).toBe("running"));
  child.kill("SIGKILL");
  await eventually(() => expect(client.seen.status.at(-1)).toEqual({ state: "offline" }));
});

test("retained and malformed commands are ignored, and stop is obeyed", async () => {
  const { client, done, untilSteps, notices } = await start({}, {}, (early) =>
    early.publishAsync("soda/command", "stop", { retain: true, qos: 1 }),
  );
  await untilSteps(1);
  for (const junk of ['{"command": "start"}', "{", "[]"]) client.publish("soda/command", junk);
  await untilSteps(4);
  expect(notices()).toMatch(/ignored a retained MQTT command.*\n.*not stop, pause/);
  client.publish("soda/command", '{"command": "STOP"}');
  expect(await done).toMatchObject({ status: "aborted" });
});

test.each([false, true])(
  "pause holds the arm, and resume works only when allowed (%s)",
  async (mqttAllowMotion) => {
    const { client, steps, untilSteps, notices } = await start({ mqttAllowMotion, size: 9 });
    await untilSteps(1);
    client.publish("soda/command", "pause");
    await eventually(() => expect(client.seen.status.at(-1).state).toBe("paused"));
    await setTimeout(1000);
    const held = steps().length;
    await setTimeout(700);
    expect(steps()).toHaveLength(held);
    client.publish("soda/command", "resume");
    if (mqttAllowMotion) return untilSteps(held + 2);
    await setTimeout(700);
    expect([steps().length, notices()]).toEqual([
      held,
      expect.stringContaining("needs --mqtt-allow-motion"),
    ]);
  },
);

test("a run goes on while the broker is down, and is heard and stopped after its restart", async () => {
  const { broker, client, done, steps, untilSteps, notices } = await start();
  await untilSteps(1);
  await broker.kill();
  await untilSteps(steps().length + 4);
  await broker.start();
  await eventually(() => expect(client.seen.status.at(-1).dropped).toBeGreaterThan(0));
  const heard = client.seen.steps.length;
  await eventually(() => expect(client.seen.steps.length).toBeGreaterThan(heard));
  client.publish("soda/command", "stop");
  expect(await done).toMatchObject({ status: "aborted" });
  expect(notices()).toMatch(
    /^lost the MQTT broker.*no stop or pause can arrive.*\nthe MQTT broker is back/,
  );
});

test("a frozen broker costs dropped messages, not memory or a hang", async () => {
  const broker = await mosquitto();
  const link = await MqttLink.open(broker.url, {}, "soda/status");
  broker.signal("SIGSTOP");
  const payload = { text: "x".repeat(100_000) };
  for (let i = 0; i < 2000; i++) {
    link.publish("soda/steps", payload);
    link.setStatus({ i });
  }
  // Of 200 MB, only the kernel's buffers and our own megabyte were taken.
  expect(link.dropped).toBeGreaterThan(1800);
  await link.close();
});

test("TLS and credentials work, and no secret is printed or stored", async () => {
  const folder = scratch();
  const run = (line: string) => execFileSync("sh", ["-c", line], { cwd: folder, stdio: "pipe" });
  run(
    "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=test -addext subjectAltName=IP:127.0.0.1",
  );
  run("mosquitto_passwd -c -b passwords lab 's3cret/@'");
  const [cert, key] = [join(folder, "cert.pem"), join(folder, "key.pem")];
  const { port } = await mosquitto(
    `cafile ${cert}\ncertfile ${cert}\nkeyfile ${key}\nrequire_certificate true\npassword_file ${folder}/passwords`,
  );
  const tls = ["--mqtt-ca", cert, "--mqtt-cert", cert, "--mqtt-key", key];
  const attempt = async (login: string, flags: string[], env = {}) => {
    const url = `mqtts://${login}127.0.0.1:${port}`;
    const result = await soda(
      [
        "maze",
        "--policy",
        "solver",
        "--trials",
        "1",
        "--verbose",
        "--out",
        ".",
        "--mqtt",
        url,
        ...flags,
      ],
      undefined,
      env,
    );
    const stored = readdirSync(result.cwd).map((name) =>
      readFileSync(join(result.cwd, name), "utf8"),
    );
    expect(result.stdout + result.stderr + stored.join()).not.toContain("s3cret");
    return `${result.status} ${result.stderr}`;
  };
  expect(await attempt("lab:s3cret%2F%40@", tls)).toMatch(/^0 /);
  expect(
    await attempt("", tls, {
      SODA_MQTT_USERNAME: "lab",
      SODA_MQTT_PASSWORD: "s3cret/@",
      DEBUG: "mqttjs*",
    }),
  ).toMatch(/^0 /);
  expect(await attempt("lab:s3cret-wrong@", tls)).toMatch(/^1 .*Not authorized/);
  expect(await attempt("lab:s3cret%2F%40@", [])).toMatch(/^1 .*self-signed/);
  expect(await attempt("lab:s3cret/@", [])).toMatch(/^2 /);
});

/** A trial on a clear table, with a camera that reports `scene` twenty times a second. */
async function watched(settings: object = {}, onEvent = (_event: any, _camera: any): void => {}) {
  const camera = {
    scene: { object: [0, 4], target: [2, 4], obstacles: [] as number[][] } as object | undefined,
    block(...obstacles: number[][]) {
      camera.scene = { ...camera.scene, obstacles };
      camera.send();
    },
    send: () => {},
  };
  const map = scratchFile("clear.txt", "A...O\n.....\n....T");
  const run = await start(
    { map, perception: "camera/table", ...settings },
    { onEvent: (event: any) => onEvent(event, camera) },
    (client) => {
      camera.send = () =>
        camera.scene && client.publish("camera/table", JSON.stringify(camera.scene));
      const timer = setInterval(camera.send, 50);
      onTestFinished(() => clearInterval(timer));
    },
  );
  return { ...run, camera, summary: await run.done, rows: readLines(run.out, "steps.jsonl") };
}

const onPhase =
  (phase: string, nth: number, change: (camera: any) => void) => (event: any, camera: any) => {
    if (event.phase === phase && --nth === 0) change(camera);
  };
const SLOW = () => robotFile("ur5e-sim", { limits: { ...FAST, toolSpeedMPerS: 0.25 } });

test("the model goes round an obstacle that is placed mid-trial, and drops the thought it had", async () => {
  const { summary, rows } = await watched(
    { policy: "model", robot: SLOW() },
    onPhase("act", 1, (camera) => camera.block([0, 2])),
  );
  expect(summary).toMatchObject({ successRate: 1, shortestPath: { rate: 1 } });
  expect(rows[1]).toMatchObject({
    action: "move(1,1)",
    state: { grid: ["..#..", ".....", "....."] },
  });
  expect(rows.map((row) => row.waitedMs !== undefined).slice(0, 3)).toEqual([true, false, true]);
});

test("a move whose destination becomes blocked is cancelled, and is no mistake", async () => {
  const { summary, rows } = await watched(
    { robot: SLOW() },
    onPhase("act", 2, (camera) => camera.block([0, 2])),
  );
  expect(rows[1]).toMatchObject({
    action: null,
    attempted: "move(0,2)",
    superseded: expect.stringContaining("blocked on the way"),
  });
  expect(rows[2]).toMatchObject({ state: { arm: [0, 1] }, action: "move(1,1)" });
  expect(summary).toMatchObject({
    successRate: 1,
    unaided: { legalSteps: { rate: 1 } },
    pathLength: { mean: 10 },
  });
});

test.each<[string, (camera: any) => void, RegExp]>([
  ["stops", (camera) => (camera.scene = undefined), /world state is more than 0.5 s old/],
  [
    "sends nonsense",
    (camera) => (camera.scene = { target: "here" }),
    /world state is more than 0.5 s old/,
  ],
  [
    "sends old news",
    (camera) => (camera.scene.timestampMs = Date.now() - 5000),
    /world state is more than 0.5 s old/,
  ],
  [
    "sees no way through",
    (camera) => camera.block([0, 3], [1, 3], [2, 3]),
    /can no longer be solved/,
  ],
])("a camera that %s halts the arm", async (_, change, message) => {
  const { summary } = await watched(
    { perceptionMaxAge: 0.5, robot: SLOW() },
    onPhase("act", 1, change),
  );
  expect(summary).toMatchObject({
    status: "fault",
    fault: expect.stringMatching(message),
    scoredEpisodes: 0,
  });
});

test("losing the broker halts an arm that gets its world from it", async () => {
  const scene = JSON.stringify({
    object: [0, 8],
    target: [0, 1],
    obstacles: [],
    timestampMs: Date.now(),
  });
  const settings = {
    map: scratchFile("a.txt", "AT......O"),
    perception: "camera",
    perceptionMaxAge: 600,
  };
  const { broker, done, untilSteps } = await start(settings, {}, (client) =>
    client.publishAsync("camera", scene, { retain: true, qos: 1 }),
  );
  await untilSteps(1);
  await broker.kill();
  expect((await done).fault).toContain("broker that supplies the world state is lost");
});
