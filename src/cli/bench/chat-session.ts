import { type ChatHistoryItem, JinjaTemplateChatWrapper, LlamaChatSession } from "node-llama-cpp";
import type { Message } from "../../core/contracts.ts";
import { at } from "../../core/errors.ts";
import { startLlama } from "../../llm/llama/device.ts";
import type { BenchSettings } from "./settings.ts";
import { type Ask, plainLoop, type Side } from "./side.ts";

function historyItem({ role, content }: Message): ChatHistoryItem {
  return role === "assistant"
    ? { type: "model", response: [content] }
    : { type: role, text: content };
}

/** node-llama-cpp as its manual shows it, with one session kept, so that its cache is reused. */
export async function chatSessionSide(
  modelPath: string,
  { device, maxTokens }: BenchSettings,
  context: { contextSize: number; threads: number; flashAttention: boolean },
): Promise<Side> {
  const model = await (await startLlama(device)).loadModel({ modelPath });
  const template = model.fileInfo.metadata.tokenizer.chat_template ?? "";
  const session = new LlamaChatSession({
    contextSequence: (await model.createContext(context)).getSequence(),
    chatWrapper: new JinjaTemplateChatWrapper({ template }),
  });
  const ask: Ask = async (messages) => {
    session.setChatHistory(messages.slice(0, -1).map(historyItem));
    const { responseText, stopReason } = await session.promptWithMeta(
      at(messages, messages.length - 1).content,
      { maxTokens, temperature: 0, repeatPenalty: false },
    );
    return stopReason === "maxTokens" ? undefined : responseText;
  };
  return { play: (task) => plainLoop(task, [ask]), close: () => model.dispose() };
}
