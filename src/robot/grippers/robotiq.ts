/** A Robotiq 2F-85, 2F-140 or Hand-E, commanded through its registers. */
import { setTimeout } from "node:timers/promises";
import { Fault, messageOf } from "../../core/errors.ts";
import type { Gripper } from "../rig.ts";
import type { Command, Registers, Status } from "./registers.ts";
import type { GripperSettings } from "./settings.ts";

const [RESET, ACTIVATED] = [0, 3];
const [MOVING, BLOCKED_OPENING, HOLDING] = [0, 1, 2];
const SHUT = 255;
/** The gripper faults after a second of silence, so it is polled even when idle. */
const POLL_MS = 40;

/** A major fault stays until rACT rises again. */
const REACTIVATE =
  "empty and free the fingers, then run `soda doctor --robot FILE --reset-gripper`, which sweeps them";
/** Codes 5, 7 and 9 are left out: activating, or talking, clears them. */
const FAULTS: Readonly<Record<number, string>> = {
  8: "it is too hot; let it cool",
  10: `its supply voltage is too low; check the supply, ${REACTIVATE}`,
  11: "an automatic release is running; wait for its end",
  12: `it has an internal fault; ${REACTIVATE}`,
  13: `its activation failed; ${REACTIVATE}`,
  14: `it drew too much current; ${REACTIVATE}`,
  15: `an automatic release has run; ${REACTIVATE}`,
};

export class Robotiq implements Gripper {
  readonly #registers: Registers;
  readonly #settings: GripperSettings;
  readonly #closing = new AbortController();
  #status: Status = { stage: RESET, isGoing: false, object: MOVING, fault: 0, echo: 0 };
  #broken: string | undefined;
  #idle: Promise<unknown> = Promise.resolve();

  private constructor(registers: Registers, settings: GripperSettings) {
    this.#registers = registers;
    this.#settings = settings;
  }

  /** Only reads. Activation sweeps the fingers, so it waits for the first `grip`. */
  static async open(registers: Registers, settings: GripperSettings): Promise<Robotiq> {
    const gripper = new Robotiq(registers, settings);
    try {
      await gripper.#read();
    } catch (error) {
      await gripper.close();
      throw error;
    }
    void gripper.#poll();
    return gripper;
  }

  get place(): string {
    return this.#registers.place;
  }

  problem(): string | undefined {
    const { fault } = this.#status;
    const code = `0x0${fault.toString(16).toUpperCase()}`;
    return this.#broken ?? (FAULTS[fault] && `the gripper reports fault ${code}: ${FAULTS[fault]}`);
  }

  holding(): boolean {
    return this.#status.isGoing && this.#status.object === HOLDING;
  }

  async grip(fingers: "open" | "closed", signal: AbortSignal): Promise<void> {
    const { openPosition, speed, force } = this.#settings;
    const check = (): void => {
      signal.throwIfAborted();
      this.#check();
    };
    // Activating drops whatever is held, so an active gripper is left as it is.
    if ((await this.#read()).stage !== ACTIVATED) await this.#activate(check, check);
    const position = fingers === "open" ? openPosition : SHUT;
    await this.#command(
      { position, speed, force },
      fingers === "open" ? "open" : "close",
      check,
      (now) => now.echo === position && now.isGoing && now.object !== MOVING,
    );
    if (this.#status.object === BLOCKED_OPENING)
      throw new Fault("the gripper's fingers hit something while opening");
  }

  /** Clears a major fault. Only a person may ask for it, as the fingers sweep their whole stroke. */
  reset(): Promise<void> {
    return this.#activate(
      () => {},
      // The old code may stand until the activation has begun.
      () => this.#status.stage === RESET || this.#check(),
    );
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#idle;
    await this.#registers.close();
  }

  #check(): void {
    const problem = this.problem();
    if (problem !== undefined) throw new Fault(problem);
  }

  async #activate(checkReset: () => void, checkActivation: () => void): Promise<void> {
    await this.#command({ active: false }, "reset", checkReset, (now) => now.stage === RESET);
    await this.#command(
      { active: true },
      "activate",
      checkActivation,
      (now) => now.stage === ACTIVATED,
    );
  }

  /** A command is sent once. Whether a lost one ran cannot be known, so it is never repeated. */
  async #command(
    command: Command,
    verb: string,
    check: () => void,
    isDone: (status: Status) => boolean,
  ): Promise<void> {
    const deadline = performance.now() + this.#settings.timeoutS * 1000;
    await this.#inTurn(() => this.#registers.write(command), check);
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
    return this.#inTurn(async () => (this.#status = await this.#registers.read()));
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

  /** One request at a time, and none after the first that fails. `check` runs just before it. */
  #inTurn<T>(request: () => Promise<T>, check?: () => void): Promise<T> {
    const result = this.#idle.then(() => {
      if (this.#broken !== undefined) throw new Fault(this.#broken);
      check?.();
      return request().catch((error: unknown) => {
        this.#broken = `the gripper on ${this.place} gave no valid answer: ${messageOf(error)}`;
        throw new Fault(this.#broken);
      });
    });
    this.#idle = result.catch(() => {});
    return result;
  }
}
