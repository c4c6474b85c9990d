import { cpus } from "node:os";
import { type GgufFileInfo, getLlama, type Llama, LlamaLogLevel } from "node-llama-cpp";
import { Fault, InputError, messageOf } from "../../core/errors.ts";
import type { Device } from "../../core/model.ts";
import { parameterCount } from "./gguf-file.ts";

export type DeviceChoice = "auto" | "gpu" | Exclude<Device["type"], "server">;

/** Below this, handing each token to other threads or to a GPU costs more than it saves. */
const TINY_PARAMETERS = 20e6;

export const isTiny = (gguf: GgufFileInfo): boolean => parameterCount(gguf) < TINY_PARAMETERS;

/** Settled from the file's header, so that a tiny model never waits for a GPU to start. */
export const deviceFor = (choice: DeviceChoice, gguf: GgufFileInfo): DeviceChoice =>
  choice === "auto" && isTiny(gguf) ? "cpu" : choice;

export const hasGpu = async (llama: Llama): Promise<boolean> =>
  llama.gpu !== false && (await llama.getGpuDeviceNames()).length > 0;

/** llama.cpp's log is one per process, so each back end is loaded once and kept. */
const backEnds = new Map<unknown, Promise<Llama>>();
export const recentErrors: string[] = [];

/**
 * node-llama-cpp tries its binary in a fork, which inherits Node's flags. Those that describe a
 * program given as text make any fork of a file fail.
 */
function dropInlineProgramFlags(): void {
  process.execArgv = process.execArgv.filter(
    (flag, i, flags) => !/^--(input-type|eval=)/.test(flag) && flags[i - 1] !== "--input-type",
  );
}

export async function startLlama(device: DeviceChoice): Promise<Llama> {
  dropInlineProgramFlags();
  const noGpu = (detail: string): Error =>
    new InputError(`device ${device} was asked for, but ${detail}; use --device cpu or auto`);
  const wantsGpu = device !== "auto" && device !== "cpu";
  const gpu = device === "cpu" ? false : device === "gpu" ? "auto" : device;
  const backEnd =
    backEnds.get(gpu) ??
    getLlama({
      gpu,
      build: "never",
      skipDownload: true,
      progressLogs: false,
      maxThreads: 0,
      logLevel: LlamaLogLevel.error,
      logger(_, message) {
        if (recentErrors.length < 10) recentErrors.push(message.trim());
      },
    });
  backEnds.set(gpu, backEnd);
  const llama = await backEnd.catch((error: unknown) => {
    if (wantsGpu) throw noGpu("this machine has no such GPU, or no driver for it");
    throw new Fault(`llama.cpp has no prebuilt binary that runs here: ${messageOf(error)}`);
  });
  if (wantsGpu && !(await hasGpu(llama))) throw noGpu("llama.cpp finds no such GPU");
  return llama;
}

export async function deviceOf(llama: Llama, gpuLayers: number, threads: number): Promise<Device> {
  const gpus = await llama.getGpuDeviceNames();
  return llama.gpu && gpuLayers > 0 && gpus.length > 0
    ? { type: llama.gpu, name: gpus.join(", "), threads }
    : { type: "cpu", name: cpus()[0]?.model.trim() ?? "unknown", threads };
}
