/** Tiny GGUF files that llama.cpp really runs: byte tokens, a few words, and chosen or random weights. */
import { Random } from "../../src/core/random.ts";
import { scratchFile } from "../support/files.ts";

const u32 = (n: number) => Buffer.from(Uint32Array.of(n).buffer);
const u64 = (n: number) => Buffer.from(BigUint64Array.of(BigInt(n)).buffer);
const text = (s: string) => Buffer.concat([u64(Buffer.byteLength(s)), Buffer.from(s)]);
const padded = (bytes: Buffer) => Buffer.concat([bytes, Buffer.alloc(-bytes.length & 31)]);

/** GGUF's type number, and the bytes. Whole numbers are unsigned alone, and signed in a list. */
function encode(value: any): [number, Buffer] {
  if (typeof value === "string") return [8, text(value)];
  if (!Array.isArray(value))
    return Number.isInteger(value)
      ? [4, u32(value)]
      : [6, Buffer.from(Float32Array.of(value).buffer)];
  const items = value.map(encode);
  return [
    9,
    Buffer.concat([
      u32(items[0][0] === 4 ? 5 : items[0][0]),
      u64(items.length),
      ...items.map(([, bytes]) => bytes),
    ]),
  ];
}

type Weight = (column: number, row: number) => number;
type Tensors = Record<string, [shape: number[], weight: Weight]>;

function ggufFile(metadata: object, tensors: Tensors) {
  const head = [
    Buffer.from("GGUF"),
    u32(3),
    u64(Object.keys(tensors).length),
    u64(Object.keys(metadata).length),
  ];
  for (const [key, value] of Object.entries(metadata)) {
    const [type, bytes] = encode(value);
    head.push(text(key), u32(type), bytes);
  }
  let data = Buffer.alloc(0);
  for (const [name, [shape, weight]] of Object.entries(tensors)) {
    const [width, height = 1] = shape;
    head.push(text(name), u32(shape.length), ...shape.map(u64), u32(0), u64(data.length));
    const values = Float32Array.from({ length: width * height }, (_, i) =>
      weight(i % width, Math.floor(i / width)),
    );
    data = Buffer.concat([data, padded(Buffer.from(values.buffer))]);
  }
  return scratchFile("tiny.gguf", Buffer.concat([padded(Buffer.concat(head)), data]));
}

/** GPT-2's printable stand-in for each byte. */
let shifted = 256;
const BYTES = Array.from({ length: 256 }, (_, byte) =>
  String.fromCodePoint(/[!-~¡-¬®-ÿ]/.test(String.fromCodePoint(byte)) ? byte : shifted++),
);

export const END = "<|im_end|>";
export const CHATML =
  "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}<|im_start|>assistant\n";

interface Vocabulary {
  template?: string;
  control?: string[];
  words?: string[];
}

const WIDTH = 32;
const one = () => 1;

function tinyModel(
  arch: string,
  { template = CHATML, control = [], words = [] }: Vocabulary,
  settings: object,
  tensorsFor: (tokens: string[]) => Tensors,
) {
  const special = [END, "<|im_start|>", ...control];
  const tokens = [...BYTES, "ĀĀ", ...special, ...words];
  const all = {
    context_length: 16_384,
    embedding_length: WIDTH,
    "attention.layer_norm_rms_epsilon": 1e-5,
    ...settings,
  };
  return ggufFile(
    {
      "general.architecture": arch,
      ...Object.fromEntries(Object.entries(all).map(([key, value]) => [`${arch}.${key}`, value])),
      "tokenizer.ggml.model": "gpt2",
      "tokenizer.ggml.pre": "gpt-2",
      "tokenizer.ggml.tokens": tokens,
      "tokenizer.ggml.token_type": tokens.map((token, id) =>
        id <= 256 ? 1 : special.includes(token) ? 3 : 4,
      ),
      "tokenizer.ggml.merges": ["Ā Ā"],
      "tokenizer.ggml.bos_token_id": 257,
      "tokenizer.ggml.eos_token_id": 257,
      "tokenizer.chat_template": template,
    },
    tensorsFor(tokens),
  );
}

const layer = (index: number, tensors: Tensors): Tensors =>
  Object.fromEntries(
    Object.entries(tensors).map(([name, tensor]) => [`blk.${index}.${name}`, tensor]),
  );

const squares = (names: string, weight: Weight): Tensors =>
  Object.fromEntries(names.split(" ").map((name) => [`${name}.weight`, [[WIDTH, WIDTH], weight]]));
