import { assign, setup } from "xstate";
import type { Cycle } from "./cycle.ts";
import { messageOf } from "./errors.ts";
import { Withheld } from "./model.ts";
import type { Ending } from "./outcomes.ts";

/** A cycle with its world's types left out: one machine serves every world. */
type Phases = Pick<
  Cycle<unknown, unknown>,
  "limits" | "reset" | "observe" | "orient" | "decide" | "check" | "act" | "record" | "halt"
>;
type Phase = Exclude<keyof Phases, "limits">;

/** Each names its state, so that a result which comes after that state was left is ignored. */
type Event =
  | { readonly type: `${string}.done` }
  | { readonly type: "STOP" | `${string}.ended`; readonly ending: Ending };

interface Context {
  readonly cycle: Phases;
  readonly ending: Ending;
  readonly leaving: AbortController;
}

/** Made once: left to itself, every abort would collect a stack trace of its own. */
const LEFT = new DOMException("the episode has ended", "AbortError");

export const HALT_TIMEOUT_MS = 10_000;

export const faultOf = (error: unknown): Ending => ({
  outcome: "fault",
  message: messageOf(error),
});

/** How an error ends an episode. Only an answer that a server kept back lets the run go on. */
export const endingOf = (error: unknown): Ending =>
  error instanceof Withheld
    ? { outcome: "filtered", reason: error.reason, message: error.message }
    : faultOf(error);

/** The first fault is the cause, and nothing hides it. Nor does it hide that the halt failed too. */
function endingAfter(first: Ending, next: Ending): Ending {
  if (first.outcome !== "fault") return next;
  return next.outcome === "fault" && next.message !== first.message
    ? { ...first, message: `${first.message}; then ${next.message}` }
    : first;
}

const ooda = setup({
  types: {
    context: {} as Context,
    input: {} as Phases,
    output: {} as Ending,
    events: {} as Event,
  },
  actions: {
    // An invoked actor for each phase would cost more than all the rest of a simulated step.
    work({ context, self }, { state, phase }: { state: string; phase: Phase }) {
      const report = (ending: Ending | undefined | void): void => {
        if (self.getSnapshot().status !== "active") return;
        self.send(ending ? { type: `${state}.ended`, ending } : { type: `${state}.done` });
      };
      context.cycle[phase](context.leaving.signal).then(report, (error: unknown) =>
        report(endingOf(error)),
      );
    },
    abort: ({ context }) => context.leaving.abort(LEFT),
    end: assign({ ending: ({ context }, next: Ending) => endingAfter(context.ending, next) }),
  },
  delays: {
    step: ({ context }) => context.cycle.limits.stepTimeoutMs,
    episode: ({ context }) => context.cycle.limits.episodeTimeoutMs,
  },
});

type StateConfig = Parameters<typeof ooda.createStateConfig>[0];

const endFromEvent = {
  type: "end",
  params: ({ event }: { event: Event }) => ("ending" in event ? event.ending : faultOf(event.type)),
} as const;

/** Runs one phase, then goes to `next`. An ending or an error goes to `exit` instead. */
function runs(state: string, phase: Phase, next: string, exit = "#halt"): StateConfig {
  return {
    entry: { type: "work", params: { state, phase } },
    on: {
      [`${state}.done`]: next,
      [`${state}.ended`]: { target: exit, actions: endFromEvent },
    },
  };
}

const endWith = (ending: Ending, target = "#halt") =>
  ({ target, actions: { type: "end", params: ending } }) as const;

/**
 * One episode. Every way out passes through `halt`, which waits for the body to stand still:
 * leaving `running` only signals its work to abort, and does not wait for it.
 */
export const oodaMachine = ooda.createMachine({
  id: "ooda",
  context: ({ input }) => ({
    cycle: input,
    ending: { outcome: "aborted" },
    leaving: new AbortController(),
  }),
  output: ({ context }) => context.ending,
  initial: "running",
  states: {
    running: {
      initial: "reset",
      on: { STOP: { target: "halt", actions: endFromEvent } },
      exit: "abort",
      states: {
        reset: runs("reset", "reset", "loop"),
        loop: {
          initial: "observe",
          after: { episode: endWith({ outcome: "time_limit", reason: "episode" }) },
          states: {
            observe: runs("observe", "observe", "orient"),
            orient: runs("orient", "orient", "decide"),
            decide: {
              ...runs("decide", "decide", "check"),
              after: { step: endWith({ outcome: "time_limit", reason: "step" }) },
            },
            check: runs("check", "check", "act"),
            act: runs("act", "act", "record"),
            record: runs("record", "record", "observe"),
          },
        },
      },
    },
    halt: {
      id: "halt",
      ...runs("halt", "halt", "close", "close"),
      after: {
        [HALT_TIMEOUT_MS]: endWith(faultOf("the body did not confirm that it stopped"), "close"),
      },
    },
    close: runs("close", "record", "done", "done"),
    done: { type: "final" },
  },
});
