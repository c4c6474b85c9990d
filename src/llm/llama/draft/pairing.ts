import type { GgufFileInfo } from "node-llama-cpp";
import { inputErrorAt } from "../../../core/errors.ts";

export interface ModelFile {
  readonly file: string;
  readonly gguf: GgufFileInfo;
}

/** Models of one family pad their vocabularies to different lengths. llama.cpp allows as much. */
const MAX_PADDING = 128;

const tokensOf = ({ metadata }: GgufFileInfo): readonly string[] =>
  metadata.tokenizer?.ggml?.tokens ?? [];

export const sharedVocabulary = (one: GgufFileInfo, other: GgufFileInfo): number =>
  Math.min(tokensOf(one).length, tokensOf(other).length);

/** A draft is passed on as token numbers, so they must mean the same to both models. */
export function refuseOtherVocabulary(model: ModelFile, draft: ModelFile): void {
  const [own, its] = [tokensOf(model.gguf), tokensOf(draft.gguf)];
  const id = own.findIndex((text, i) => i < its.length && text !== its[i]);
  const difference =
    Math.abs(own.length - its.length) > MAX_PADDING
      ? `it has ${its.length} tokens, and that has ${own.length}`
      : id >= 0 && `token ${id} is ${JSON.stringify(its[id])}, not ${JSON.stringify(own[id])}`;
  if (difference)
    throw inputErrorAt(
      { file: "--draft-model" },
      `${draft.file} has another vocabulary than ${model.file}: ${difference}; use a smaller model of the same family`,
    );
}
