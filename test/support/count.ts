/** The smallest task, as an object and as the text of a plug-in file. */
export const count = {
  name: "count",
  start: (_: any, random: any) => ({ left: random.pick([3, 4, 5]) }),
  describe: (state: any) => `${state.left} left.`,
  legalActions: () => ["take one", "wait"],
  apply: (state: any, action: string) => ({ left: state.left - (action === "take one" ? 1 : 0) }),
  ending: (state: any) => (state.left === 0 ? "success" : undefined),
  teacher: () => "take one",
};

export const COUNT_FILE = `export default {
  tasks: [{
    name: "count",
    start: (settings, random) => ({ left: random.pick([3, 4, 5]) }),
    describe: (state) => state.left + " left.",
    legalActions: (state) => ["take one", "wait"],
    apply: (state, action) => ({ left: state.left - (action === "take one" ? 1 : 0) }),
    ending: (state) => (state.left === 0 ? "success" : undefined),
    teacher: (state) => "take one",
    picture: (state) => ({ grid: ["o".repeat(state.left)], caption: "Drawn by the plug-in" }),
    figures: ({ start }) => ({ stones: start.left }),
  }],
  policies: { eager: async () => "take one" },
};
`;
