import type { Corrector } from "../../records/stored-task.ts";
import { type MazeState, spellAction } from "./rules/rules.ts";
import { bestActions, stepsToGo } from "./rules/solver.ts";
import { teachMaze } from "./rules/teacher.ts";
import type { MazeSettings } from "./settings.ts";

export function mazeCorrector({ practice }: MazeSettings): Corrector<MazeState> {
  return {
    minRegret: 1,
    notices: practice
      ? []
      : [
          "these mazes may come up when a model is scored; soda maze --practice plays ones that no generated trial shares",
        ],
    // Perception can report an obstacle that leaves no way.
    teach: async (state) =>
      Number.isFinite(stepsToGo(state))
        ? { reply: teachMaze(state), answers: bestActions(state).map(spellAction) }
        : undefined,
    close: async () => {},
  };
}
