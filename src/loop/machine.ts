import { assign, fromPromise, setup } from "xstate";
import { messageOf } from "../errors.ts";
import type { Cycle } from "./cycle.ts";
import type { Ending } from "./outcomes.ts";

/** A cycle with its world's types left out: one machine serves every world. */
type Phases = Pick<
  Cycle<unknown, unknown>,
  "limits" | "reset" | "observe" | "orient" | "decide" | "check" | "act" | "record" | "halt"
>;
type Work = (signal: AbortSignal) => Promise<Ending | undefined | void>;

interface Context {
  readonly cycle: Phases;
  readonly ending: Ending;
}

export const HALT_TIMEOUT_MS = 10_000;

export const faultOf = (error: unknown): Ending => ({
  outcome: "fault",
  message: messageOf(error),
});

const ooda = setup({
  types: {
    context: {} as Context,
    input: {} as Phases,
    output: {} as Ending,
    events: {} as { type: "STOP"; ending: Ending },
  },
  actors: {
    work: fromPromise<Ending | undefined, Work>(
      async ({ input, signal }) => (await input(signal)) ?? undefined,
    ),
  },
  actions: {
    // The first fault is the cause; a later ending never hides it.
    end: assign({
      ending: ({ context }, ending: Ending) =>
        context.ending.outcome === "fault" ? context.ending : ending,
    }),
  },
  delays: {
    step: ({ context }) => context.cycle.limits.stepTimeoutMs,
    episode: ({ context }) => context.cycle.limits.episodeTimeoutMs,
  },
});

type StateConfig = Parameters<typeof ooda.createStateConfig>[0];

/** Runs one phase, then goes to `next`. An ending or an error goes to `exit` instead. */
function phase(
  name: Exclude<keyof Phases, "limits">,
  next: string,
  exit = "#halt",
): NonNullable<StateConfig["invoke"]> {
  return {
    src: "work",
    input:
      ({ context }: { context: Context }) =>
      (signal: AbortSignal) =>
        context.cycle[name](signal),
    onDone: [
      {
        guard: ({ event }) => event.output !== undefined,
        target: exit,
        actions: { type: "end", params: ({ event }) => event.output as Ending },
      },
      { target: next },
    ],
    onError: {
      target: exit,
      actions: { type: "end", params: ({ event }) => faultOf(event.error) },
    },
  };
}

const endWith = (ending: Ending, target = "#halt") =>
  ({ target, actions: { type: "end", params: ending } }) as const;

const STOP = {
  target: "#halt",
  actions: { type: "end", params: ({ event }: { event: { ending: Ending } }) => event.ending },
} as const;

/**
 * One episode. Every way out passes through `halt`, which waits for the body to stand still:
 * leaving a state only signals its work to abort, and does not wait for it.
 */
export const oodaMachine = ooda.createMachine({
  id: "ooda",
  context: ({ input }) => ({ cycle: input, ending: { outcome: "aborted" } }),
  output: ({ context }) => context.ending,
  initial: "reset",
  states: {
    reset: { invoke: phase("reset", "loop"), on: { STOP } },
    loop: {
      initial: "observe",
      on: { STOP },
      after: { episode: endWith({ outcome: "time_limit", reason: "episode" }) },
      states: {
        observe: { invoke: phase("observe", "orient") },
        orient: { invoke: phase("orient", "decide") },
        decide: {
          invoke: phase("decide", "check"),
          after: { step: endWith({ outcome: "time_limit", reason: "step" }) },
        },
        check: { invoke: phase("check", "act") },
        act: { invoke: phase("act", "record") },
        record: { invoke: phase("record", "observe") },
      },
    },
    halt: {
      id: "halt",
      invoke: phase("halt", "close", "close"),
      after: {
        [HALT_TIMEOUT_MS]: endWith(faultOf("the body did not confirm that it stopped"), "close"),
      },
    },
    close: { invoke: phase("record", "done", "done") },
    done: { type: "final" },
  },
});
