/** Tells a model's thinking from what it says. */

const THINK = "(?:think|thinking|thought|reasoning)";
const THINK_OPEN = new RegExp(`<${THINK}>`, "i");
const THINK_CLOSE = new RegExp(`</${THINK}>`, "gi");

/** Where the text after the thinking starts and ends. An unclosed tag hides all that follows. */
export function spokenRange(reply: string): { start: number; end: number } {
  const close = [...reply.matchAll(THINK_CLOSE)].at(-1);
  const start = close ? close.index + close[0].length : 0;
  const open = reply.slice(start).search(THINK_OPEN);
  return { start, end: open < 0 ? reply.length : start + open };
}

export function withoutThinking(reply: string): string {
  const { start, end } = spokenRange(reply);
  return reply.slice(start, end);
}

/** What ends the thinking that a reply has left open. Undefined when none is open. */
export function thinkingCloser(reply: string): string | undefined {
  const unclosed = THINK_OPEN.exec(reply.slice(spokenRange(reply).end));
  return unclosed ? `\n</${unclosed[0].slice(1)}\n\n` : undefined;
}
