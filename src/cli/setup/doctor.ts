import { z } from "zod";
import { at, messageOf } from "../../core/errors.ts";
import { withoutSecrets } from "../../io/mqtt/settings.ts";
import { openModel } from "../../llm/open.ts";
import { modelSettings } from "../../llm/settings.ts";
import type { Robot } from "../../robot/robot.ts";
import { BUILT_IN_DRIVERS } from "../../robot/robot-file.ts";
import { loadRclnodejs } from "../../robot/ros/rclnodejs.ts";
import { RosArm } from "../../robot/ros/ros-arm.ts";
import type { RosSettings } from "../../robot/ros/settings.ts";
import { isUntaught } from "../../robot/setup.ts";
import { Registry } from "../../runs/plugins/registry.ts";
import { SAMPLE_MODEL } from "../../tasks/index.ts";
import { readMazeWorkcell } from "../../tasks/maze/arm/table.ts";
import type { DoctorSettings } from "./settings.ts";

export interface Finding {
  readonly check: string;
  readonly status: "ok" | "failed" | "skipped";
  readonly detail: string;
  readonly fix?: string;
}

async function examine(
  check: string,
  fix: string,
  probe: () => string | Promise<string>,
): Promise<Finding> {
  try {
    return { check, status: "ok", detail: await probe() };
  } catch (error) {
    return { check, status: "failed", detail: messageOf(error), fix };
  }
}

const skipped = (check: string, detail: string): Finding => ({ check, status: "skipped", detail });

async function tryModel(
  model: string,
  device: DoctorSettings["device"],
  { models: backends }: Registry,
): Promise<{ name: string; type: string; hardware: string }> {
  const messages = [{ role: "user", content: "Hello" }] as const;
  const opened = await openModel(
    z.object(modelSettings).parse({ model, device, maxTokens: 64 }),
    messages,
    1,
    { backends },
  );
  try {
    await at(opened.sessions, 0).complete({
      messages,
      maxTokens: 1,
      temperature: 0,
      seed: 0,
      signal: new AbortController().signal,
    });
    return { name: opened.info.name, type: opened.device.type, hardware: opened.device.name };
  } finally {
    await opened.close();
  }
}

async function tryController(ros: RosSettings): Promise<string> {
  const arm = await RosArm.connect(ros);
  const problem = await arm.readiness().finally(() => arm.close());
  if (problem !== undefined) throw new Error(problem);
  return `${ros.action} is ready, at ${(arm.state.speedScaling * 100).toFixed(0)}% speed`;
}

async function tryGripper(settings: NonNullable<Robot["gripper"]>): Promise<string> {
  const gripper = await (await import("../../robot/grippers/robotiq.ts")).Robotiq.open(settings);
  const problem = gripper.problem();
  await gripper.close();
  if (problem !== undefined) throw new Error(problem);
  return `a gripper answers on ${settings.port}`;
}

async function* examineRobot(name: string): AsyncGenerator<Finding> {
  let robot: Robot | undefined;
  yield examine("robot file", "correct the file, or write one with `soda calibrate`", () => {
    const workcell = readMazeWorkcell(name);
    robot = workcell.robot;
    if (isUntaught(workcell, BUILT_IN_DRIVERS)) throw new Error("its table has not been taught");
    return `${robot.name}: every cell of its ${workcell.table.rows}x${workcell.table.cols} table can be worked`;
  });
  const { ros, gripper } = robot ?? {};
  const noArm = "no real arm is in use; pass --robot";
  const loaded = !ros
    ? skipped("ROS", noArm)
    : await examine("ROS", "follow the first section of docs/real-arm.md", () => {
        loadRclnodejs();
        return `rclnodejs loads on ${process.env.ROS_DISTRO}`;
      });
  yield loaded;
  yield ros && loaded.status === "ok"
    ? examine("controller", "start UR's driver, then External Control on the pendant", () =>
        tryController(ros),
      )
    : skipped("controller", ros ? "it needs ROS" : noArm);
  yield gripper
    ? examine(
        "serial port",
        "check gripper.port, the cable and the 24 V supply, and that you are in the dialout group",
        () => tryGripper(gripper),
      )
    : skipped("serial port", "the gripper is simulated");
}

/** Tries each part of a set-up for real. It sends no goal and no gripper command. */
export async function* doctor(
  settings: DoctorSettings,
  registry: Registry,
): AsyncGenerator<Finding> {
  const { model, device, mqtt } = settings;
  yield examine(
    "model",
    "give --model a whole .gguf file with a chat template",
    async () => `${(await tryModel(model, "cpu", registry)).name} loads and answers`,
  );
  const gpuAdvice =
    "install the GPU's driver, and CUDA or the Vulkan loader; `npx node-llama-cpp inspect gpu` shows what is found";
  let onCpu = false;
  const gpu = await examine("GPU", gpuAdvice, async () => {
    const { type, hardware } = await tryModel(SAMPLE_MODEL, device, registry);
    onCpu = type === "cpu";
    return `${type}: ${hardware}`;
  });
  yield onCpu
    ? { ...skipped("GPU", "none is in use, so models run on the CPU"), fix: gpuAdvice }
    : gpu;
  for (const probe of [...registry.tasks.values()].flatMap(({ probes = [] }) => probes))
    yield examine(probe.check, probe.fix, () => probe.probe(settings));
  yield* examineRobot(settings.robot);
  yield mqtt === undefined
    ? skipped("broker", "none is in use; pass --mqtt")
    : examine(
        "broker",
        "check the URL, --mqtt-ca, SODA_MQTT_USERNAME and SODA_MQTT_PASSWORD",
        async () => {
          const { MqttLink } = await import("../../io/mqtt/link.ts");
          await (await MqttLink.open(mqtt, settings)).close();
          return `${withoutSecrets(mqtt)} accepts a connection`;
        },
      );
}
