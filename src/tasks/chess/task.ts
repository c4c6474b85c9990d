import type { z } from "zod";
import type { RunSummary } from "../../records/format.ts";
import { defineTask } from "../../runs/plugins/task.ts";
import { chessFigures } from "./figures.ts";
import { BUNDLED_MODEL } from "./model.ts";
import { chessPicture, chessRecap } from "./picture.ts";
import { chessReplay, chessStateOf } from "./replay.ts";
import { chessBaselines, chessTables } from "./report.ts";
import { START_FEN } from "./rules/board.ts";
import { type ChessState, COMPLETED, chessRules } from "./rules/world.ts";
import { type ChessScore, ChessScorer } from "./score.ts";
import { type ChessSettings, chessDataSettings, chessSettings } from "./settings.ts";
import { type UciSettings, uciSettings } from "./uci/settings.ts";

async function tryEngine({ engine }: Partial<ChessSettings>): Promise<string> {
  const { UciEngine } = await import("./engine/uci-engine.ts");
  const started = await UciEngine.start({ engine, engineTimeout: 10 });
  try {
    return `${started.name} opens with ${(await started.search(START_FEN, [], { depth: 1 })).move}`;
  } finally {
    await started.close();
  }
}

/** Games against an engine, or puzzles. */
export const chessTask = defineTask<
  ChessState,
  string,
  z.output<typeof chessSettings>,
  z.input<typeof chessSettings>
>({
  ...chessRules,
  command: "chess",
  description: "play chess against an engine, a person or a model, or score puzzles",
  settings: chessSettings,
  countedBy: "games",
  defaults: { model: BUNDLED_MODEL },
  successes: COMPLETED,
  prepare: async (settings, parts) => (await import("./plan.ts")).chessPlan(settings, parts),
  furnishing: async () => (await import("./arm/table.ts")).CHESS_TABLE,
  restore: chessStateOf,
  // The fifty-move rule ends every game.
  stepLimit: () => Infinity,
  regretUnit: "centipawns",
  picture: chessPicture,
  recap: chessRecap,
  scene: async (...given) => (await import("./arm/cell.ts")).chessScene(...given),
  cell: async (run) => (await import("./arm/cell.ts")).chessCell(run),
  scorer: ({ settings }) => new ChessScorer(settings.puzzles !== undefined),
  summarize: (summary: RunSummary & ChessScore) => chessFigures(summary),
  successLabel: ({ match }: RunSummary & ChessScore) => match && "Completion",
  report: chessBaselines,
  tables: chessTables,
  replay: ({ settings }) => chessReplay(settings),
  forContinuing: {
    robot: undefined,
    setUp: undefined,
    dryRun: false,
    realTime: false,
    speed: undefined,
    recordJoints: false,
  },
  openCorrector: async (settings) => (await import("./corrector.ts")).chessCorrector(settings),
  data: {
    description: "write engine-taught chess examples as chat JSONL",
    settings: chessDataSettings,
    rows: async (settings: z.output<typeof chessDataSettings>) =>
      (await import("./data.ts")).chessRows(settings),
  },
  tools: [
    {
      command: "uci",
      description: "play chess for a GUI or match runner, as a UCI engine",
      settings: uciSettings,
      async run(settings: UciSettings, { models }) {
        const { serveUci } = await import("./uci/server.ts");
        await serveUci(settings, process.stdin, console.log, models);
        return undefined;
      },
    },
  ],
  probes: [
    {
      check: "engine",
      fix: "give --engine a UCI program, or reinstall the packages",
      probe: tryEngine,
    },
  ],
});
