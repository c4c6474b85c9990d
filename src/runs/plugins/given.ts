import type { BodyDriver } from "./body.ts";
import type { PluginModel } from "./model.ts";
import type { Plugin } from "./plugin.ts";
import { BUILT_IN_POLICIES, type PolicyFunction } from "./policy.ts";

/** The settings in which a program may give a part itself, in place of its name. */
export interface GivenParts<State = unknown> {
  policy?:
    | "model"
    | "chain"
    | "solver"
    | "random"
    | (string & {})
    | PolicyFunction<State>
    | undefined;
  body?: string | BodyDriver | undefined;
  model?: string | PluginModel | undefined;
}

/** Each part that is given as itself becomes a plug-in, and its setting becomes its name. */
export function partsIn(settings: GivenParts): {
  named: Record<string, unknown>;
  plugins: Plugin[];
} {
  const { policy, body, model } = settings;
  const named: Record<string, unknown> = { ...settings };
  const plugins: Plugin[] = [];
  if (typeof policy === "function") {
    const isFree =
      /^[a-z]\w*$/i.test(policy.name) && !Object.hasOwn(BUILT_IN_POLICIES, policy.name);
    const name = isFree ? policy.name : "function";
    named.policy = name;
    plugins.push({ policies: { [name]: policy } });
  }
  if (typeof body === "object") {
    named.body = "object";
    plugins.push({ bodies: { object: body } });
  }
  if (typeof model === "object") {
    named.model = `object:${model.name ?? "model"}`;
    plugins.push({ models: { object: { open: () => model } } });
  }
  return { named, plugins };
}
