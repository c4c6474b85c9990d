// Reads a JSON list of texts; prints what llama.cpp makes of each with the given GGUF.
import { json } from "node:stream/consumers";
import { getLlama } from "node-llama-cpp";

const llama = await getLlama({ gpu: false, build: "never", logLevel: "error" });
const model = await llama.loadModel({ modelPath: process.argv[2] });
const sequence = (await model.createContext({ contextSize: 2048, threads: 1 })).getSequence();
const results = [];
for (const text of await json(process.stdin)) {
  const tokens = model.tokenize(text, true);
  if (process.argv[3] === "--tokens-only") {
    results.push({ tokens });
    continue;
  }
  await sequence.clearHistory();
  const options = { temperature: 1, topK: 0, topP: 1 };
  const last = [tokens.at(-1), { generateNext: { probabilities: true, options } }];
  const output = await sequence.controlledEvaluate([...tokens.slice(0, -1), last]);
  results.push({
    tokens,
    next: Object.fromEntries([...output.at(-1).next.probabilities].slice(0, 20)),
  });
}
console.log(JSON.stringify(results));
