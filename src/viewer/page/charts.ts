import { barX, binX, dot, type PlotOptions, plot, rectY, ruleY, text } from "@observablehq/plot";
import type { RunView } from "../view.ts";
import { html, note } from "./dom.ts";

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
  const overSteps = (title: string, y: string, label: string): HTMLElement =>
    chart(title, {
      x: { label: "Step of the run" },
      y: { label, grid: true },
      marks: [ruleY([0]), dot(points, { x: "step", y, r: 1.6, fill, fillOpacity: 0.5 })],
    });
  const bars = { x: "count", y: "outcome" };
  const figures = [
    outcomes.length > 0 &&
      chart("Outcomes", {
        height: 50 + 34 * outcomes.length,
        marginLeft: 110,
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
        x: { label: "ms" },
        y: { label: "Steps", grid: true },
        marks: [
          rectY(points, { ...binX({ y: "count" }, { x: "ms", thresholds: 40 }), fill }),
          ruleY([0]),
        ],
      }),
    points.length > 0 && overSteps("Timeline", "ms", "ms"),
    points.some(({ tokensPerS }) => tokensPerS) &&
      overSteps("Reply tokens per second of deciding", "tokensPerS", "tokens/s"),
  ];
  return html(
    "section",
    {},
    html("div", { class: "charts" }, ...figures),
    stride > 1 &&
      note(`The latency charts show one step in ${stride}. The table covers every step.`),
  );
}
