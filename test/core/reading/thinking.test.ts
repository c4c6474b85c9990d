import { describe, expect, it } from "vitest";
import { reasoningOf } from "../../../src/core/reading/prefill.ts";
import {
  speechOf,
  THINKING_FORMATS,
  thinkingFormatOf,
  withoutMarkers,
  withoutThinking,
} from "../../../src/core/reading/thinking.ts";

describe.each(THINKING_FORMATS)("$family: $open", ({ open, close, toAnswer, answerAlone }) => {
  const said = (reply) => withoutThinking(reply).trim();

  it("hides the thinking, whether or not the template opened it", () => {
    expect(said(`${open}Act: left${close}${toAnswer}Act: right`)).toBe("Act: right");
    expect(said(`Act: left${close}${toAnswer}Act: right`)).toBe("Act: right");
    expect(said(`${answerAlone}Act: right`)).toBe("Act: right");
  });

  it("says nothing while it thinks, and is closed for the constrained guard", () => {
    const reply = `${open}Act: left`;
    expect(said(reply)).toBe("");
    expect(speechOf(reply).unclosed.open).toBe(open);
    expect(said(`${reasoningOf(reply)} right`)).toBe("Act: right");
  });

  it("gives its words without the markers", () => {
    const words = withoutMarkers(`${open}left${close}${toAnswer}right`);
    expect(words.split(/\s+/)).toEqual(["left", "right"]);
  });
});

it.each([
  ["[THINK]a</think>b[/THINK]c", "c"],
  ["<think>a[THINK]b</think>c", "c"],
  ["<THINK>a</thinking>c", "c"],
  ["<think>a</think>b</think>c", "c"],
  ["<think>a</think>b<think>a</think>c", "c"],
  ["c<reasoning>a</reasoning>\n", "c"],
  ["<think>a</think><response>c</response>", "c"],
  ["c<|end|>", "c"],
  ["analysisWe need a.assistantfinalc", "c"],
  ["<|channel|>analysis<|message|>a<|end|>", ""],
  ["<|channel|>commentary<|message|>a<|end|><|start|>assistant<|channel|>final<|message|>c", "c"],
  ["<|channel|>final <|constrain|>json<|message|>c<|return|>", "c"],
  ["a<|close|>think<|sep|><|open|>response<|sep|>c<|close|>response<|sep|>", "c"],
  ["a[BEGIN FINAL RESPONSE]c[END FINAL RESPONSE]<|end|>", "c"],
])("%j says %j", (reply, said) => expect(withoutThinking(reply)).toBe(said));

it.each([
  ["{{ '<|turn>system <|think|>' }}{{ '<|channel>thought\\n<channel|>' }}", "<|channel>thought"],
  ["{% set end = '</seed:think>' %}", "<seed:think>"],
  ["{{ content.split('</think>')[-1] }}", "<think>"],
  ["{{ '<|im_start|>assistant' }}", undefined],
])("knows the format of the template %j", (template, open) =>
  expect(thinkingFormatOf(template)?.open).toBe(open),
);
