import type { Policy, Question, World } from "../contracts.ts";

/** A policy that needs no model. Its logged reply is the action alone. */
export function scriptedPolicy<State, Action>(
  world: World<State, Action>,
  choose: (question: Question<State>) => Action | Promise<Action>,
): Policy<State, Action> {
  return {
    async decide(question) {
      const action = await choose(question);
      question.log({ prompt: question.prompt, reply: `Act: ${world.spell(action)}` });
      return { action };
    },
  };
}

/** Uniform over the legal actions, or over each part where a world gives them in parts. */
export function randomPolicy<State, Action>(world: World<State, Action>): Policy<State, Action> {
  return scriptedPolicy(world, ({ state, random }) => {
    if (!world.nextParts) return random.pick(world.legalActions(state));
    let begun = "";
    for (let parts; (parts = world.nextParts(state, begun)).length > 0; )
      begun += random.pick(parts);
    const answer = world.parse(`Act:${begun}`, state);
    if (answer.rejection) throw new Error(`the world cannot read its own action,${begun}`);
    return answer.action;
  });
}
