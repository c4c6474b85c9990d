import { once } from "node:events";
import { setTimeout } from "node:timers/promises";
import { connect, type IClientOptions, type MqttClient } from "mqtt";
import { Fault, InputError, messageOf } from "../../core/errors.ts";
import type { Broker, BrokerMessage } from "../../core/surroundings.ts";
import { readText } from "../text.ts";
import { type MqttSettings, withoutSecrets } from "./settings.ts";

const CONNECT_TIMEOUT_MS = 5000;
const KEEPALIVE_S = 5;
/** Telemetry is dropped, not queued, beyond this. */
const MAX_UNSENT_BYTES = 1_000_000;
const MAX_PAYLOAD_BYTES = 256_000;

type Certificates = Pick<MqttSettings, "mqttCa" | "mqttCert" | "mqttKey">;

function optionsFor(url: string, { mqttCa, mqttCert, mqttKey }: Certificates): IClientOptions {
  const { username, password, protocol } = new URL(url);
  if ((mqttCa ?? mqttCert ?? mqttKey) && !/^(mqtts|wss):/.test(protocol)) {
    throw new InputError("mqtt: certificates were given, but the URL is not mqtts:// or wss://");
  }
  const user = process.env.SODA_MQTT_USERNAME || decodeURIComponent(username);
  const secret = process.env.SODA_MQTT_PASSWORD || decodeURIComponent(password);
  return {
    ...(user && { username: user }),
    ...(secret && { password: secret }),
    ...(mqttCa && { ca: readText(mqttCa) }),
    ...(mqttCert && { cert: readText(mqttCert) }),
    ...(mqttKey && { key: readText(mqttKey) }),
    connectTimeout: CONNECT_TIMEOUT_MS,
    keepalive: KEEPALIVE_S,
    reconnectPeriod: 500,
    reconnectOnConnackError: true,
    queueQoSZero: false,
    log: () => {}, // its debug log would print the options, password and all
  };
}

/** A connection that reconnects by itself, and whose loss never blocks a caller or fills memory. */
export class MqttLink implements Broker {
  readonly #client: MqttClient;
  readonly #statusTopic: string | undefined;
  readonly #listeners = new Map<string, (message: BrokerMessage) => void>();
  #status: object | undefined;
  #statusInFlight = false;
  /** Telemetry messages that were not sent. */
  dropped = 0;

  private constructor(client: MqttClient, statusTopic: string | undefined) {
    this.#client = client;
    this.#statusTopic = statusTopic;
    client.on("error", () => {}); // it retries; `connected` tells
    client.on("connect", () => this.#sendStatus());
    client.on("message", (topic, payload, { retain }) => {
      if (payload.length <= MAX_PAYLOAD_BYTES)
        this.#listeners.get(topic)?.({ text: payload.toString(), retained: retain });
    });
  }

  /** With a `statusTopic`, the broker marks it offline should this process vanish. */
  static async open(url: string, settings: Certificates, statusTopic?: string): Promise<MqttLink> {
    const will =
      statusTopic &&
      ({
        topic: statusTopic,
        payload: Buffer.from('{"state":"offline"}'),
        qos: 1,
        retain: true,
      } as const);
    const options = { ...optionsFor(url, settings), ...(will && { will }) };
    let link: MqttLink | undefined;
    try {
      const client = connect(withoutSecrets(url), options);
      link = new MqttLink(client, statusTopic);
      await once(client as unknown as NodeJS.EventEmitter, "connect", {
        signal: AbortSignal.timeout(CONNECT_TIMEOUT_MS),
      });
      return link;
    } catch (error) {
      if (link) link.#client.end(true);
      const { name, code } = error as NodeJS.ErrnoException;
      throw new Fault(
        `cannot connect to ${withoutSecrets(url)}: ${name === "AbortError" ? "no answer" : messageOf(error) || code}`,
      );
    }
  }

  get connected(): boolean {
    return this.#client.connected;
  }

  /** Tells of each loss of the broker, and of each return. */
  onChange(listener: (connected: boolean) => void): void {
    this.#client.on("offline", () => listener(false)).on("connect", () => listener(true));
  }

  async subscribe(topic: string, listener: (message: BrokerMessage) => void): Promise<void> {
    this.#listeners.set(topic, listener);
    await this.#client.subscribeAsync(topic, { qos: 1 }).catch((error: unknown) => {
      throw new Fault(`the broker refused a subscription to ${topic}: ${messageOf(error)}`);
    });
  }

  publish(topic: string, value: object): void {
    if (this.connected && this.#client.stream.writableLength < MAX_UNSENT_BYTES) {
      this.#client.publish(topic, JSON.stringify(value));
    } else this.dropped += 1;
  }

  /** Retained. Only the newest is kept while one is on its way, or the broker is away. */
  setStatus(status: object): void {
    this.#status = status;
    this.#sendStatus();
  }

  async close(): Promise<void> {
    for (let left = 100; left > 0 && this.connected && this.#statusInFlight; left--)
      await setTimeout(10);
    // A proper goodbye keeps the last will from replacing the final status.
    if (this.connected && !this.#statusInFlight)
      await Promise.race([this.#client.endAsync(), setTimeout(1000, undefined, { ref: false })]);
    this.#client.end(true);
    this.#client.stream.destroy();
  }

  #sendStatus(): void {
    const status = this.#status;
    if (!status || this.#statusTopic === undefined || !this.connected || this.#statusInFlight)
      return;
    this.#statusInFlight = true;
    this.#client.publish(
      this.#statusTopic,
      JSON.stringify({ ...status, dropped: this.dropped }),
      { qos: 1, retain: true },
      () => {
        this.#statusInFlight = false;
        if (this.#status !== status) this.#sendStatus();
      },
    );
  }
}
