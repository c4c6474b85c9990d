/**
 * Some servers, such as Ollama, drop whole turns or tokens that do not fit, and say nothing. Their
 * own token counts give that away: added text then adds too few.
 */
import OpenAI from "openai";
import type { Message } from "../../core/contracts.ts";
import { InputError } from "../../core/errors.ts";
import type { ModelSession } from "../../core/model.ts";

const FILLER = " a";
const FEW = 8;
const MAX_PADDING_TOKENS = 32_768;
/** Filler may join with its neighbours. Any turn that is dropped takes more than this. */
const JOINED_TOKENS = 2;

export interface ContextNeed {
  readonly longestPrompt: readonly Message[];
  /** Room wanted after that prompt, for replies and retries. */
  readonly spareTokens: number;
}

/** Refuses a server that would cut the run's prompts. Gives notices where that cannot be told. */
export async function refuseSilentCuts(
  session: ModelSession,
  { longestPrompt, spareTokens }: ContextNeed,
  signal: AbortSignal,
): Promise<string[]> {
  const count = async (turn: number, fillers: number): Promise<number> => {
    const messages = longestPrompt.map((message, i) =>
      i === turn ? { ...message, content: message.content + FILLER.repeat(fillers) } : message,
    );
    const request = { messages, maxTokens: 1, temperature: 0, seed: 0, signal };
    return (await session.complete(request)).tokens.prompt;
  };
  const firstToGo = longestPrompt.findIndex(({ role }) => role !== "system");
  const plain = await count(firstToGo, 0);
  if (plain === 0)
    return [
      "the server counts no tokens, so they are recorded as 0 and a cut prompt cannot be seen",
    ];
  const tokensPerFiller = Math.round(((await count(firstToGo, FEW)) - plain) / FEW);
  if (tokensPerFiller < 1)
    throw new InputError(`the server cuts prompts to ${plain} tokens; give it a larger context`);

  const fillers = Math.floor(Math.min(spareTokens, MAX_PADDING_TOKENS) / tokensPerFiller);
  const needed = plain + fillers * tokensPerFiller;
  let counted: number;
  try {
    counted = await count(longestPrompt.length - 1, fillers);
  } catch (error) {
    signal.throwIfAborted();
    // A server that says no to a long prompt is safe: the run may never need that much.
    const cause = error instanceof Error && error.cause;
    if (cause instanceof OpenAI.APIError && cause.status !== undefined) return [];
    return [
      `the server did not answer a prompt of ${needed} tokens, so a cut at that length cannot be ruled out`,
    ];
  }
  if (counted >= needed - JOINED_TOKENS) return [];
  throw new InputError(
    `the server silently cuts a prompt of ${needed} tokens, which this run and its replies may reach; ` +
      "give it a larger context (in Ollama, OLLAMA_CONTEXT_LENGTH), or lower --max-tokens",
  );
}
