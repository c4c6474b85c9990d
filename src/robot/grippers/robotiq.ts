/** A Robotiq 2F-85 over Modbus RTU. Register meanings are from Robotiq's instruction manual. */
import { createRequire } from "node:module";
import { setTimeout } from "node:timers/promises";
import type { ModbusRTU } from "modbus-serial/ModbusRTU.js";
import { Fault, messageOf } from "../../core/errors.ts";
import type { Gripper } from "../rig.ts";

export interface RobotiqSettings {
  readonly port: string;
  /** From 0, wide open, to 255, shut. */
  readonly openPosition: number;
  readonly speed: number;
  readonly force: number;
  /** For the fingers to finish one motion, or to activate. */
  readonly timeoutS: number;
}

const [SLAVE, COMMAND_REGISTER, STATUS_REGISTER] = [9, 0x03e8, 0x07d0];
const [ACTIVATE, GO_TO] = [0x01, 0x08];
const SHUT = 255;
const REPLY_TIMEOUT_MS = 250;
const READ_TRIES = 3;
/** The gripper faults after a second of silence, so it is polled even when idle. */
const POLL_MS = 40;

/** Codes 5, 7 and 9 are left out: activating, or talking, clears them. */
const FAULTS: Readonly<Record<number, string>> = {
  8: "it is too hot; let it cool",
  10: "its supply voltage is too low; check the supply, then power-cycle it",
  11: "an automatic release is running",
  12: "it has an internal fault; power-cycle it",
  13: "its activation failed; free the fingers, then power-cycle it",
  14: "it drew too much current; free the fingers, then power-cycle it",
  15: "an automatic release has run; power-cycle it",
};

interface Status {
  readonly activation: "reset" | "busy" | "done";
  /** Undefined until a motion has been commanded. */
  readonly fingers: "moving" | "blocked opening" | "holding" | "at target" | undefined;
  readonly fault: number;
  /** The target that `fingers` is about. */
  readonly echo: number;
}

function statusOf(bytes: Buffer): Status {
  const flags = bytes.readUInt8(0);
  const stage = (flags >> 4) & 3;
  return {
    activation: !(flags & ACTIVATE) || stage === 0 ? "reset" : stage === 3 ? "done" : "busy",
    fingers:
      flags & GO_TO
        ? (["moving", "blocked opening", "holding", "at target"] as const)[flags >> 6]
        : undefined,
    fault: bytes.readUInt8(2) & 0x0f,
    echo: bytes.readUInt8(3),
  };
}

export class Robotiq implements Gripper {
  readonly #bus: ModbusRTU = new (createRequire(import.meta.url)("modbus-serial"))();
  readonly #settings: RobotiqSettings;
  readonly #closing = new AbortController();
  #status: Status = { activation: "reset", fingers: undefined, fault: 0, echo: 0 };
  #broken: string | undefined;
  #idle: Promise<unknown> = Promise.resolve();

  private constructor(settings: RobotiqSettings) {
    this.#settings = settings;
  }

  /** Only reads. Activation sweeps the fingers, so it waits for the first `grip`. */
  static async open(settings: RobotiqSettings): Promise<Robotiq> {
    const gripper = new Robotiq(settings);
    const bus = gripper.#bus;
    await bus.connectRTUBuffered(settings.port, { baudRate: 115_200 }).catch((error: unknown) => {
      throw new Fault(`cannot open the gripper's port ${settings.port}: ${messageOf(error)}`);
    });
    bus.on(
      "error",
      (error) => (gripper.#broken ??= `the gripper's port failed: ${messageOf(error)}`),
    );
    bus.setID(SLAVE);
    bus.setTimeout(REPLY_TIMEOUT_MS);
    try {
      await gripper.#read();
    } catch (error) {
      await gripper.close();
      throw error;
    }
    void gripper.#poll();
    return gripper;
  }

  problem(): string | undefined {
    const { fault } = this.#status;
    const code = `0x0${fault.toString(16).toUpperCase()}`;
    return this.#broken ?? (FAULTS[fault] && `the gripper reports fault ${code}: ${FAULTS[fault]}`);
  }

  holding(): boolean {
    return this.#status.fingers === "holding";
  }

  async grip(fingers: "open" | "closed", signal: AbortSignal): Promise<void> {
    const { openPosition, speed, force } = this.#settings;
    // Activating drops whatever is held, so an active gripper is left as it is.
    if ((await this.#read()).activation !== "done") {
      await this.#command([0, 0, 0, 0, 0, 0], "reset", signal, (now) => now.activation === "reset");
      await this.#command(
        [ACTIVATE, 0, 0, 0, 0, 0],
        "activate",
        signal,
        (now) => now.activation === "done",
      );
    }
    const target = fingers === "open" ? openPosition : SHUT;
    const hasStopped = (now: Status): boolean =>
      now.echo === target && now.fingers !== undefined && now.fingers !== "moving";
    await this.#command(
      [ACTIVATE | GO_TO, 0, 0, target, speed, force],
      fingers === "open" ? "open" : "close",
      signal,
      hasStopped,
    );
    if (this.#status.fingers === "blocked opening")
      throw new Fault("the gripper's fingers hit something while opening");
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#idle;
    if (this.#bus.isOpen) await new Promise((resolve) => this.#bus.close(resolve));
  }

  /** A command is sent once. Whether a lost one ran cannot be known, so it is never repeated. */
  async #command(
    bytes: number[],
    verb: string,
    signal: AbortSignal,
    isDone: (status: Status) => boolean,
  ): Promise<void> {
    const deadline = performance.now() + this.#settings.timeoutS * 1000;
    const check = (): void => {
      signal.throwIfAborted();
      const problem = this.problem();
      if (problem !== undefined) throw new Fault(problem);
    };
    await this.#inTurn(async () => {
      check();
      await this.#bus
        .writeRegisters(COMMAND_REGISTER, Buffer.from(bytes))
        .catch((error: unknown) => this.#break(error));
    });
    for (;;) {
      const status = await this.#read();
      check();
      if (isDone(status)) return;
      if (performance.now() > deadline)
        throw new Fault(`the gripper did not ${verb} within ${this.#settings.timeoutS} s`);
      await setTimeout(10);
    }
  }

  #read(): Promise<Status> {
    return this.#inTurn(async () => {
      for (let left = READ_TRIES; ; left--) {
        try {
          this.#status = statusOf(
            (await this.#bus.readHoldingRegisters(STATUS_REGISTER, 3)).buffer,
          );
          return this.#status;
        } catch (error) {
          if (left === 1) this.#break(error);
        }
      }
    });
  }

  async #poll(): Promise<void> {
    try {
      for (;;) {
        await setTimeout(POLL_MS, undefined, { signal: this.#closing.signal });
        await this.#read();
      }
    } catch {
      // Closed, or broken, which `problem` reports.
    }
  }

  #break(error: unknown): never {
    // modbus-serial's time-outs are plain objects, not Errors.
    const cause = (error as { message?: string }).message ?? String(error);
    this.#broken ??= `the gripper on ${this.#settings.port} gave no valid answer: ${cause}`;
    throw new Fault(this.#broken);
  }

  /** Modbus allows one request at a time. */
  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#idle.then(work);
    this.#idle = result.catch(() => {});
    return result;
  }
}
