import { Template } from "@huggingface/jinja";
import type { Message } from "../../core/contracts.ts";
import type { Renderer } from "./addon.ts";

/** Any trimming, quoting or change of case would alter it. */
const MARK = ' \n"Mark\0\\ ';
const PLAIN_NODE =
  /^(Program|For|If|Identifier|(String|Integer)Literal|(Binary|Member)Expression)$/;

interface Node {
  readonly type?: string;
  readonly value?: unknown;
}

/** Whether nothing under a node can depend on a message's text, or do more than paste it. */
function onlyPastes(node: Node, isInChoice = false): boolean {
  if (node.type !== undefined && !PLAIN_NODE.test(node.type)) return false;
  if (isInChoice && node.value === "content") return false;
  return Object.entries(node).every(
    ([key, child]: [string, unknown]) =>
      !(child instanceof Object) ||
      key === "operator" ||
      onlyPastes(child, isInChoice || key === "test" || key === "iterable"),
  );
}

/**
 * A chat template as text in, text out. Interpreting one takes as long as a small model's token, so
 * where it only pastes, the text around the last message is kept from one step to the next.
 */
export class Jinja {
  readonly #template: Renderer;
  readonly #variables: object;
  readonly #onlyPastes: boolean;
  #frame: { readonly messages: readonly Message[]; readonly parts: readonly string[] } | undefined;

  constructor(template: Renderer, variables: object) {
    this.#template = template;
    this.#variables = variables;
    this.#onlyPastes = template instanceof Template && onlyPastes(template.parsed);
  }

  render(messages: readonly Message[]): string {
    const last = messages.at(-1);
    if (!this.#onlyPastes || !last) return this.#interpret(messages);
    const marked = messages.with(-1, { role: last.role, content: MARK });
    const isSame = ({ role, content }: Message, i: number): boolean =>
      role === marked[i]?.role && content === marked[i].content;
    if (this.#frame?.messages.length !== marked.length || !this.#frame.messages.every(isSame))
      this.#frame = { messages: marked, parts: this.#interpret(marked).split(MARK) };
    const { parts } = this.#frame;
    return parts.length === 2 ? parts.join(last.content) : this.#interpret(messages);
  }

  #interpret(messages: readonly Message[]): string {
    return this.#template.render({ ...this.#variables, messages });
  }
}
