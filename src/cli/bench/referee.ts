/** A context that belongs to no side. It counts tokens, and weighs one reply against another. */
import type { LlamaContextSequence, Token } from "node-llama-cpp";
import type { Message } from "../../core/contracts.ts";
import { at } from "../../core/errors.ts";
import { ChatTemplate } from "../../llm/llama/chat-template.ts";
import { commonLength } from "../../llm/llama/sequence.ts";
import { type Loaded, load } from "./contexts.ts";
import type { Reply, Stage } from "./side.ts";

/** The first place at which two replies differ. */
export interface Parting {
  /** The end of what both had written. */
  readonly after: string;
  /** What each went on with. An empty text is the end of the reply. */
  readonly tokens: readonly string[];
  /** The model's probability of each, as a share of that of its likeliest token there. */
  readonly odds: readonly number[];
}

export interface Referee {
  readonly loaded: Loaded;
  promptTokens(prompt: readonly Message[]): Token[];
  replyTokens(reply: Reply): Token[];
  /** Undefined where the replies are the same, as far as both were allowed to go. */
  partingOf(prompt: readonly Message[], a: Reply, b: Reply): Promise<Parting | undefined>;
  close(): Promise<void>;
}

const QUOTED_TOKENS = 12;

/** Likeliest first. */
async function probabilitiesAfter(
  sequence: LlamaContextSequence,
  tokens: Token[],
): Promise<Map<Token, number>> {
  await sequence.adaptStateToTokens(tokens.slice(0, -1), false);
  const outputs = await sequence.controlledEvaluate([
    ...tokens.slice(sequence.nextTokenIndex, -1),
    [at(tokens, tokens.length - 1), { generateNext: { probabilities: true } }],
  ]);
  return outputs.at(-1)?.next.probabilities ?? new Map<Token, number>();
}

export async function openReferee(stage: Omit<Stage, "run">, threads: number): Promise<Referee> {
  const loaded = await load(stage);
  const { model, contextSize } = loaded;
  const template = new ChatTemplate(model, stage.file, false);
  const options = { contextSize, threads, flashAttention: false, swaFullCache: true };
  const sequence = (await model.createContext(options)).getSequence();
  const promptTokens = (prompt: readonly Message[]): Token[] => template.render(prompt).tokens;
  const tokenize = (text: string): Token[] => model.tokenize(text, true, "trimLeadingSpace");
  return {
    loaded,
    promptTokens,
    replyTokens: ({ text }) => tokenize(text),
    async partingOf(prompt, a, b) {
      const { tokens: asked, opening } = template.render(prompt);
      // Only some sides repeat the thinking that a template opened, or keep spaces at the ends.
      const texts = [a, b].map(({ text }) => text.replace(opening, ""));
      const [ours, theirs] = texts.map((text) => text.trim());
      const isShortOf = (reply: Reply, text = "", other = ""): boolean =>
        reply.isCut && other.startsWith(text);
      if (ours === theirs || isShortOf(a, ours, theirs) || isShortOf(b, theirs, ours)) return;

      const replies = texts.map(tokenize);
      const common = at(replies, 0).slice(0, commonLength(at(replies, 0), at(replies, 1)));
      const chances = [...(await probabilitiesAfter(sequence, [...asked, ...common]))];
      const next = replies.map((tokens) => tokens[common.length]);
      const chanceOf = (token: Token | undefined): number =>
        chances.find(([it]) => (token === undefined ? model.isEogToken(it) : it === token))?.[1] ??
        0;
      return {
        after: model.detokenize(common.slice(-QUOTED_TOKENS), true),
        tokens: next.map((token) => (token === undefined ? "" : template.pieceOf(token))),
        odds: next.map((token) => chanceOf(token) / at(chances, 0)[1]),
      };
    },
    async close() {
      await model.dispose();
      await loaded.drafter?.dispose();
    },
  };
}
