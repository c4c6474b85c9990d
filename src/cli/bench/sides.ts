/** The nine sides. A side with several episodes in flight starts its search from its serial twin. */
import type { Arena, Role } from "./arena.ts";
import * as knobs from "./knobs.ts";
import { openInProcesses } from "./processes.ts";
import type { Referee } from "./referee.ts";
import { serverSide } from "./server-side.ts";
import type { Side, Stage } from "./side.ts";
import type { Knobs } from "./tuning.ts";
import type { ContextTuning, ServerTuning, SodaTuning, StoredSides } from "./tunings.ts";

export interface Field {
  readonly stage: Stage;
  readonly machine: knobs.Machine;
  /** llama-server. */
  readonly program: string;
  readonly referee: Referee;
  readonly given: StoredSides | undefined;
}

export async function enterSides(
  arena: Arena,
  { stage, machine, program, referee, given }: Field,
  signal: AbortSignal,
  tell: (message: string) => void,
): Promise<void> {
  const soda = (tuning: SodaTuning): Promise<Side> =>
    openInProcesses({ kind: "soda", stage, tuning }, signal, referee.loaded);
  const session = (tuning: ContextTuning): Promise<Side> =>
    openInProcesses({ kind: "session", stage, tuning }, signal, referee.loaded);
  const limit = (tuning: ContextTuning): Promise<Side> =>
    openInProcesses({ kind: "limit", stage, tuning }, signal, referee.loaded);
  const server = (tuning: ServerTuning): Promise<Side> =>
    serverSide(program, stage, tuning, referee, signal);

  const entering =
    (isBatch: boolean) =>
    async <Tuning extends object>(
      name: Role["name"],
      choices: Knobs<Tuning>,
      open: (tuning: Tuning) => Promise<Side>,
      follows?: Role["name"],
    ): Promise<Tuning> => {
      const since = performance.now();
      const role = { name, isBatch, ...(follows && { follows }) };
      const stored = given?.[name].tuning as Tuning | undefined;
      const { tuning } = await arena.enter(role, choices, open, stored);
      const seconds = ((performance.now() - since) / 1000).toFixed(0);
      tell(`${name} is ready, after ${seconds} s: ${JSON.stringify(tuning)}`);
      return tuning;
    };
  const [serial, batch] = [entering(false), entering(true)];

  await serial("soda", { only: [knobs.ALONE] }, soda);
  await serial("sodaNoDrafts", { only: [{ ...knobs.ALONE, draft: false }] }, soda);
  const oneSlot = await serial("llamaServer", knobs.serverKnobs(machine), server);
  const oneSession = await serial("chatSession", knobs.sessionKnobs(machine), session);
  const onePass = await serial("limit", knobs.limitKnobs(machine), limit, "soda");
  await batch("sodaBatch", knobs.sodaBatchKnobs(machine), soda);
  await batch("llamaServerSlots", knobs.slotsKnobs(machine, oneSlot), server);
  await batch("chatSessions", knobs.sessionsKnobs(machine, oneSession), session);
  await batch("limitBatch", knobs.limitBatchKnobs(machine, onePass), limit, "sodaBatch");
}
