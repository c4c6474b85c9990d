import {
  type ChatHistoryItem,
  DraftSequenceTokenPredictor,
  InputLookupTokenPredictor,
  JinjaTemplateChatWrapper,
  LlamaChatSession,
  type LlamaContext,
  LlamaText,
  type TokenPredictor,
} from "node-llama-cpp";
import type { Message } from "../../core/contracts.ts";
import { at } from "../../core/errors.ts";
import { contextsSide, type Loaded } from "./contexts.ts";
import { type Ask, askingLane, type Side } from "./side.ts";
import type { ContextTuning } from "./tunings.ts";

function historyItem({ role, content }: Message): ChatHistoryItem {
  return role === "assistant"
    ? { type: "model", response: [content] }
    : { type: role, text: content };
}

function predictorOf(
  { lookup, drafted }: ContextTuning,
  draftContext: LlamaContext | undefined,
): TokenPredictor | undefined {
  if (drafted && draftContext)
    return new DraftSequenceTokenPredictor(draftContext.getSequence(), { maxTokens: drafted });
  if (!lookup) return undefined;
  return new InputLookupTokenPredictor({
    patternLength: { min: 2 },
    predictionLength: { max: lookup },
  });
}

/** The session is kept, so that its cache is reused. */
function sessionOn(context: LlamaContext, tokenPredictor: TokenPredictor | undefined): Ask {
  const template = context.model.fileInfo.metadata.tokenizer.chat_template ?? "";
  const session = new LlamaChatSession({
    contextSequence: context.getSequence(tokenPredictor && { tokenPredictor }),
    chatWrapper: new JinjaTemplateChatWrapper({ template }),
  });
  return async ({ prompt }, maxTokens) => {
    session.setChatHistory(prompt.slice(0, -1).map(historyItem));
    const { response, stopReason } = await session.promptWithMeta(
      at(prompt, prompt.length - 1).content,
      { maxTokens, temperature: 0, repeatPenalty: false },
    );
    const parts = response.map((part) => {
      if (typeof part === "string") return part;
      return part.type === "segment" && part.raw ? LlamaText.fromJSON(part.raw).toString() : "";
    });
    return { text: parts.join(""), isCut: stopReason === "maxTokens" };
  };
}

/** node-llama-cpp as its manual shows it, with a session on each sequence. */
export const chatSessionSide = (
  loaded: Loaded,
  tuning: ContextTuning,
  signal: AbortSignal,
): Promise<Side> =>
  contextsSide(loaded, tuning, (context, draftContext) =>
    Array.from({ length: context.totalSequences }, () =>
      askingLane(sessionOn(context, predictorOf(tuning, draftContext)), signal),
    ),
  );
