/** Turns a row of training data into tokens, and says how much each counts in the loss. */

import { z } from "zod";
import { at, InputError } from "../../core/errors.ts";
import type { Tokens } from "./tokenizer.ts";

const [START, END] = ["<|im_start|>", "<|im_end|>"];

export interface Encoded {
  readonly ids: Int32Array;
  /** What is learned in each token's place: the token itself, unless the row says otherwise. */
  readonly targets: Int32Array;
  /** 0 for a token that is read but not learned. */
  readonly weights: Float32Array;
  /** The first token that may be learned. */
  readonly replyStart: number;
}

const place = z.int().min(0);
const textRow = z.object({ text: z.string() });
const chatRow = z.object({
  messages: z.array(z.object({ role: z.string(), content: z.string() })).min(1),
  accepted: z.array(place).optional(),
  given: z.array(z.tuple([place, place])).optional(),
  weights: z.array(z.tuple([place, place, z.number().min(0).max(1e6)])).optional(),
  instead: z.array(z.tuple([place, z.string().min(1)])).optional(),
});

type Span = readonly [start: number, end: number, weight: number];

interface Rendered {
  readonly text: string;
  /** Where they overlap, the later one holds. */
  readonly spans: readonly Span[];
  readonly instead: readonly (readonly [offset: number, text: string])[];
}

function checked<Row>(schema: z.ZodType<Row>, row: unknown): Row {
  const { data, error } = schema.safeParse(row);
  if (!error) return data;
  const { path, message } = at(error.issues, 0);
  throw new InputError(
    path.length > 0 && Object.hasOwn(Object(row), at(path, 0))
      ? `${path.join(".")}: ${message}`
      : "expected `text`, or `messages`, each with a role and content",
  );
}

/** Rows count characters as Python does, where an emoji is one. */
function unitsOf(content: string): (characters: number) => number {
  if (!/[\ud800-\udbff]/.test(content)) return (count) => Math.min(count, content.length);
  return (count) => Array.from(content).slice(0, count).join("").length;
}

/** The text is what the model's chat template gives, less the last newline. */
function renderChat(row: z.output<typeof chatRow>): Rendered {
  const { messages, accepted = [], given = [], weights = [], instead = [] } = row;
  const last = messages.length - 1;
  if (messages[last]?.role !== "assistant")
    throw new InputError("the last message must be the assistant's");
  const stray = accepted.find((index) => messages[index]?.role !== "assistant");
  if (stray !== undefined)
    throw new InputError(`accepted: message ${stray}, counted from 0, is not the assistant's`);

  const spans: Span[] = [];
  let [text, start] = ["", 0];
  for (const [index, { role, content }] of messages.entries()) {
    text += `${index > 0 ? "\n" : ""}${START}${role}\n`;
    start = text.length;
    text += content + END;
    if (index === last || accepted.includes(index)) spans.push([start, text.length, 1]);
  }
  const units = unitsOf(at(messages, last).content);
  for (const [from, to, weight = 0] of [...weights, ...given])
    spans.push([start + units(from), start + units(to), weight]);
  return { text, spans, instead: instead.map(([from, other]) => [start + units(from), other]) };
}

function render(row: unknown): Rendered {
  if (Object.hasOwn(Object(row), "messages")) return renderChat(checked(chatRow, row));
  const text = END + checked(textRow, row).text + END;
  return { text, spans: [[END.length, text.length, 1]], instead: [] };
}

function firstFrom(offsets: readonly number[], offset: number): number {
  let [low, high] = [0, offsets.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (at(offsets, middle) < offset) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** A token belongs to the span in which it begins. */
export function encode(row: unknown, tokenize: (text: string) => Tokens): Encoded {
  const { text, spans, instead } = render(row);
  const { ids: spelled, offsets } = tokenize(text);
  const ids = new Int32Array(spelled);
  const targets = instead.length > 0 ? ids.slice() : ids;
  const weights = new Float32Array(ids.length);
  for (const [start, end, weight] of spans)
    weights.fill(weight, firstFrom(offsets, start), firstFrom(offsets, end));
  for (const [offset, other] of instead) {
    const index = firstFrom(offsets, offset);
    if (offsets[index] !== offset)
      throw new InputError(`instead: no token begins where ${JSON.stringify(other)} is placed`);
    targets[index] = at(tokenize(other).ids, 0);
    weights[index] = 1;
  }
  return { ids, targets, weights, replyStart: firstFrom(offsets, at(spans, 0)[0]) };
}
