import { z } from "zod";
import { MqttLink } from "../io/mqtt/link.ts";
import { type MqttSettings, withoutSecrets } from "../io/mqtt/settings.ts";
import type { Sink } from "./events.ts";
import type { Observer } from "./runtime.ts";
import type { Supervisor } from "./supervisor.ts";

const word = z
  .string()
  .trim()
  .toLowerCase()
  .pipe(z.enum(["stop", "pause", "resume", "confirm"]));
const commandSchema = z.union([
  word,
  z.object({ command: word }).transform(({ command }) => command),
]);

/** A bare word, or JSON. */
function commandIn(text: string): z.output<typeof word> | undefined {
  try {
    return commandSchema.safeParse(/^\s*[{"]/.test(text) ? JSON.parse(text) : text).data;
  } catch {
    return undefined;
  }
}

/** Publishes a run under `PREFIX/`, and takes commands from `PREFIX/command`. */
export async function openMqtt(
  url: string,
  settings: MqttSettings,
  supervisor: Supervisor,
  emit: Sink,
): Promise<Observer> {
  const prefix = settings.mqttTopic;
  const link = await MqttLink.open(url, settings, `${prefix}/status`);
  const obey = (text: string, retained: boolean): void => {
    const command = commandIn(text);
    if (retained) supervisor.warnOnce("ignored a retained MQTT command: it may be days old");
    else if (!command)
      supervisor.warnOnce("ignored an MQTT command that is not stop, pause, resume or confirm");
    else if (command === "stop") supervisor.stop("MQTT");
    else if (command === "pause") supervisor.pause();
    else if (!settings.mqttAllowMotion)
      supervisor.warnOnce(
        `ignored MQTT ${command}: it starts motion, which needs --mqtt-allow-motion`,
      );
    else supervisor.answer(command);
  };
  try {
    await link.subscribe(`${prefix}/command`, ({ text, retained }) => obey(text, retained));
  } catch (error) {
    await link.close();
    throw error;
  }

  link.onChange((connected) => {
    const message = connected
      ? "the MQTT broker is back"
      : `lost the MQTT broker at ${withoutSecrets(url)}; until it is back nothing is published, and no stop or pause can arrive through it`;
    emit({ type: "notice", message });
  });

  const progress = { episodes: 0, plannedEpisodes: 0 };
  const sink: Sink = (event) => {
    if (event.type === "start")
      Object.assign(progress, {
        episodes: event.episodesDone,
        plannedEpisodes: event.run.plannedEpisodes,
      });
    if (event.type === "step") link.publish(`${prefix}/steps`, event.step);
    if (event.type === "call") link.publish(`${prefix}/steps`, event.call);
    if (event.type === "episode") {
      link.publish(`${prefix}/episodes`, event.episode);
      progress.episodes += 1;
    }
    if (event.type === "start" || event.type === "episode" || event.type === "status")
      link.setStatus({ ...supervisor.status, ...progress });
    if (event.type === "end") {
      link.publish(`${prefix}/summary`, event.summary);
      link.setStatus({ state: event.summary.status, fault: event.summary.fault, ...progress });
    }
  };
  return { broker: link, sink, close: () => link.close() };
}
