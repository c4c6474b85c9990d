import { setTimeout } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { VirtualBody } from "../../../src/core/virtual-body.ts";
import { simulatedRig } from "../../../src/robot/rigs/open.ts";
import { Supervisor } from "../../../src/runs/supervisor.ts";
import { ArmBody } from "../../../src/tasks/maze/arm/body.ts";
import { readMazeWorkcell } from "../../../src/tasks/maze/arm/table.ts";
import { bestActions } from "../../../src/tasks/maze/rules/solver.ts";
import { mazeWorld } from "../../../src/tasks/maze/rules/world.ts";
import { maze, play } from "../../support/maze.ts";

const workcell = readMazeWorkcell("ur5e-sim");
const start = maze("A.O", "..T");

/** A camera whose scene `onDecide` may change while the policy thinks. */
function watchedPlay(onDecide: (scene: any, action: any, call: number) => object | undefined) {
  let scene: any = { target: [1, 2], obstacles: [] };
  let calls = 0;
  const body = new ArmBody(workcell, simulatedRig(workcell, false), { scene: () => scene });
  const decide = async ({ state }: any) => {
    const [action] = bestActions(state);
    scene = onDecide(scene, action, calls++) ?? scene;
    return { action };
  };
  return play({ start, body, policy: { decide }, limits: { maxSteps: 7 } });
}

test("an action made illegal while it was being decided is not sent, and costs no step", async () => {
  const { outcome, rows } = await watchedPlay((scene, action, call) =>
    call === 0 ? { ...scene, obstacles: [action.cell] } : undefined,
  );
  expect(rows[0]).toMatchObject({
    action: null,
    attempted: "move(0,1)",
    superseded: "move(0,1) hits an obstacle.",
  });
  expect(rows[0].rejection).toBeUndefined();
  expect([outcome, rows.length, rows[1].action]).toEqual(["success", 8, "move(1,0)"]);
});

test("a change that leaves the action legal does not hold it up", async () => {
  const { rows } = await watchedPlay((scene) => ({ ...scene, obstacles: [[1, 0]] }));
  expect(rows.map(({ action }) => action).join(" ")).toBe(
    "move(0,1) move(0,2) pick(0,2) move(1,2) drop(1,2)",
  );
});

test("a world that thwarts every action is a fault, not the policy's loop", async () => {
  const result = await watchedPlay((scene, action) => ({ ...scene, obstacles: [action.cell] }));
  expect(result).toMatchObject({
    outcome: "fault",
    message: expect.stringContaining("changes faster"),
  });
});

test("a problem while the policy thinks ends the episode at once", async () => {
  const rig = simulatedRig(workcell, false);
  const decide = () => {
    rig.arm.problem = () => "protective stop";
    return new Promise(() => {});
  };
  expect(await play({ body: new ArmBody(workcell, rig), policy: { decide } })).toMatchObject({
    outcome: "fault",
    message: "protective stop",
  });
});

test("thinking ahead asks each question once, during the motion before it, and reports its whole time", async () => {
  const order: string[] = [];
  const body = new VirtualBody(mazeWorld);
  const act = body.act.bind(body);
  body.act = (judged) => setTimeout(60).then(() => (order.push("moved"), act(judged)));
  const decide = ({ state }: any) => (
    order.push("asked"), setTimeout(30, { action: bestActions(state)[0] })
  );
  const { rows } = await play({ body, policy: { decide }, thinkAhead: true });
  expect(rows.at(-1).action).toBe("drop(2,4)");
  expect(order.join(" ")).toBe(`asked ${"asked moved ".repeat(7)}moved`);
  expect(rows[3].latencyMs.decide).toBeGreaterThan(25);
  expect(rows[3].waitedMs).toBeLessThan(rows[3].latencyMs.decide);
});

test("a stop cancels a thought that was begun ahead", async () => {
  const signals: AbortSignal[] = [];
  const body = Object.assign(new VirtualBody(mazeWorld), { reset: () => new Promise(() => {}) });
  const decide = ({ signal }: any) => (signals.push(signal), new Promise(() => {}));
  await play({ body, policy: { decide }, thinkAhead: true, signal: AbortSignal.timeout(20) });
  expect(signals.map(({ aborted }) => aborted)).toEqual([true]);
});

test("a remote confirm counts only while the question is open", async () => {
  const supervisor = new Supervisor({ confirm: undefined, remote: true }, () => {});
  const agreed = vi.fn();
  supervisor.answer("confirm");
  const asking = supervisor.confirm("Stand clear.", supervisor.signal).then(agreed);
  supervisor.answer("resume");
  await setTimeout(20);
  expect([agreed.mock.calls.length, supervisor.status]).toEqual([
    0,
    { state: "waiting", request: "Stand clear." },
  ]);
  supervisor.answer("confirm");
  await asking;
  expect(supervisor.status).toEqual({ state: "running" });
});

test("the person at the robot can end a pause", async () => {
  const confirm = vi.fn(async () => true);
  const supervisor = new Supervisor({ confirm, remote: false }, () => {});
  supervisor.pause();
  await Promise.all([supervisor.untilRunning(), supervisor.untilRunning()]);
  expect([confirm.mock.calls.length, supervisor.status.state]).toEqual([1, "running"]);
});
