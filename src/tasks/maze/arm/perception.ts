import { setTimeout } from "node:timers/promises";
import { z } from "zod";
import { Fault } from "../../../core/errors.ts";
import type { Broker, BrokerMessage, Surroundings } from "../../../core/surroundings.ts";
import { MAX_SIDE } from "../rules/grid.ts";
import type { Perception, Scene } from "./scene.ts";

const index = z
  .int()
  .min(0)
  .max(MAX_SIDE - 1);
const cell = z.tuple([index, index]);
const sceneSchema = z.object({
  object: cell.nullish(),
  target: cell,
  obstacles: z.array(cell).max(MAX_SIDE ** 2),
  /** When it was seen, in milliseconds since 1970. */
  timestampMs: z.number().optional(),
});

const FIRST_SCENE_TIMEOUT_MS = 5000;

/** The table as a camera sees it, from an MQTT topic. A bad message is ignored, so the last one ages. */
export class MqttPerception implements Perception {
  readonly #broker: Broker;
  readonly #maxAgeS: number;
  #scene: Scene | undefined;
  #seenAtMs = -Infinity;

  private constructor(broker: Broker, maxAgeS: number) {
    this.#broker = broker;
    this.#maxAgeS = maxAgeS;
  }

  static async open(
    surroundings: Surroundings,
    topic: string,
    maxAgeS: number,
  ): Promise<MqttPerception> {
    if (!surroundings.broker) throw new Fault("perception needs a broker");
    const perception = new MqttPerception(surroundings.broker, maxAgeS);
    await surroundings.broker.subscribe(topic, (message) => {
      const flaw = perception.#take(message);
      if (flaw !== undefined) surroundings.warnOnce(`ignored a message on ${topic}: ${flaw}`);
    });
    for (
      const deadline = performance.now() + FIRST_SCENE_TIMEOUT_MS;
      perception.problem() !== undefined;
      await setTimeout(10)
    ) {
      if (performance.now() > deadline)
        throw new Fault(
          `no fresh world state arrived on ${topic} in ${FIRST_SCENE_TIMEOUT_MS / 1000} s`,
        );
    }
    return perception;
  }

  scene(): Scene | undefined {
    return this.#scene;
  }

  problem(): string | undefined {
    if (!this.#broker.connected) return "the broker that supplies the world state is lost";
    return performance.now() - this.#seenAtMs > this.#maxAgeS * 1000
      ? `the world state is more than ${this.#maxAgeS} s old`
      : undefined;
  }

  /** Why the message was not taken, if it was not. */
  #take({ text, retained }: BrokerMessage): string | undefined {
    let json: unknown;
    try {
      json = JSON.parse(text);
    } catch {
      return "it is not JSON";
    }
    const { data, error } = sceneSchema.safeParse(json);
    if (!data)
      return error.issues
        .slice(0, 1)
        .map(({ path, message }) => `${path.join(".")}: ${message}`)
        .join();
    if (retained && data.timestampMs === undefined)
      return "it is retained and has no timestampMs, so its age is unknown";
    const ageMs = Date.now() - (data.timestampMs ?? Date.now());
    if (Math.abs(ageMs) > this.#maxAgeS * 1000)
      return "its timestampMs is too far from this machine's clock";
    const seenAtMs = performance.now() - Math.max(0, ageMs);
    // One that was overtaken on the way. The allowance is for the two clocks' rounding.
    if (seenAtMs < this.#seenAtMs - 5) return undefined;
    this.#scene = data;
    this.#seenAtMs = seenAtMs;
    return undefined;
  }
}
