import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import type { Command as Program } from "commander";
import { parseFields } from "../io/fields.ts";
import { type RouteSummary, routeFigures } from "../tasks/routes/answers.ts";
import { routeSettings, tripDataSettings } from "../tasks/routes/settings.ts";
import { addFlags, type Flags, FROM_FLAGS } from "./flags.ts";
import { inTerminal, JSON_HELP } from "./run-command.ts";
import { figureTable } from "./terminal.ts";

const NO_ANSWER = {
  unreachable: "The destination is unreachable: no chain of past trips leads there.",
  no_path: "No path was found that meets the query.",
};

function inWords(summary: RouteSummary): string {
  const { path, stage, outcome, folder, tokensPerQuery } = summary;
  const details = outcome === undefined || tokensPerQuery.max ? routeFigures(summary) : [];
  const answer =
    outcome === "success" ? `${path?.join(" -> ")} (${stage})` : outcome && NO_ANSWER[outcome];
  return [answer ?? [], figureTable([...details, ["Run folder", folder]])].flat().join("\n");
}

export function addRouteCommands(program: Program, data: Program): void {
  const route = program
    .command("route")
    .description("find the most popular path from past trips")
    .argument("<file>", "a table of visits, lines of A -> B -> C, or a maze run");
  addFlags(route, routeSettings)
    .option("--json", JSON_HELP)
    .action(async (file: string, { json, ...flags }: Flags) => {
      const settings = parseFields(routeSettings, flags, FROM_FLAGS);
      const { runRoutes } = await import("../tasks/routes/study.ts");
      await inTerminal((options) => runRoutes(file, settings, options), inWords, json);
    });

  addFlags(
    data.command("trips").description("print synthetic trips for soda route"),
    tripDataSettings,
  ).action(async (flags: Flags) => {
    const settings = parseFields(tripDataSettings, flags, FROM_FLAGS);
    const { syntheticTrips } = await import("../tasks/routes/synthetic.ts");
    const lines = Readable.from(syntheticTrips(settings)).map(
      (trip: number[]) => `${trip.join(" -> ")}\n`,
    );
    await pipeline(lines, process.stdout).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== "EPIPE") throw error;
    });
  });
}
