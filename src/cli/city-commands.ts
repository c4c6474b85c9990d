import type { Command as Program } from "commander";
import type { Panel } from "../viewer/panels.ts";

export function addCityCommands(program: Program): void {
  program.command("city");
}

export async function cityPanels(_folder: string): Promise<Panel[]> {
  return [];
}
