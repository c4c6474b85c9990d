import type { Command as Program } from "commander";
import type { Panel } from "../viewer/panels.ts";

export function addRouteCommands(program: Program): void {
  program.command("route");
}

export async function routePanels(_folder: string): Promise<Panel[]> {
  return [];
}
