import { resolveModelFile } from "node-llama-cpp";
import { inputErrorAt, messageOf } from "../../core/errors.ts";
import { cachePath } from "../../io/cache.ts";

export interface DownloadOptions {
  readonly modelCache?: string | undefined;
  readonly signal?: AbortSignal | undefined;
  readonly onDownload?: ((doneBytes: number, totalBytes: number) => void) | undefined;
}

function defaultCache(): string {
  return process.env.SODA_MODEL_CACHE || cachePath("models");
}

/** The cached file for an `hf:` URI. Only a file that is not there yet touches the network. */
export async function fetchModel(
  uri: string,
  { modelCache, signal, onDownload }: DownloadOptions,
): Promise<string> {
  try {
    return await resolveModelFile(uri, {
      directory: modelCache ?? defaultCache(),
      cli: false,
      onProgress: ({ downloadedSize, totalSize }) => onDownload?.(downloadedSize, totalSize),
      ...(signal && { signal }),
    });
  } catch (error) {
    signal?.throwIfAborted();
    const forms = "hf:USER/REPO:QUANT or hf:USER/REPO/FILE.gguf";
    throw inputErrorAt(
      { file: uri },
      `cannot be fetched: ${messageOf(error).split("\n")[0]}; expected ${forms}, and HF_TOKEN for a gated one`,
    );
  }
}
