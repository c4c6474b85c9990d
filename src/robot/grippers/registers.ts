/** What a Robotiq is told and what it reports, however it is reached. Meanings are its manual's. */
import { once } from "node:events";
import { connect, type Socket } from "node:net";
import { Fault, messageOf } from "../../core/errors.ts";

export type Command =
  /** rACT. It activates on the edge from false to true. */
  | { readonly active: boolean }
  /** Each runs from 0 to 255. */
  | { readonly position: number; readonly speed: number; readonly force: number };

export interface Status {
  /** gSTA: 0 while reset, 1 while activating, 3 when done. */
  readonly stage: number;
  /** gGTO: whether a motion has been commanded. */
  readonly isGoing: boolean;
  /** gOBJ: 0 moving, 1 blocked opening, 2 blocked closing, 3 at the target. */
  readonly object: number;
  /** gFLT. */
  readonly fault: number;
  /** gPR: the target that `object` is about. */
  readonly echo: number;
}

/** Calls must not overlap. After a rejection, only `close` is called. */
export interface Registers {
  /** The port or address. */
  readonly place: string;
  read(): Promise<Status>;
  write(command: Command): Promise<void>;
  close(): Promise<void>;
}

const CONNECT_TIMEOUT_MS = 5000;

/** `address` is a host, with or without a port. */
export async function connectTo(
  address: string,
  usualPort: number,
): Promise<{ socket: Socket; place: string }> {
  const url = new URL(`tcp://${address}`);
  url.port ||= String(usualPort);
  const host = url.hostname.replace(/^\[|\]$/g, "");
  const socket = connect({ host, port: Number(url.port), noDelay: true });
  const signal = AbortSignal.timeout(CONNECT_TIMEOUT_MS);
  await once(socket, "connect", { signal }).catch((error: NodeJS.ErrnoException) => {
    socket.destroy();
    const cause = signal.aborted ? "no answer" : (error.code ?? messageOf(error));
    throw new Fault(`cannot reach the gripper at ${url.host}: ${cause}`);
  });
  return { socket, place: url.host };
}
