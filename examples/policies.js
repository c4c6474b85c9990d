// Two policies:
//   soda maze --plugin examples/policies.js --policy downhill
//   soda maze --plugin examples/policies.js --policy second-look --model my-model.gguf

/** @typedef {{ arm: number[], object: number[], target: number[], holding: boolean }} Maze */

/**
 * A maze baseline with no memory: it takes the legal step that ends nearest to where it must go.
 * @type {import("soda-runtime").PolicyFunction<Maze>}
 */
export const downhill = ({ state, legalActions, random }) => {
  const [row = 0, col = 0] = state.holding ? state.target : state.object;
  /** @type {(action: string) => number} */
  const distanceAfter = (action) => {
    const [toRow = 0, toCol = 0] = action.match(/\d+/g)?.map(Number) ?? [];
    return Math.abs(toRow - row) + Math.abs(toCol - col);
  };
  const least = Math.min(...legalActions.map(distanceAfter));
  return random.pick(legalActions.filter((action) => distanceAfter(action) === least));
};

/**
 * For any task: the run's model answers, and is then asked to check its own answer.
 * @type {import("soda-runtime").PolicyFunction}
 */
export const secondLook = async ({ prompt, ask }) =>
  ask([
    ...prompt,
    { role: "assistant", content: await ask(prompt) },
    { role: "user", content: "Check that answer, then answer again in the same form." },
  ]);
secondLook.usesModel = true;

export default { policies: { downhill, "second-look": secondLook } };
