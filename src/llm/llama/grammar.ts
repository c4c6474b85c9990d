import type { Llama, LlamaGrammar } from "node-llama-cpp";
import type { CompletionRequest } from "../../core/model.ts";

/** GBNF for exactly one of the choices. Every character is escaped, so none is syntax. */
export function choiceGrammar(choices: readonly string[]): string {
  const escape = (char: string): string =>
    `\\U${(char.codePointAt(0) ?? 0).toString(16).padStart(8, "0")}`;
  return `root ::= ${choices.map((choice) => `"${choice.replace(/./gsu, escape)}"`).join(" | ")}`;
}

export async function grammarFor(
  llama: Llama,
  { choices, schema }: CompletionRequest,
): Promise<LlamaGrammar | undefined> {
  if (choices) return llama.createGrammar({ grammar: choiceGrammar(choices) });
  if (!schema) return undefined;
  const { grammar } = await llama.createGrammarForJsonSchema(schema as never);
  // node-llama-cpp ends the value with blank lines, as a signal for its own chat loop to stop.
  return llama.createGrammar({ grammar: grammar.replace(/ "\\n\\n\\n\\n" \[\\n\]\*$/m, "") });
}
