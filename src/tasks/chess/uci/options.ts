/** UCI's options. Each is a setting, and its default is what the flags gave. */
import { availableParallelism } from "node:os";
import { canonicalKey } from "../../../io/fields.ts";
import { BUNDLED_MODEL } from "../model.ts";
import { MAX_OVERHEAD_MS, type UciSettings, uciSettings } from "./settings.ts";

const EMPTY = "<empty>";

interface Option {
  readonly type: "string" | "check" | "spin" | "combo";
  readonly range?: string;
  /** An option without a key is accepted and has no effect. */
  readonly key?: keyof UciSettings;
  /** UCI's spelling of a setting that is not given. */
  readonly unset?: string;
}

const OPTIONS: Readonly<Record<string, Option>> = {
  Model: { type: "string", key: "model", unset: BUNDLED_MODEL },
  Guard: { type: "combo", key: "guard", range: "var constrained var retry var strict" },
  Temperature: { type: "string", key: "temperature" },
  Seed: { type: "string", key: "seed" },
  "Max Tokens": { type: "spin", key: "maxTokens", range: "min 1 max 131072" },
  Threads: { type: "spin", key: "threads", range: "min 0 max 512", unset: "0" },
  "Move Overhead": { type: "spin", key: "moveOverhead", range: `min 0 max ${MAX_OVERHEAD_MS}` },
  Score: { type: "check", key: "score" },
  // lichess-bot's default configuration sets these, and it stops at an undeclared option.
  Hash: { type: "spin", range: "min 1 max 33554432", unset: "16" },
  SyzygyPath: { type: "string", unset: EMPTY },
  UCI_ShowWDL: { type: "check", unset: "false" },
};

export function declareOptions(settings: UciSettings): string[] {
  return Object.entries(OPTIONS).map(([name, { type, range, key, unset = "" }]) => {
    const value = String((key && settings[key]) ?? unset);
    return `option name ${name} type ${type} default ${value}${range ? ` ${range}` : ""}`;
  });
}

/** The settings after `setoption` with these arguments, or what is wrong with them. */
export function readOption(text: string, settings: UciSettings): UciSettings | string {
  const [, written = "", value = ""] = /^name\s+(.+?)(?:\s+value(?:\s+(.*))?)?$/.exec(text) ?? [];
  const name = canonicalKey(written, Object.keys(OPTIONS));
  if (!Object.hasOwn(OPTIONS, name)) return `there is no option ${JSON.stringify(written)}`;
  const { key, unset } = OPTIONS[name] ?? {};
  if (!key) return settings;
  const given = ["", EMPTY, unset].includes(value) ? undefined : value;
  const { data, error } = uciSettings.safeParse({ ...settings, [key]: given });
  if (!data) return `${name}: ${error.issues[0]?.message}, got ${JSON.stringify(value)}`;
  // Hosts set Threads blindly, and llama.cpp crawls with more threads than cores.
  return key === "threads" && data.threads
    ? { ...data, threads: Math.min(data.threads, availableParallelism()) }
    : data;
}
