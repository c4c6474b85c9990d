import { createHash } from "node:crypto";
import { createReadStream, existsSync, readdirSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { type GgufFileInfo, GgufInsights, type Llama, readGgufFileInfo } from "node-llama-cpp";
import { inputErrorAt, messageOf } from "../../core/errors.ts";
import type { ModelInfo } from "../../core/model.ts";
import { packagePath } from "../../io/package.ts";
import { type DownloadOptions, fetchModel } from "./download.ts";
import { type ModelFile, refuseOtherVocabulary } from "./draft/pairing.ts";

export function bundledNames(): string[] {
  const files = readdirSync(packagePath("models")).filter((file) => file.endsWith(".gguf"));
  return files.map((file) => basename(file, ".gguf"));
}

/** `model` is a bundled name, a path or an `hf:` URI. */
export async function locateModel(model: string, options: DownloadOptions = {}): Promise<string> {
  if (model.startsWith("hf:")) return fetchModel(model, options);
  if (bundledNames().includes(model)) return join(packagePath("models"), `${model}.gguf`);
  if (!existsSync(model)) {
    const advice = `give a .gguf file, an hf: URI, a server's URL or a bundled model (${bundledNames().join(", ")})`;
    throw inputErrorAt({ file: model }, `no such model file; ${advice}`);
  }
  if (!statSync(model).isFile()) throw inputErrorAt({ file: model }, "is not a .gguf file");
  return model;
}

function truncated(file: string, where: string): Error {
  return inputErrorAt(
    { file },
    `truncated: it ends at byte ${statSync(file).size}, ${where}; fetch it again`,
  );
}

/** Refuses a file that llama.cpp would fail on with a less helpful message. */
export async function inspectGguf(file: string): Promise<GgufFileInfo> {
  const { size } = statSync(file);

  const magic = (await buffer(createReadStream(file, { end: 3 }))).toString("latin1");
  if (!"GGUF".startsWith(magic)) {
    throw inputErrorAt({ file }, 'not a GGUF model: its first bytes are not "GGUF"');
  }
  if (size < 24) throw truncated(file, "inside the header");
  const info = await readGgufFileInfo(file, { sourceType: "filesystem", logWarnings: false }).catch(
    (error: unknown) => {
      throw inputErrorAt({ file }, `truncated or damaged header: ${messageOf(error)}`);
    },
  );
  if ((info.infoEndOffset ?? 0) > size) throw truncated(file, "inside the header");
  return info;
}

export interface ModelFiles {
  readonly model: ModelFile;
  readonly draft?: ModelFile;
}

export interface ModelNames extends DownloadOptions {
  /** A bundled name, a path or an `hf:` URI. */
  readonly model: string;
  readonly draftModel?: string | undefined;
}

export async function findModels(names: ModelNames): Promise<ModelFiles> {
  const find = async (name: string): Promise<ModelFile> => {
    const file = await locateModel(name, names);
    return { file, gguf: await inspectGguf(file) };
  };
  const model = await find(names.model);
  if (names.draftModel === undefined) return { model };
  const draft = await find(names.draftModel);
  refuseOtherVocabulary(model, draft);
  return { model, draft };
}

/** Only llama.cpp knows how many bytes each type of tensor takes. */
export async function refuseCutWeights(
  { file, gguf: info }: ModelFile,
  llama: Llama,
): Promise<void> {
  const first = info.tensorInfo?.[0];
  if (!first || info.splicedParts > 1) return; // llama.cpp checks each part of a split model
  const end = Number(first.fileOffset) + (await GgufInsights.from(info, llama)).modelSize;
  if (end > statSync(file).size) throw truncated(file, `but its weights run to byte ${end}`);
}

export function parameterCount({ fullTensorInfo = [] }: GgufFileInfo): number {
  const sizes = fullTensorInfo.map(({ dimensions }) =>
    dimensions.reduce<number>((product, length) => product * Number(length), 1),
  );
  return sizes.reduce((sum, size) => sum + size, 0);
}

async function sha256Of(file: string): Promise<string> {
  const hash = createHash("sha256");
  await pipeline(createReadStream(file), hash);
  return hash.digest("hex");
}

async function fingerprintOf({ file }: ModelFile): Promise<{ name: string; sha256: string }> {
  return { name: basename(file, ".gguf"), sha256: await sha256Of(file) };
}

/** What a run records of its model files. */
export async function identify({ model, draft }: ModelFiles): Promise<ModelInfo> {
  const { soda = {} } = model.gguf.metadata as { soda?: Record<string, string> };
  return {
    ...(await fingerprintOf(model)),
    parameters: parameterCount(model.gguf),
    contextSize: null,
    trainedFor: soda,
    ...(draft && { draftModel: await fingerprintOf(draft) }),
  };
}
