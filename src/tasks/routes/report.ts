import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Choice, ENDS, type Gallery, type Mark, type Recap, XY } from "../../core/picture.ts";
import { readText } from "../../io/text.ts";
import type { StoredEpisode } from "../../records/read-episodes.ts";
import { type RouteAnswer, readAnswers } from "./answers.ts";
import type { Network } from "./network.ts";

const LISTED_ROUTES = 2000;

/** The query, the path and, when evaluating, the truth that its F1 is against. */
function answerLines(answer: RouteAnswer, nameOf = (id: string): string => id): [string, string][] {
  const { from, to, through, avoid, stops, path, truth, f1 } = answer;
  const lines: [string, string][] = [
    [
      "Query",
      `${nameOf(from)} to ${nameOf(to)}${stops === undefined ? "" : `, in ${stops} stops`}`,
    ],
    ["Through", through.map(nameOf).join(", ")],
    ["Avoid", avoid.map(nameOf).join(", ")],
    ["Path", path?.map(nameOf).join(" → ") ?? "No path"],
    ["True path", truth?.map(nameOf).join(" → ") ?? ""],
    ["F1", f1?.toFixed(3) ?? ""],
  ];
  return lines.filter(([, text]) => text !== "");
}

export const routeRecap = ({ record }: StoredEpisode): Recap =>
  record?.from === undefined ? {} : { lines: answerLines(record as unknown as RouteAnswer) };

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
  const choiceOf = (answer: RouteAnswer): Choice => {
    const { from, to, path: found, stage, outcome, through, avoid, truth = [], f1 } = answer;
    const path = found ?? [];
    // One far POI would otherwise squeeze a whole city centre into a corner.
    const around = (key: "x" | "y"): object => {
      const values = [...path, ...truth, ...avoid].flatMap((id) => pois.get(id)?.[key] ?? []);
      const [low, high] = [Math.min(...values), Math.max(...values)];
      const margin = 0.3 * (high - low);
      return { axis: null, ...(margin > 0 && { domain: [low - margin, high + margin] }) };
    };
    const legs = (ids: readonly string[]): object[] =>
      ids.slice(1).map((next, i) => span(ids[i], next));
    const ringed = (ids: readonly string[], symbol: string, stroke: string): Mark => ({
      kind: "dot",
      rows: ids.flatMap((id) => pois.get(id) ?? []),
      options: { ...XY, r: 16, symbol, stroke, strokeWidth: 3 },
    });
    return {
      title: `${from} to ${to}: ${found ? stage : outcome}${f1 === undefined ? "" : `, F1 ${f1.toFixed(2)}`}`,
      marks: [
        {
          kind: "link",
          rows: legs(truth),
          options: { ...ENDS, stroke: "var(--green)", strokeWidth: 9, strokeOpacity: 0.45 },
        },
        ringed(through, "circle", "var(--amber)"),
        ringed(avoid, "times", "var(--red)"),
        {
          kind: "arrow",
          rows: legs(path),
          options: { ...ENDS, stroke: "var(--red)", strokeWidth: 3, inset: 6, bend: 8 },
        },
      ],
      zoom: { x: around("x"), y: around("y") },
      texts: answerLines(answer, (id) => pois.get(id)?.name ?? id),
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
    note: "Dots grow with visits and lines with trips; a large network shows its busiest part. Arrows are the route, and a wide band the true path. A ring must be passed, and a cross avoided.",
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
