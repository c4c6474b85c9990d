/** MJCF is MuJoCo's XML. Only numbers and our own names go into it, never a user's text. */
import type { Pose } from "../../geometry.ts";

type Attributes = Readonly<Record<string, string | number | readonly number[]>>;

export function tag(name: string, attributes: Attributes = {}, ...children: string[]): string {
  const written = Object.entries(attributes).map(
    ([key, value]) => ` ${key}="${[value].flat().join(" ")}"`,
  );
  return `<${name}${written.join("")}>${children.join("")}</${name}>`;
}

export function placed({ position, x, y }: Pose): Attributes {
  return { pos: position, xyaxes: [...x, ...y] };
}

export const STEP_S = 0.002;

/**
 * Under the default cone a held object creeps out of the fingers. So it does under the other
 * integrators, which solve for contact without the servos' damping. A sleeping piece costs little.
 */
export const OPTIONS = tag(
  "option",
  { timestep: STEP_S, integrator: "discrete", cone: "elliptic", impratio: 50 },
  tag("flag", { sleep: "enable" }),
);

/**
 * `solref` is a stiffness and a damping. Each finger sinks in by up to half a millimetre, as a
 * rubber pad does. Harder contacts chatter, and so walk a heavy object out of the fingers.
 */
export const SURFACE = { solref: [-100_000, -2000], solimp: [0.5, 0.999, 0.0005] };

export function mjcf(...sections: string[]): string {
  const compiler = tag("compiler", { angle: "radian", discardvisual: "true" });
  return tag("mujoco", {}, compiler, ...sections);
}
