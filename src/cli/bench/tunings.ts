/** Each side's settings, as a result stores them and `--tuning` reads them back. */
import { z } from "zod";
import { inputErrorAt } from "../../core/errors.ts";
import { readDocument } from "../../io/document.ts";
import { knownKeys, oneOf, parseFields, toggle, whole } from "../../io/fields.ts";

const count = whole(1, 1024);
const layout = { parallel: count, processes: count };

const sodaTuning = z.strictObject({
  ...layout,
  threads: count.optional(),
  draft: toggle().optional(),
});

const contextTuning = z.strictObject({
  ...layout,
  threads: count,
  /** In each process. */
  contexts: count.optional(),
  flashAttention: toggle(),
  /** The longest guess of node-llama-cpp's `InputLookupTokenPredictor`. */
  lookup: count.optional(),
  /** The longest guess of a draft model. */
  drafted: count.optional(),
});

/** All but the layout and the endpoint are llama-server's flags. */
const serverTuning = z.strictObject({
  ...layout,
  endpoint: oneOf(["completion", "chat"]),
  threads: count,
  "flash-attn": oneOf(["off", "on"]),
  "cache-ram": whole(0, 1_000_000),
  "backend-sampling": z.literal(true).optional(),
  "kv-unified": z.literal(true).optional(),
  "spec-type": oneOf(["none", "ngram-simple", "ngram-mod", "draft-simple"]),
  "spec-draft-n-max": count.optional(),
  "spec-ngram-simple-size-n": count.optional(),
  "spec-ngram-simple-size-m": count.optional(),
  "spec-ngram-mod-n-match": count.optional(),
  "spec-ngram-mod-n-min": count.optional(),
  "spec-ngram-mod-n-max": count.optional(),
});

export type SodaTuning = z.output<typeof sodaTuning>;
export type ContextTuning = z.output<typeof contextTuning>;
export type ServerTuning = z.output<typeof serverTuning>;

const stored = <Tuning extends z.ZodType>(tuning: Tuning): z.ZodObject<{ tuning: Tuning }> =>
  z.object({ tuning });

const storedSides = z.object({
  soda: stored(sodaTuning),
  sodaNoDrafts: stored(sodaTuning),
  llamaServer: stored(serverTuning),
  chatSession: stored(contextTuning),
  limit: stored(contextTuning),
  sodaBatch: stored(sodaTuning),
  llamaServerSlots: stored(serverTuning),
  chatSessions: stored(contextTuning),
  limitBatch: stored(contextTuning),
});

export type StoredSides = z.output<typeof storedSides>;
export type SideName = keyof StoredSides;

const storedResult = z.object({ sides: storedSides });

export function readTunings(file: string, hasDraftModel: boolean): StoredSides {
  const document = readDocument(file, (path) => knownKeys(storedResult, path));
  const { sides } = parseFields(storedResult, document.data, document);
  const needsOne = Object.values(sides).some(
    ({ tuning }) => "drafted" in tuning || "spec-draft-n-max" in tuning,
  );
  if (needsOne && !hasDraftModel) throw inputErrorAt({ file }, "its settings need --draft-model");
  return sides;
}
