import type { Message } from "../contracts.ts";
import type { Rejection } from "../outcomes.ts";
import { AMBIGUOUS, NO_ACTION, TRUNCATED } from "../reading/reply.ts";
import { withoutThinking } from "../reading/thinking.ts";

const OPENING = "That answer was refused: ";
const CLOSING = " Nothing has changed. Answer again in the same form.";

/** The fixed phrases of a retry message, in any world. */
export const RETRY_PHRASES = [
  OPENING.trimEnd(),
  CLOSING,
  ...[NO_ACTION, AMBIGUOUS, TRUNCATED].map(({ message }) => message),
];

/** The conversation that the retry guard sends next. Training data holds the same one. */
export function retryPrompt(
  prompt: readonly Message[],
  reply: string,
  rejection: Rejection,
): Message[] {
  return [
    ...prompt,
    { role: "assistant", content: withoutThinking(reply).trim() },
    { role: "user", content: OPENING + rejection.message + CLOSING },
  ];
}
