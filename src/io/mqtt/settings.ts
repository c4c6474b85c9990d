import type { z } from "zod";
import { toggle } from "../fields.ts";
import { setting, text } from "../flag-help.ts";

/** A refinement's message never repeats the value, which here may hold a password. */
const isBrokerUrl = (url: string): boolean => URL.canParse(url) && /^(mqtt|ws)s?:\/\/./i.test(url);

export const topic = (): z.ZodString =>
  text().refine((name) => !/[#+\0]/.test(name), "a topic here cannot hold # or +");

export const mqttSettings = {
  mqtt: setting(
    text().refine(isBrokerUrl, "expected a URL like mqtt://host:1883 or mqtts://host").optional(),
    {
      value: "url",
      text: "an MQTT broker to report to and take commands from; credentials go in SODA_MQTT_USERNAME and SODA_MQTT_PASSWORD",
    },
  ),
  mqttTopic: setting(topic().default("soda"), {
    value: "prefix",
    text: "the prefix of the MQTT topics",
  }),
  mqttCa: setting(text().optional(), {
    value: "file",
    text: "the broker's certificate authority, as a PEM file",
    input: true,
  }),
  mqttCert: setting(text().optional(), {
    value: "file",
    text: "a client certificate, as a PEM file",
    input: true,
  }),
  mqttKey: setting(text().optional(), {
    value: "file",
    text: "the client certificate's key, as a PEM file",
    input: true,
  }),
  mqttAllowMotion: setting(toggle().default(false), {
    text: "obey the MQTT commands resume and confirm, which start motion",
  }),
};

export type MqttSettings = z.output<z.ZodObject<typeof mqttSettings>>;

/** The only form of a broker's URL that may be shown or stored. */
export function withoutSecrets(url: string): string {
  const { protocol, host, pathname } = new URL(url);
  return `${protocol}//${host}${pathname}`;
}
