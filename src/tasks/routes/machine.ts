/** Algorithm 1 of the CompassLLM paper: SEARCH, with GENERATE inside it when no trip serves. */
import { assign, createActor, fromPromise, setup, toPromise } from "xstate";
import type { Agents } from "./agents.ts";
import type { Candidate } from "./exact.ts";
import type { EdgeWeights, Path, Weights } from "./history.ts";

export interface Found {
  readonly stage: "search" | "generate";
  readonly path: Path | undefined;
}

interface Context extends Found {
  readonly agents: Agents;
  readonly candidates: readonly Candidate[];
  readonly edges: EdgeWeights;
  readonly pois: Weights;
}

type Work = (context: Context) => Promise<Partial<Context>>;

/** A state that runs one agent and keeps what it gives. */
const agent = (work: Work, target: string) =>
  ({
    invoke: {
      src: "agent",
      input:
        ({ context }: { context: Context }) =>
        () =>
          work(context),
      onDone: { target, actions: "keep" },
    },
  }) as const;

const routeMachine = setup({
  types: { context: {} as Context, input: {} as { agents: Agents }, output: {} as Found },
  actors: { agent: fromPromise(({ input }: { input: () => ReturnType<Work> }) => input()) },
  actions: { keep: assign(({ event }) => (event as { output?: Partial<Context> }).output ?? {}) },
  guards: { hasCandidates: ({ context }) => context.candidates.length > 0 },
}).createMachine({
  id: "route",
  context: ({ input }) => ({
    ...input,
    stage: "search",
    path: undefined,
    candidates: [],
    edges: new Map(),
    pois: new Map(),
  }),
  initial: "search",
  states: {
    search: {
      initial: "discovery",
      states: {
        discovery: agent(
          async ({ agents }) => ({ candidates: await agents.discover() }),
          "discovered",
        ),
        discovered: {
          always: [{ guard: "hasCandidates", target: "poiRanking" }, "#route.generate"],
        },
        poiRanking: agent(
          async ({ agents, candidates }) => ({ pois: await agents.rankPois(candidates) }),
          "selection",
        ),
        selection: agent(
          async ({ agents, candidates, pois }) => ({ path: await agents.select(candidates, pois) }),
          "#route.done",
        ),
      },
    },
    generate: {
      entry: assign({ stage: "generate" }),
      initial: "edgeRanking",
      states: {
        edgeRanking: agent(
          async ({ agents }) => ({ edges: await agents.rankEdges() }),
          "synthesis",
        ),
        synthesis: agent(
          async ({ agents, edges }) => ({ candidates: await agents.synthesize(edges) }),
          "generated",
        ),
        generated: {
          always: [{ guard: "hasCandidates", target: "#route.search.poiRanking" }, "#route.done"],
        },
      },
    },
    done: { type: "final" },
  },
  output: ({ context: { stage, path } }) => ({ stage, path }),
});

export function findRoute(agents: Agents): Promise<Found> {
  const actor = createActor(routeMachine, { input: { agents } });
  const found = toPromise(actor);
  actor.start();
  return found;
}
