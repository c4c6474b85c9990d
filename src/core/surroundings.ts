import type { Sink } from "../runs/events.ts";
import type { Supervisor } from "../runs/supervisor.ts";

export interface BrokerMessage {
  readonly text: string;
  readonly retained: boolean;
}

export interface Broker {
  readonly connected: boolean;
  subscribe(topic: string, listener: (message: BrokerMessage) => void): Promise<void>;
}

/** What surrounds a run, for the bodies that need it. */
export interface Site {
  readonly broker: Broker | undefined;
  /** Whether anyone could answer `confirm`. */
  readonly isAttended: boolean;
  /** Resolves once a person has agreed to the motion described. A refusal stops the run. */
  confirm(request: string, signal: AbortSignal): Promise<void>;
  warnOnce(message: string): void;
  readonly emit: Sink;
}

export function siteOf(supervisor: Supervisor, emit: Sink, broker?: Broker): Site {
  return {
    broker,
    isAttended: supervisor.isAttended,
    confirm: (request, asking) => supervisor.confirm(request, asking),
    warnOnce: (message) => supervisor.warnOnce(message),
    emit,
  };
}
