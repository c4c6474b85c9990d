import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Choice, ENDS, type Gallery, XY } from "../../core/picture.ts";
import { readText } from "../../io/text.ts";
import { type RouteAnswer, readAnswers } from "./answers.ts";
import type { Network } from "./network.ts";

const LISTED_ROUTES = 2000;

export async function routeGallery(folder: string): Promise<Gallery> {
  const file = join(folder, "network.json");
  const network: Network = existsSync(file)
    ? JSON.parse(readText(file, 64))
    : { pois: [], edges: [] };
  const pois = new Map(network.pois.map((poi) => [poi.id, poi]));
  const span = (from: string | undefined, to: string): object => {
    const [a, b] = [pois.get(from ?? ""), pois.get(to)];
    return { x1: a?.x, y1: a?.y, x2: b?.x, y2: b?.y };
  };
  const busiest = network.edges[0]?.count ?? 1;
  const edges = network.edges.map(({ from, to, count }) => ({
    ...span(from, to),
    width: 0.4 + 5 * Math.sqrt(count / busiest),
  }));
  const choiceOf = ({ from, to, path: found, stage, outcome }: RouteAnswer): Choice => {
    const path = found ?? [];
    // One far POI would otherwise squeeze a whole city centre into a corner.
    const around = (key: "x" | "y"): object => {
      const values = path.flatMap((id) => pois.get(id)?.[key] ?? []);
      const [low, high] = [Math.min(...values), Math.max(...values)];
      const margin = 0.3 * (high - low);
      return { axis: null, ...(margin > 0 && { domain: [low - margin, high + margin] }) };
    };
    const legs = path.slice(1).map((next, i) => span(path[i], next));
    return {
      title: `${from} to ${to}: ${found ? stage : outcome}`,
      marks: [
        {
          kind: "arrow",
          rows: legs,
          options: { ...ENDS, stroke: "var(--red)", strokeWidth: 3, inset: 6, bend: 8 },
        },
      ],
      zoom: { x: around("x"), y: around("y") },
      texts: [["Path", path.map((id) => pois.get(id)?.name ?? id).join(" → ") || "No path"]],
    };
  };
  const names = {
    ...XY,
    text: "name",
    dy: -14,
    fill: "var(--ink)",
    stroke: "var(--page)",
    fontSize: 13,
  };
  return {
    title: "Route",
    note: "Dots grow with visits and lines with trips; a large network shows its busiest part. Arrows are the route.",
    charts: [
      {
        title: "Network",
        options: {
          width: 900,
          height: 640,
          margin: 40,
          x: { axis: null },
          y: { axis: null },
          r: { range: [2, 11] },
        },
        marks: [
          {
            kind: "link",
            rows: edges,
            options: { ...ENDS, stroke: "var(--faint)", strokeOpacity: 0.2, strokeWidth: "width" },
          },
          { kind: "dot", rows: network.pois, options: { ...XY, r: "visits", fill: "var(--blue)" } },
          { kind: "text", rows: network.pois, options: names },
        ],
      },
    ],
    choices: (await readAnswers(folder)).slice(0, LISTED_ROUTES).map(choiceOf),
  };
}
