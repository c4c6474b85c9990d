/** The city as the report draws it. Coordinates are kilometres east and north. */

import { type Chart, type Choice, ENDS, type Gallery, type Mark, XY } from "../../core/picture.ts";
import type { City, Poi, Point } from "./city.ts";
import { endOf, waypoints } from "./legs.ts";
import { Navigator } from "./navigator.ts";
import { parseLegs } from "./parse.ts";
import type { ProbeResults } from "./probes.ts";
import type { Asked, CityRecord } from "./record.ts";
import { impliedStart } from "./route-metrics.ts";
import { isShortest } from "./score.ts";
import { bothWays, type Pair } from "./split.ts";
import { turnCounts } from "./turns.ts";

const LISTED_ROUTES = 3000;
const SHOWN_CHARACTERS = 2000;

function map({ size }: City, title: string, marks: Mark[], more: object = {}): Chart {
  const domain = [-0.06 * size, 1.06 * size];
  const frame = { width: 480, height: 480, margin: 36, style: { fontSize: "12px" } };
  return {
    title,
    marks,
    options: {
      ...frame,
      x: { domain, label: "km east" },
      y: { domain, label: "km north" },
      ...more,
    },
  };
}

function roadMark({ roads, size }: City): Mark {
  const speeds = roads.map(({ speed }) => speed);
  const [slowest, fastest] = [Math.min(...speeds), Math.max(...speeds)];
  const rows = roads.map(({ axis, at, speed }) => ({
    ...(axis === "x" ? { x1: at, y1: 0, x2: at, y2: size } : { x1: 0, y1: at, x2: size, y2: at }),
    width: (0.3 + 3.5 * ((speed - slowest) / (fastest - slowest)) ** 2) * Math.min(1, 30 / size),
  }));
  return {
    kind: "link",
    rows,
    options: { ...ENDS, stroke: "var(--faint)", strokeOpacity: 0.3, strokeWidth: "width" },
  };
}

export function mapGallery({ city, split }: CityRecord, probes: ProbeResults | undefined): Gallery {
  const heldOut = new Set(split.heldOut.map(({ name }) => name));
  const dots = (places: readonly Poi[]): Mark[] =>
    [false, true].map((isHeldOut) => ({
      kind: "dot",
      rows: places.filter(({ name }) => heldOut.has(name) === isHeldOut),
      options: {
        ...XY,
        r: places.length > 300 ? 2 : 3.5,
        title: "name",
        symbol: isHeldOut ? "square" : "circle",
        fill: isHeldOut ? "var(--red)" : "var(--blue)",
      },
    }));
  const probedMap = (title: string, read: Readonly<Record<string, readonly number[]>>): Chart => {
    const rows = city.pois.map((poi) => {
      const [x = Number.NaN, y = Number.NaN] = read[poi.name] ?? [];
      return { ...poi, x, y, x1: poi.x, y1: poi.y, x2: x, y2: y };
    });
    const errors: Mark = {
      kind: "link",
      rows,
      options: { ...ENDS, stroke: "var(--faint)", strokeOpacity: 0.5 },
    };
    return map(city, title, [errors, ...dots(rows)]);
  };
  const probed = probes?.probes.coordinates;
  return {
    title: "Maps",
    note: `A city of ${city.size}×${city.size} km with ${city.pois.length} POIs. Faster roads are wider, and squares are held-out POIs. ${
      probed
        ? "A line runs from each POI's true place to where an MLP probe, fitted without it, puts it."
        : "To add the probed map, write this run's probes.json with soda-trainer probe."
    }`,
    charts: [
      map(city, "True map", [roadMark(city), ...dots(city.pois)]),
      ...(probed
        ? [
            probedMap("Probed map", probed.model.mlp.predictions),
            probedMap("Probed map of the untrained control", probed.control.mlp.predictions),
          ]
        : []),
    ],
  };
}

export function routeGallery({ city, steps }: CityRecord, navigator: Navigator): Gallery {
  const line = (rows: readonly Point[], options: Mark["options"]): Mark => ({
    kind: "line",
    rows,
    options: { ...XY, ...options },
  });
  const choiceOf = (step: Asked): Choice & { rank: number } => {
    const { pair, prefill = "", reply, perturbation } = step;
    const [before, legs] = [parseLegs(prefill), parseLegs(reply)];
    const from = endOf(pair[0], before);
    const truth = navigator.route(from, pair[1]);
    const isRight = isShortest(step, truth);
    const detour = perturbation ? `, after a wrong ${perturbation}` : "";
    const taken = waypoints(perturbation ? from : impliedStart(city, legs, from), legs);
    return {
      title: `${pair[0].name} to ${pair[1].name}${detour}: ${isRight ? "shortest" : "wrong"}`,
      rank: 2 * Number(isRight) + Number(Boolean(perturbation)),
      marks: [
        line(waypoints(from, truth), {
          stroke: "var(--green)",
          strokeWidth: 9,
          strokeOpacity: 0.45,
        }),
        line(waypoints(pair[0], before), {
          stroke: "var(--amber)",
          strokeWidth: 3,
          strokeDasharray: "6 6",
        }),
        line(taken, { stroke: "var(--blue)", strokeWidth: 3, markerEnd: "arrow" }),
        { kind: "dot", rows: pair, options: { ...XY, r: 5, fill: "var(--ink)" } },
        {
          kind: "text",
          rows: pair,
          options: { ...XY, text: "name", dy: -14, fill: "var(--ink)", stroke: "var(--page)" },
        },
      ],
      texts: [
        ["Given", prefill.slice(-SHOWN_CHARACTERS).trim()],
        ["Reply", reply.slice(0, SHOWN_CHARACTERS).trim()],
      ],
    };
  };
  return {
    title: "Routes",
    note: "The wide band is the quickest route, and the arrow the reply. Dashes lead up to the end of a detour. Wrong test routes are listed first, then wrong detours.",
    charts: [map(city, "Roads", [roadMark(city)])],
    choices: steps
      .filter(({ question }) => question === "route" || question === "detour")
      .map(choiceOf)
      .sort((a, b) => a.rank - b.rank)
      .slice(0, LISTED_ROUTES),
  };
}

export function turnGallery({ city, split, steps }: CityRecord, navigator: Navigator): Gallery {
  const side = city.size + 1;
  const heatMap = (title: string, pairs: readonly Pair[]): Chart => {
    const counts = turnCounts(city, navigator, pairs);
    const rows = counts.flatMap((turns, i) => {
      const [x, y] = [i % side, Math.floor(i / side)];
      return turns > 0 ? { x1: x - 0.5, y1: y - 0.5, x2: x + 0.5, y2: y + 0.5, turns } : [];
    });
    // In steps, since the legend of a smooth scale is an image, which the page may not load.
    const most = Math.max(...counts);
    const domain = [...new Set([0.02, 0.1, 0.25, 0.5].map((share) => 1 + Math.ceil(share * most)))];
    // More turns stand out more from the page, whether it is light or dark.
    const range = [0, ...domain].map(
      (_, i) => `color-mix(in srgb, var(--blue) ${20 + (80 * i) / domain.length}%, var(--page))`,
    );
    return map(
      city,
      title,
      [{ kind: "rect", rows, options: { ...ENDS, fill: "turns", title: "turns" } }],
      {
        color: { type: "threshold", domain, range, legend: true, label: "Turns" },
      },
    );
  };
  const asked = steps.filter(({ question }) => question === "route").map(({ pair }) => pair);
  return {
    title: "Turning points",
    charts: [
      heatMap("Training routes", bothWays(split.trainRoutes)),
      heatMap("Evaluated routes", asked),
    ],
  };
}
