/**
 * Tells a model's thinking from what it says. The formats are those of llama.cpp's
 * `common/chat.cpp` and `models/templates`, and a few more that models are trained or asked to use.
 */
import { literal } from "../patterns.ts";

export interface ThinkingFormat {
  readonly family: string;
  /** Text that only this family's chat templates hold. */
  readonly sign: string;
  /** Starts the thinking. A template may write it, so that the reply begins inside the thinking. */
  readonly open: string;
  /** Ends the thinking. */
  readonly close: string;
  /** What follows `close` up to the first word of the answer. */
  readonly toAnswer: string;
  /** What precedes the first word of an answer that no thinking comes before. */
  readonly answerAlone: string;
  /** Finds `open` and `close` as models really write them. */
  readonly opens: RegExp;
  readonly closes: RegExp;
}

function format(
  family: string,
  open: string,
  close: string,
  rest: Partial<ThinkingFormat> = {},
): ThinkingFormat {
  const [opens, closes] = [new RegExp(literal(open)), new RegExp(literal(close))];
  return {
    family,
    sign: close,
    open,
    close,
    toAnswer: "",
    answerAlone: "",
    opens,
    closes,
    ...rest,
  };
}

/** Models that are only asked for such tags close one with another. */
const tagged = (family: string, tag: string, sign = `</${tag}>`): ThinkingFormat =>
  format(family, `<${tag}>`, `</${tag}>`, {
    sign,
    toAnswer: "\n\n",
    closes: new RegExp(`</(?:${tag}|think|thinking|thought|reasoning)>`),
  });

/** A template belongs to the first format whose sign it holds. */
export const THINKING_FORMATS: readonly ThinkingFormat[] = [
  format("gpt-oss", "<|channel|>analysis<|message|>", "<|end|>", {
    sign: "<|channel|>",
    toAnswer: "<|start|>assistant<|channel|>final<|message|>",
    answerAlone: "<|channel|>final<|message|>",
    opens: /<\|channel\|>(?:analysis|commentary)/,
    // The second is what is left when a server drops the special tokens.
    closes: /<\|channel\|>final(?:.{0,40}?<\|message\|>)?|assistantfinal/,
  }),
  format("Muse", " to=self<|message|>", "<|eom|>", {
    sign: "to=self",
    toAnswer: "<|start|>assistant to=user<|message|>",
    answerAlone: " to=user<|message|>",
    opens: /to=self<\|message\|>/,
    closes: /to=user<\|message\|>|<\|eom\|><\|start\|>assistant<\|message\|>/,
  }),
  format("Solar Open", "<|think|>", "<|end|>", {
    sign: "<|begin|>assistant",
    toAnswer: "<|begin|>assistant<|content|>",
    answerAlone: "<|content|>",
    closes: /<\|content\|>/,
  }),
  format("Kimi K3", "<|open|>think<|sep|>", "<|close|>think<|sep|>", {
    sign: "<|end_of_msg|>",
    toAnswer: "<|open|>response<|sep|>",
    closes: /<\|close\|>think<\|sep\|>|<\|open\|>response<\|sep\|>/,
  }),
  format("Cohere 2 MoE", "<|START_THINKING|>", "<|END_THINKING|>", {
    sign: "<|START_TEXT|>",
    toAnswer: "<|START_TEXT|>",
  }),
  format("Command R7B", "<|START_THINKING|>", "<|END_THINKING|>", {
    toAnswer: "<|START_RESPONSE|>",
  }),
  format("Apriel", "Here are my reasoning steps:", "[BEGIN FINAL RESPONSE]", {
    toAnswer: "\n",
    opens: /^Here are my reasoning steps:/,
  }),
  format("Gemma 4", "<|channel>thought", "<channel|>"),
  format("Ministral, Magistral", "[THINK]", "[/THINK]"),
  format("Apertus", "<|inner_prefix|>", "<|inner_suffix|>"),
  format("Kimi-VL", "◁think▷", "◁/think▷"),
  format("OpenThinker", "<|begin_of_thought|>", "<|end_of_thought|>", { toAnswer: "\n\n" }),
  tagged("Seed-OSS", "seed:think"),
  tagged("MiniMax M3", "mm:think"),
  tagged("Hunyuan 3", "think:opensource", "</think{}>"),
  tagged("Qwen, DeepSeek, GLM and most others", "think", "think>"),
  tagged("EXAONE Deep", "thought"),
  tagged("any model, when asked", "thinking"),
  tagged("any model, when asked", "reasoning"),
];

/** The format that a chat template's source knows, if any. */
export function thinkingFormatOf(template: string): ThinkingFormat | undefined {
  return THINKING_FORMATS.find(({ sign }) => template.includes(sign));
}

const anyOf = (part: "opens" | "closes"): string =>
  THINKING_FORMATS.map((one) => `(${one[part].source})`).join("|");
/** Its groups are each format's opening in turn, and then each one's closing. */
const MARKER = new RegExp(`${anyOf("opens")}|${anyOf("closes")}`, "gi");

/** Special tokens and tags that wrap an answer, and are no part of it. */
const WRAPPER =
  /<\|(?:open|close)\|>\w{1,20}<\|sep\|>|<\|(?:start|begin)\|>assistant|<[|｜][\w▁]{1,40}[|｜]>|<\/?response>|\[END FINAL RESPONSE\]|<(?:end_of_turn|turn\||\/s)>/g;

export interface Speech {
  /** Where the last thing said outside the thinking starts and ends. */
  readonly start: number;
  readonly end: number;
  /** The format of thinking that the reply has left open. */
  readonly unclosed: ThinkingFormat | undefined;
}

/**
 * Thinking ends only at its own format's closing, or else with the reply. A closing with no opening
 * ends thinking that the template opened.
 */
export function speechOf(reply: string): Speech {
  let spoken = { start: 0, end: 0 };
  let start = 0;
  const speakUntil = (end: number): void => {
    if (reply.slice(start, end).replace(WRAPPER, "").trim() || spoken.start === spoken.end)
      spoken = { start, end };
  };
  MARKER.lastIndex = 0;
  for (let marker; (marker = MARKER.exec(reply)); start = MARKER.lastIndex) {
    const opened = THINKING_FORMATS[marker.indexOf(marker[0], 1) - 1];
    if (!opened) {
      spoken = { start: 0, end: 0 };
      continue;
    }
    speakUntil(marker.index);
    const closing = new RegExp(opened.closes, "gi");
    closing.lastIndex = MARKER.lastIndex;
    if (!closing.test(reply)) return { ...spoken, unclosed: opened };
    MARKER.lastIndex = closing.lastIndex;
  }
  speakUntil(reply.length);
  return { ...spoken, unclosed: undefined };
}

export function withoutThinking(reply: string): string {
  const { start, end } = speechOf(reply);
  return reply.slice(start, end).replace(WRAPPER, "");
}

/** The reply's words, thinking included, with no marker: a turn that any template can carry. */
export function withoutMarkers(reply: string): string {
  return reply.replace(MARKER, "\n").replace(WRAPPER, "").trim();
}

/** What a reply that is still thinking needs, so that its next word starts the answer. */
export function closingOf({ close, toAnswer }: ThinkingFormat): string {
  return `\n${close}${toAnswer}`;
}
