import { z } from "zod";
import { at } from "../../core/errors.ts";
import { withoutSecrets } from "../../io/mqtt/settings.ts";
import { openModel } from "../../llm/open.ts";
import { modelSettings } from "../../llm/settings.ts";
import { Registry } from "../../runs/plugins/registry.ts";
import { SAMPLE_MODEL } from "../../tasks/index.ts";
import { examineRobot } from "./doctor-robot.ts";
import { examine, type Finding, skipped } from "./finding.ts";
import type { DoctorSettings } from "./settings.ts";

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

/** Tries each part of a set-up for real. Nothing moves, unless it is told to reset the gripper. */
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
    // Left to itself, so small a model would keep to the CPU.
    const { hasGpu, startLlama } = await import("../../llm/llama/device.ts");
    const tried = device === "auto" && (await hasGpu(await startLlama(device))) ? "gpu" : device;
    const { type, hardware } = await tryModel(SAMPLE_MODEL, tried, registry);
    onCpu = type === "cpu";
    return `${type}: ${hardware}`;
  });
  yield onCpu
    ? { ...skipped("GPU", "none is in use, so models run on the CPU"), fix: gpuAdvice }
    : gpu;
  for (const probe of [...registry.tasks.values()].flatMap(({ probes = [] }) => probes))
    yield examine(probe.check, probe.fix, () => probe.probe(settings));
  yield* examineRobot(settings, registry);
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
