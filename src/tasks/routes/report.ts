import { existsSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { readText } from "../../io/text.ts";
import { readEpisodes } from "../../records/read-episodes.ts";
import { pageHtml } from "../../viewer/html.ts";
import { type RouteAnswer, routeFigures, scoreOf } from "./answers.ts";

const LISTED_ROUTES = 2000;

export async function routeReportHtml(folder: string): Promise<string> {
  const answers: RouteAnswer[] = [];
  for await (const { record } of readEpisodes(folder))
    if (record) answers.push(record as unknown as RouteAnswer);
  const file = join(folder, "network.json");
  return pageHtml({
    runs: [],
    routes: {
      figures: {
        title: basename(resolve(folder)),
        head: ["Measure", "Value"],
        rows: routeFigures(scoreOf(answers)),
      },
      network: existsSync(file) ? JSON.parse(readText(file, 64)) : { pois: [], edges: [] },
      routes: answers.slice(0, LISTED_ROUTES).map(({ from, to, path, stage, outcome }) => ({
        label: `${from} to ${to}: ${path ? stage : outcome}`,
        path: path ?? [],
      })),
    },
  });
}
