import type { Command as Program } from "commander";
import { parseFields } from "../io/fields.ts";
import { writeRows } from "../runs/data.ts";
import { cityFigures } from "../tasks/city/figures.ts";
import { cityDataSettings, cityEvalSettings } from "../tasks/city/settings.ts";
import type { CitySummary } from "../tasks/city/study.ts";
import { addFlags, type Flags, FROM_FLAGS } from "./flags.ts";
import { inTerminal, JSON_HELP } from "./run-command.ts";
import { stopOnSignals } from "./signals.ts";
import { figureTable, say } from "./terminal.ts";

function inWords(summary: CitySummary): string {
  const { episodes, plannedEpisodes, status, folder } = summary;
  const title = `${episodes} of ${plannedEpisodes} episodes (${status}). Brackets are 95% intervals.`;
  return `${title}\n${figureTable([...cityFigures(summary), ["Run folder", folder]])}`;
}

function onProgress(done: number, planned: number): void {
  const tenth = (count: number): number => Math.floor((10 * count) / planned);
  if (tenth(done) > tenth(done - 1)) say(`${done}/${planned} episodes`);
}

export function addCityCommands(program: Program, data: Program): void {
  const city = program.command("city").description("see whether a model has learned a city's map");
  addFlags(
    city.command("eval").description("ask about pairs of POIs that training left out"),
    cityEvalSettings,
  )
    .option("--json", JSON_HELP)
    .action(async ({ json, ...flags }: Flags) => {
      const settings = parseFields(cityEvalSettings, flags, FROM_FLAGS);
      const { runCity } = await import("../tasks/city/study.ts");
      await inTerminal((options) => runCity(settings, { ...options, onProgress }), inWords, json);
    });

  city
    .command("score")
    .description("score a run again from its city, split and replies")
    .argument("<run>", "its folder")
    .option("--json", JSON_HELP)
    .action(async (folder: string, { json }: Flags) => {
      const score = await (await import("../tasks/city/score.ts")).scoreFolder(folder);
      console.log(json ? JSON.stringify(score, null, 2) : figureTable(cityFigures(score)));
    });

  addFlags(
    data.command("city").description("write descriptions of a city for soda city"),
    cityDataSettings,
  ).action(async (flags: Flags) => {
    const settings = parseFields(cityDataSettings, flags, FROM_FLAGS);
    const { cityRows } = await import("../tasks/city/data.ts");
    await writeRows(cityRows(settings), settings.out, stopOnSignals());
  });
}
