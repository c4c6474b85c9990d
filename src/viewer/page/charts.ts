import {
  barX,
  binX,
  dot,
  type PlotOptions,
  plot,
  rectY,
  ruleY,
  type ScaleOptions,
  text,
} from "@observablehq/plot";
import type { RunView } from "../view.ts";
import { html, note } from "./dom.ts";

const BINS = 40;

function chart(title: string, options: PlotOptions): HTMLElement {
  const drawn = plot({
    width: 440,
    height: 220,
    marginLeft: 48,
    style: { fontSize: "12px" },
    marginBottom: 36,
    marginTop: 26,
    ...options,
  });
  return html("figure", {}, html("figcaption", {}, title), drawn);
}

export function charts({ outcomes, points, stride }: RunView): HTMLElement {
  const fill = "var(--blue)";
  const times = points.map(({ ms }) => Math.max(0.001, ms));
  const [least, most] = [Math.min(...times), Math.max(...times)];
  // One slow step must not squeeze all the others into a single bar.
  const type = most > 20 * least ? "log" : "linear";
  const edges = Array.from({ length: BINS + 1 }, (_, i) =>
    type === "log" ? least * (most / least) ** (i / BINS) : least + ((most - least) * i) / BINS,
  );
  const overSteps = (title: string, y: string, scale: ScaleOptions): HTMLElement =>
    chart(title, {
      x: { label: "Step of the run" },
      y: { ...scale, grid: true },
      marks: [dot(points, { x: "step", y, r: 1.6, fill, fillOpacity: 0.5 })],
    });
  const bars = { x: "count", y: "outcome" };
  const figures = [
    outcomes.length > 0 &&
      chart("Outcomes", {
        height: 50 + 34 * outcomes.length,
        marginLeft: 130,
        marginRight: 50,
        x: { axis: null },
        y: { label: null, tickSize: 0 },
        marks: [
          barX(outcomes, {
            ...bars,
            sort: { y: "-x" },
            fill: ({ failed }) => (failed ? "var(--red)" : fill),
          }),
          text(outcomes, { ...bars, text: "count", dx: 6, textAnchor: "start" }),
        ],
      }),
    points.length > 0 &&
      chart("Step latency", {
        x: { label: "ms", type },
        y: { label: "Steps", grid: true },
        marks: [
          rectY(points, { ...binX({ y: "count" }, { x: "ms", thresholds: edges }), fill }),
          ruleY([0]),
        ],
      }),
    points.length > 0 &&
      overSteps("Timeline", "ms", { label: "ms", type, zero: type === "linear" }),
    points.some(({ tokensPerS }) => tokensPerS) &&
      overSteps("Reply tokens per second of deciding", "tokensPerS", {
        label: "tokens/s",
        zero: true,
      }),
  ];
  return html(
    "section",
    {},
    html("div", { class: "charts" }, ...figures),
    stride > 1 &&
      note(`The latency charts show one step in ${stride}. The table covers every step.`),
  );
}