const norms = (names: string): Tensors =>
  Object.fromEntries(names.split(" ").map((name) => [`${name}.weight`, [[WIDTH], one]]));
const ATTENTION = "attn_q attn_k attn_v attn_output";
const FEED_FORWARD = "ffn_gate ffn_up ffn_down";

/** Says `next[token]` after each token, and `otherwise` after any other. */
export function scriptedModel(
  vocabulary: Vocabulary,
  next: Record<string, string>,
  otherwise: string,
) {
  const [cues, answers] = [Object.keys(next), [otherwise, ...Object.values(next)]];
  const settings = { block_count: 1, feed_forward_length: WIDTH, "attention.head_count": 1 };
  return tinyModel("llama", vocabulary, settings, (tokens) => ({
    "token_embd.weight": [[WIDTH, tokens.length], (i, id) => +(i === cues.indexOf(tokens[id]) + 1)],
    "output.weight": [[WIDTH, tokens.length], (i, id) => +(answers[i] === tokens[id])],
    ...norms("output_norm"),
    ...layer(0, {
      ...norms("attn_norm ffn_norm"),
      ...squares(`${ATTENTION} ${FEED_FORWARD}`, () => 0),
    }),
  }));
}

/** A transformer with random weights that writes only letters. Its size is mostly its layers. */
export function randomModel(layers: number) {
  const random = new Random("tiny model", layers);
  const any = () => random.int(-1000, 1000) / 2000;
  const settings = { block_count: layers, feed_forward_length: WIDTH, "attention.head_count": 1 };
  const block = { ...norms("attn_norm ffn_norm"), ...squares(`${ATTENTION} ${FEED_FORWARD}`, any) };
  return tinyModel("llama", {}, settings, (tokens) => ({
    "token_embd.weight": [[WIDTH, tokens.length], any],
    "output.weight": [[WIDTH, tokens.length], (_, id) => (/^[a-z]$/.test(tokens[id]) ? any() : 0)],
    ...norms("output_norm"),
    ...Object.assign({}, ...Array.from({ length: layers }, (_, i) => layer(i, block))),
  }));
}

/** With random weights, so that every token of a prompt bears on the reply. It writes only letters. */
export function recurrentModel(arch: "mamba" | "lfm2") {
  const random = new Random("tiny model", 1);
  const any = () => random.int(-1000, 1000) / 2000;
  const words = (tokens: string[]): Tensors => ({
    "token_embd.weight": [[WIDTH, tokens.length], any],
    "output.weight": [[WIDTH, tokens.length], (_, id) => (/^[a-z]$/.test(tokens[id]) ? any() : 0)],
  });
  if (arch === "lfm2") {
    const settings = {
      block_count: 2,
      feed_forward_length: WIDTH,
      "attention.head_count": 1,
      "attention.head_count_kv": [0, 1],
      "shortconv.l_cache": 3,
    };
    const shared = () => ({ ...norms("attn_norm ffn_norm"), ...squares(FEED_FORWARD, any) });
    return tinyModel(arch, {}, settings, (tokens) => ({
      ...words(tokens),
      ...norms("token_embd_norm"),
      ...layer(0, {
        ...shared(),
        "shortconv.conv.weight": [[3, WIDTH], any],
        "shortconv.in_proj.weight": [[WIDTH, 3 * WIDTH], any],
        ...squares("shortconv.out_proj", any),
      }),
      ...layer(1, { ...shared(), ...norms("attn_q_norm attn_k_norm"), ...squares(ATTENTION, any) }),
    }));
  }
  const [inner, state, rank] = [2 * WIDTH, 16, 2];
  const settings = {
    block_count: 1,
    feed_forward_length: 0,
    "attention.head_count": 0,
    "ssm.conv_kernel": 4,
    "ssm.inner_size": inner,
    "ssm.state_size": state,
    "ssm.time_step_rank": rank,
  };
  return tinyModel(arch, {}, settings, (tokens) => ({
    ...words(tokens),
    ...norms("output_norm"),
    ...layer(0, {
      ...norms("attn_norm"),
      "ssm_in.weight": [[WIDTH, 2 * inner], any],
      "ssm_conv1d.weight": [[4, inner], any],
      "ssm_conv1d.bias": [[inner], any],
      "ssm_x.weight": [[inner, rank + 2 * state], any],
      "ssm_dt.weight": [[rank, inner], any],
      "ssm_dt.bias": [[inner], any],
      ssm_a: [[state, inner], () => -0.002],
      ssm_d: [[inner], any],
      "ssm_out.weight": [[inner, WIDTH], any],
    }),
  }));
}
