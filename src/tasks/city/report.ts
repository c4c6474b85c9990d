import type { Panel, Table } from "../../core/picture.ts";
import { PERTURBATIONS } from "./detours.ts";
import { fixed, shareFigure } from "./figures.ts";
import { mapGallery, routeGallery, turnGallery } from "./maps.ts";
import { Navigator } from "./navigator.ts";
import { type ProbeResults, readProbes } from "./probes.ts";
import { readRecord } from "./record.ts";
import type { CityScore } from "./score.ts";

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

export async function cityPanels(folder: string, score: CityScore): Promise<Panel[]> {
  const record = await readRecord(folder);
  const navigator = new Navigator(record.city);
  const probes = readProbes(folder);
  return [
    mapGallery(record, probes),
    routeGallery(record, navigator),
    turnGallery(record, navigator),
    frequencyTable(score),
    ...(probes ? probeTables(probes) : []),
  ];
}
