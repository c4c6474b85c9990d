/** A run's own charts. Every mark is a link to its steps. */
import {
  barX,
  dot,
  type PlotOptions,
  plot,
  rect,
  ruleY,
  type ScaleOptions,
  text,
} from "@observablehq/plot";
import type { RunView, Timed } from "../view.ts";
import { fitted, html, note } from "./dom.ts";
import { here, linkTo } from "./place.ts";

const fill = "var(--blue)";

function chart(title: string, options: PlotOptions): HTMLElement {
  const drawn = plot({
    width: fitted(440),
    height: 220,
    marginLeft: 48,
    style: { fontSize: "12px" },
    marginBottom: 36,
    marginTop: 26,
    ...options,
  });
  // There are thousands of dots, and the keys reach each step through the list.
  for (const link of drawn.querySelectorAll("[aria-label=dot] a"))
    link.setAttribute("tabindex", "-1");
  return html("figure", {}, html("figcaption", {}, title), drawn);
}

const linkToStep = ({ episode, step }: Timed): string => linkTo({ run: here().run, episode, step });
const stepInWords = ({ episode, step, ms }: Timed): string =>
  `episode ${episode}, step ${step}: ${ms} ms`;

function outcomeChart(outcomes: RunView["outcomes"]): HTMLElement {
  const href = ({ outcome }: { outcome: string }): string =>
    linkTo({ run: here().run, filter: outcome });
  const bars = { x: "count", y: "outcome", href };
  return chart("Outcomes", {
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
  });
}

export function charts({ outcomes, latencies }: RunView): HTMLElement | undefined {
  const { points, stride, bins, scale: type } = latencies;
  if (outcomes.length + points.length === 0) return undefined;
  const overSteps = (title: string, y: string, scale: ScaleOptions): HTMLElement =>
    chart(title, {
      x: { label: "Step of the run", ticks: 5 },
      y: { ...scale, grid: true },
      marks: [
        dot(points, {
          x: "index",
          y,
          r: 2.4,
          fill,
          fillOpacity: 0.5,
          href: linkToStep,
          title: stepInWords,
        }),
      ],
    });
  const figures = [
    outcomes.length > 0 && outcomeChart(outcomes),
    points.length > 0 &&
      chart("Step latency", {
        x: { label: "ms", type, ticks: 5, tickFormat: ",~f" },
        y: { label: "Steps", grid: true },
        marks: [
          rect(bins, {
            x1: "fromMs",
            x2: "toMs",
            y1: 0,
            y2: "count",
            fill,
            // A bar of one step among thousands would be too thin to see.
            stroke: fill,
            strokeWidth: 2,
            href: ({ slowest }) => linkToStep(slowest),
            title: ({ count, slowest }) => `${count} here; the slowest is ${stepInWords(slowest)}`,
          }),
          ruleY([0], { strokeOpacity: 0.3, pointerEvents: "none" }),
        ],
      }),
    points.length > 0 &&
      overSteps("Timeline", "ms", {
        label: "ms",
        type,
        tickFormat: ",~f",
        zero: type === "linear",
      }),
    points.some(({ tokensPerS }) => tokensPerS) &&
      overSteps("Reply tokens per second of deciding", "tokensPerS", {
        label: "tokens/s",
        zero: true,
      }),
  ];
  const thinned = ` The dots are one step in ${stride}, and the slowest; the bars and the table cover every step.`;
  return html(
    "section",
    {},
    html("div", { class: "charts" }, ...figures),
    note(`Click a bar or a dot to see its steps.${stride > 1 ? thinned : ""}`),
  );
}
