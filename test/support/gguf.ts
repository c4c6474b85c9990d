import { readFileSync } from "node:fs";
import { readGgufFileInfo } from "node-llama-cpp";
import { scratchFile } from "./files.ts";

/** A copy of a model with every weight set to zero. */
export async function zeroedCopy(model: string) {
  const { tensorInfo = [] } = await readGgufFileInfo(model);
  const firstWeight = Math.min(...tensorInfo.map(({ fileOffset }) => Number(fileOffset)));
  return scratchFile("zeroed.gguf", readFileSync(model).fill(0, firstWeight));
}
