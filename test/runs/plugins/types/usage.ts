/** Compiled against the built package, and never run. Each expected error must really be one. */
import {
  type BodyDriver,
  type ChessSettings,
  type ChessSummary,
  defineTask,
  type EpisodeRecord,
  type Judged,
  type MazeSettings,
  type MazeSummary,
  type Outcome,
  type Plugin,
  type RunEvent,
  type RunInfo,
  type RunOptions,
  type RunSummary,
  run,
  runMaze,
  type StepRecord,
  type SweepSummary,
} from "soda-runtime";
import { z } from "zod";

const count = defineTask({
  name: "count",
  settings: z.object({ most: z.int().default(5) }),
  start: ({ most, seed }, random) => ({ left: random.int(1, most + seed) }),
  describe: (state) => `${state.left.toFixed()} left.`,
  legalActions: () => ["take one", "wait"],
  apply: (state, action) => ({ left: state.left - Number(action.startsWith("take")) }),
  ending: (state) => (state.left === 0 ? "emptied" : undefined),
  // @ts-expect-error: a state has no such field
  draw: (state) => state.right,
});

export const plugin: Plugin = { tasks: [count], policies: { eager: async () => "take one" } };

export const runs = [
  run(count, { most: 3, policy: ({ state }) => (state.left > 0 ? "take one" : "wait") }),
  run("count", { most: 3 }, { plugins: [plugin, "count.js"] }),
  // @ts-expect-error: most is a number
  run(count, { most: "3" }),
  // @ts-expect-error: a policy returns text
  run(count, { policy: () => 1 }),
  runMaze({ map: [{ grid: ["AOT"] }], policy: ({ state }) => `move(${state.arm[0]},1)` }),
];

export const body: BodyDriver = {
  open: () => ({
    act(judged) {
      // @ts-expect-error: a verdict cannot be changed
      judged.action = "another";
      // @ts-expect-error: nor copied onto another action
      const copied: Judged<unknown, string> = { state: judged.state, action: "another" };
      console.log(copied);
    },
  }),
};

// @ts-expect-error: an object of the same shape was never judged
export const forged: Judged<number, string> = { state: 1, action: "wait" };
// @ts-expect-error: the class is not exported, so none can be constructed
export const made = new Judged();

/** What a program of release 0.1.0 could name. */
export type Released = [
  ChessSettings["games"],
  ChessSummary["legalMoves"],
  EpisodeRecord["outcome"],
  MazeSettings["maxSteps"],
  MazeSummary["pathLength"],
  RunEvent["type"],
  RunInfo["settings"]["parallel"],
  RunOptions["onDownload"],
  RunSummary["unaided"],
  StepRecord["latencyMs"]["decide"],
  SweepSummary["differences"],
];
export const released: Outcome[] = ["collision", "wrong_move", "fault"];
