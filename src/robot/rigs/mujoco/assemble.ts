import { posix } from "node:path";
import type { MainModule } from "@mujoco/mujoco";
import { tag } from "./mjcf.ts";

export interface Mjcf {
  /** Its path from the machine's folder. */
  readonly file: string;
  readonly xml: string;
}

/**
 * Writes the two models into `folder` of the module's file system, the gripper attached at the
 * arm's site `attachment_site`. The gripper has one actuator, and boxes `left_pad1` and
 * `right_pad1`. It is done in the text because MuJoCo's bindings never free an `MjSpec`.
 */
export function assemble({ FS }: MainModule, folder: string, arm: Mjcf, gripper: Mjcf): string {
  const site = /<site\s([^>]*?)name="attachment_site"([^>]*?)(\/>|><\/site>)/;
  if (!site.test(arm.xml)) throw new Error("it lacks attachment_site");
  const attach = tag("attach", { model: "gripper", body: "base_mount", prefix: "gripper/" });
  const asset = tag(
    "asset",
    {},
    tag("model", { name: "gripper", file: `${folder}/${gripper.file}` }),
  );
  const armXml = arm.xml
    .replace(site, `$&<frame $1$2>${attach}</frame>`)
    .replace("<worldbody", `${asset}$&`);
  for (const { file, xml } of [{ ...arm, xml: armXml }, gripper]) {
    FS.mkdirTree(posix.dirname(`${folder}/${file}`), undefined);
    // The scene's options hold, and MuJoCo warns of each that a part sets otherwise.
    FS.writeFile(`${folder}/${file}`, xml.replace(/<option[^>]*\/>/, ""));
  }
  return `${folder}/${arm.file}`;
}
