/**
 * Some servers, such as Ollama, drop whole turns or tokens that do not fit, and say nothing. Their
 * own token counts give that away. Others only estimate their counts, so no count is taken at its
 * word: a server is refused only where more text stops adding any tokens at all.
 */
import type { Message } from "../../core/contracts.ts";

/** A token, for nearly every tokenizer. */
const FILLER = " a";
const FEW = 64;
const MANY = 4096;
const MAX_PADDING_TOKENS = 32_768;

export interface ContextNeed {
  readonly longestPrompt: readonly Message[];
  /** Room wanted after that prompt, for replies and retries. */
  readonly spareTokens: number;
}

/** A prompt's tokens by the server's count. `too long` is its refusal; `unknown`, any other failure. */
export type Count = (messages: readonly Message[]) => Promise<number | "too long" | "unknown">;

export type ContextFinding =
  | { readonly kind: "fits" | "uncounted" }
  /** `short`: it refuses that many tokens. `cuts`: it takes them, and reads fewer. */
  | { readonly kind: "short" | "cuts" | "unsure"; readonly tokens: number };

export async function probeContext(
  count: Count,
  { longestPrompt, spareTokens }: ContextNeed,
): Promise<ContextFinding> {
  // The padding goes into the turn that a server drops first.
  const turn = longestPrompt.findIndex(({ role }) => role !== "system");
  const padded = (fillers: number): ReturnType<Count> =>
    count(
      longestPrompt.map((message, i) =>
        i === turn ? { ...message, content: message.content + FILLER.repeat(fillers) } : message,
      ),
    );
  const plain = await padded(0);
  if (typeof plain !== "number" || plain === 0) return { kind: "uncounted" };
  const padding = Math.min(spareTokens, MAX_PADDING_TOKENS);
  const tokens = plain + padding;
  const failed = (why: string): ContextFinding => ({
    kind: why === "too long" ? "short" : "unsure",
    tokens,
  });

  const few = await padded(FEW);
  if (typeof few !== "number") return failed(few);
  const perFiller = (few - plain) / FEW;
  const fillers = Math.max(FEW + 1, Math.floor(padding / Math.max(1, perFiller)));
  const full = await padded(fillers);
  if (typeof full !== "number") return failed(full);
  const rounding = 2 + fillers / FEW;
  if (few > plain && full > few && full >= plain + fillers * perFiller - rounding)
    return { kind: "fits" };

  const beyond = await padded(fillers + MANY);
  if (typeof beyond !== "number" || beyond > full) return { kind: "unsure", tokens };
  const least = await count([{ role: "user", content: "a" }]);
  return least === full ? { kind: "uncounted" } : { kind: "cuts", tokens };
}
