import { basename, resolve } from "node:path";
import type { CityRoute, CityView } from "../../viewer/city-view.ts";
import { pageHtml } from "../../viewer/html.ts";
import type { Table } from "../../viewer/view.ts";
import { PERTURBATIONS } from "./detours.ts";
import { cityFigures, fixed, shareFigure } from "./figures.ts";
import { endOf, waypoints } from "./legs.ts";
import { Navigator } from "./navigator.ts";
import { parseLegs } from "./parse.ts";
import { type ProbeResults, readProbes } from "./probes.ts";
import { type Asked, type CityRecord, readRecord } from "./record.ts";
import { impliedStart } from "./route-metrics.ts";
import { type CityScore, isShortest, scoreCity } from "./score.ts";
import { bothWays } from "./split.ts";
import { turnCounts } from "./turns.ts";

const LISTED_ROUTES = 3000;
const SHOWN_CHARACTERS = 2000;

function frequencyTable({ byTurnFrequency }: CityScore): Table {
  return {
    title: "Recovery by turning-point frequency",
    head: ["Wrong", "Turns, at least", "Detours", "FSA", "SA", "DD (km)", "Shortest from there"],
    rows: PERTURBATIONS.flatMap((kind) =>
      byTurnFrequency.map(({ minTurns, [kind]: score }) => [
        kind,
        String(minTurns),
        String(score.firstStep.of),
        shareFigure(score.firstStep.rate),
        shareFigure(score.subsequentAccuracy),
        fixed(score.destinationDeviationKm),
        shareFigure(score.shortest.rate),
      ]),
    ),
    note: "A row keeps the detours that start and end where that many training routes turn.",
  };
}

function probeTables({ probes, checkpoint }: ProbeResults): Table[] {
  const entries = Object.entries(probes);
  const fits = entries.flatMap(([name, { model, control }]) =>
    Object.keys(model.linear.targets).map((target) => [
      `${name}: ${target}`,
      ...[model.linear, model.mlp, control.linear, control.mlp].map(({ targets }) => {
        const { r2 = null, mae = null } = targets[target] ?? {};
        return `${fixed(r2, 3)} (${fixed(mae)})`;
      }),
    ]),
  );
  const consistency = (["distance", "angle"] as const).map((kind) => [
    kind,
    ...[probes.coordinates?.model, probes.coordinates?.control].map((side) => {
      const { pearson = null, spearman = null } = side?.consistency?.[kind] ?? {};
      return `${fixed(pearson, 3)}, ${fixed(spearman, 3)}`;
    }),
  ]);
  return [
    {
      title: "Probes",
      head: ["Target", "Linear", "MLP", "Control, linear", "Control, MLP"],
      rows: fits,
      note: `R² (mean absolute error) on rows that the probe was not fitted to, from ${checkpoint}.`,
    },
    {
      title: "Hidden states against the map",
      head: ["Consistency of", "Model", "Control"],
      rows: consistency,
      note: "Pearson and Spearman correlations, over triples of POIs.",
    },
  ];
}

/** Wrong routes come first. */
function routesOf({ city, steps }: CityRecord, navigator: Navigator): CityRoute[] {
  const routeOf = (step: Asked): CityRoute => {
    const { pair, prefill = "", reply, perturbation } = step;
    const [before, legs] = [parseLegs(prefill), parseLegs(reply)];
    const from = endOf(pair[0], before);
    const truth = navigator.route(from, pair[1]);
    const isRight = isShortest(step, truth);
    const detour = perturbation ? `, after a wrong ${perturbation}` : "";
    return {
      label: `${pair[0].name} to ${pair[1].name}${detour}: ${isRight ? "shortest" : "wrong"}`,
      isRight,
      ends: pair,
      before: waypoints(pair[0], before),
      truth: waypoints(from, truth),
      taken: waypoints(perturbation ? from : impliedStart(city, legs, from), legs),
      prefill: prefill.slice(-SHOWN_CHARACTERS),
      reply: reply.slice(0, SHOWN_CHARACTERS),
    };
  };
  return steps
    .filter(({ question }) => question === "route" || question === "detour")
    .slice(0, LISTED_ROUTES)
    .map(routeOf)
    .sort((a, b) => Number(a.isRight) - Number(b.isRight));
}

export async function cityReportHtml(folder: string): Promise<string> {
  const record = await readRecord(folder);
  const { city, split, steps } = record;
  const navigator = new Navigator(city);
  const score = scoreCity(record, navigator);
  const probes = readProbes(folder);
  const probed = probes?.probes.coordinates;
  const asked = steps.filter(({ question }) => question === "route").map(({ pair }) => pair);
  const view: CityView = {
    name: basename(resolve(folder)),
    figures: { title: "Scores", head: ["Measure", "Value"], rows: cityFigures(score) },
    tables: [frequencyTable(score), ...(probes ? probeTables(probes) : [])],
    ...city,
    heldOut: split.heldOut.map(({ name }) => name),
    probed: probed && {
      model: probed.model.mlp.predictions,
      control: probed.control.mlp.predictions,
    },
    routes: routesOf(record, navigator),
    turns: {
      training: turnCounts(city, navigator, bothWays(split.trainRoutes)),
      evaluated: turnCounts(city, navigator, asked),
    },
  };
  return pageHtml({ runs: [], city: view });
}
