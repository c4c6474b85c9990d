import type { Token } from "node-llama-cpp";
import type { ChatTemplate } from "./chat-template.ts";
import { type Drafter, type Guess, MAX_DRAFT, NO_GUESS } from "./draft/contracts.ts";

/** The text is certain, but the model may split it into other tokens than the tokenizer does. */
const SAME_SPLIT = 0.95;

/**
 * The text that a list of choices forces. What they all go on with is checked in one pass, as a
 * draft, so the model picks among them just as it would token by token. The end of the last one left
 * is never shown to the model.
 */
export class Choices implements Drafter {
  readonly #choices: readonly string[];
  readonly #template: ChatTemplate;
  readonly #before: readonly Token[];
  readonly #reply: readonly Token[];

  /** `reply` grows as the model writes. */
  constructor(
    choices: readonly string[],
    template: ChatTemplate,
    prompt: readonly Token[],
    reply: readonly Token[],
  ) {
    this.#choices = [...new Set(choices)];
    this.#template = template;
    this.#before = prompt.slice(-4);
    this.#reply = reply;
  }

  /** The rest of the reply, once only one choice starts with it. */
  ending(): readonly Token[] | undefined {
    const { written, open } = this.#standing();
    const [choice, other] = open;
    if (choice === undefined || other !== undefined) return undefined;
    const rest = this.#template.tokensOf(choice.slice(written.length));
    return this.#textOf([...this.#reply, ...rest]) === choice ? rest : undefined;
  }

  guess(): Guess {
    const { written, open } = this.#standing();
    const [first] = open;
    if (first === undefined) return NO_GUESS;
    const tokens: Token[] = [];
    let text = written;
    for (const token of this.#template.tokensOf(first.slice(written.length))) {
      text += this.#template.pieceOf(token);
      if (tokens.length === MAX_DRAFT || !open.every((choice) => choice.startsWith(text))) break;
      tokens.push(token);
    }
    return { tokens, chances: tokens.map((_, i) => SAME_SPLIT ** (i + 1)) };
  }

  follow(): void {}

  /** Halfway through a character, no choice is open. */
  #standing(): { written: string; open: string[] } {
    const written = this.#textOf(this.#reply);
    return { written, open: this.#choices.filter((choice) => choice.startsWith(written)) };
  }

  #textOf(tokens: readonly Token[]): string {
    return this.#template.textOf(tokens, this.#before);
  }
}
