import type { Message } from "../core/contracts.ts";

/** The same conversation for a model with no system role: the rules open the first user turn. */
export function withoutSystemRole(messages: readonly Message[]): Message[] {
  const rules = messages.filter(({ role }) => role === "system").map(({ content }) => content);
  const turns = messages.filter(({ role }) => role !== "system");
  if (rules.length === 0) return turns;
  const first = turns[0]?.role === "user" ? turns.splice(0, 1).map(({ content }) => content) : [];
  return [{ role: "user", content: [...rules, ...first].join("\n\n") }, ...turns];
}

export const NO_SYSTEM_ROLE = {
  info: { systemPromptIn: "first user turn" },
  notice: "this model takes no system role, so the rules go into the first user turn",
} as const;
