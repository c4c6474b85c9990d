import type { MainModule, MjModel } from "@mujoco/mujoco";
import { type Layout, layoutXml } from "./layout.ts";
import type { Machine, Mjcf } from "./machine.ts";

interface Handle {
  delete(): void;
}

/** One model of the table, with the arm on it and the gripper on the arm. The caller deletes it. */
export function compile(mujoco: MainModule, machine: Machine, layout: Layout): MjModel {
  const { mjOBJ_BODY, mjOBJ_SITE } = mujoco.mjtObj;
  const handles: Handle[] = [];
  const kept = <Kept extends Handle>(handle: Kept | undefined, what = "a part"): Kept => {
    if (!handle) throw new Error(`it lacks ${what}`);
    handles.push(handle);
    return handle;
  };
  try {
    const scene = kept(mujoco.parseXMLString(layoutXml(layout)));
    const attach = (
      site: string,
      { xml, folder = "" }: Mjcf,
      root: string,
      prefix: string,
    ): void => {
      const part = kept(mujoco.parseXMLString(xml));
      part.modelfiledir = folder;
      // The scene's options hold. MuJoCo prints a warning for each that a part sets otherwise.
      const { integrator, impratio, cone, timestep } = kept(scene.option);
      Object.assign(kept(part.option), { integrator, impratio, cone, timestep });
      const socket = kept(mujoco.mjs_findElement(scene, mjOBJ_SITE, site), site);
      const plug = kept(mujoco.mjs_findElement(part, mjOBJ_BODY, root), root);
      kept(mujoco.mjs_attach(socket, plug, prefix, ""), `a way to attach ${root}`);
    };
    attach("mount", machine.arm, "base", "arm/");
    attach("arm/attachment_site", machine.gripper, "base_mount", "gripper/");
    return mujoco.mj_compile(scene);
  } finally {
    for (const handle of handles.toReversed()) handle.delete();
  }
}
