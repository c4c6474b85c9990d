import { arrow, dot, link, plot, type ScaleOptions, text } from "@observablehq/plot";
import type { RoutesView } from "../view.ts";
import { html, note, tableSection } from "./dom.ts";

export function routesPage({ figures, network, routes }: RoutesView): HTMLElement {
  const pois = new Map(network.pois.map((poi) => [poi.id, poi]));
  const span = (from: string | undefined, to: string): object => {
    const [a, b] = [pois.get(from ?? ""), pois.get(to)];
    return { x1: a?.x, y1: a?.y, x2: b?.x, y2: b?.y };
  };
  const ends = { x1: "x1", y1: "y1", x2: "x2", y2: "y2" };
  const busiest = network.edges[0]?.count ?? 1;
  const edges = network.edges.map(({ from, to, count }) => ({
    ...span(from, to),
    width: 0.4 + 5 * Math.sqrt(count / busiest),
  }));
  const choice = html(
    "select",
    { "aria-label": "Route" },
    ...routes.map(({ label }) => html("option", {}, label)),
  );
  const figure = html("figure", { class: "network" });
  const zoom = html("input", { type: "checkbox", checked: "" });
  const draw = (): void => {
    const path = routes[choice.selectedIndex]?.path ?? [];
    const legs = path.slice(1).map((to, i) => span(path[i], to));
    // One far POI would otherwise squeeze a whole city centre into a corner.
    const scale = (key: "x" | "y"): ScaleOptions => {
      const values = path.flatMap((id) => pois.get(id)?.[key] ?? []);
      const [low, high] = [Math.min(...values), Math.max(...values)];
      const margin = 0.3 * (high - low);
      return {
        axis: null,
        ...(zoom.checked && margin > 0 && { domain: [low - margin, high + margin] }),
      };
    };
    const marks = [
      link(edges, { ...ends, stroke: "var(--faint)", strokeOpacity: 0.2, strokeWidth: "width" }),
      dot(network.pois, { x: "x", y: "y", r: "visits", fill: "var(--blue)" }),
      arrow(legs, { ...ends, stroke: "var(--red)", strokeWidth: 3, inset: 6, bend: 8 }),
      text(network.pois, {
        x: "x",
        y: "y",
        text: "name",
        dy: -14,
        fill: "var(--ink)",
        stroke: "var(--page)",
        fontSize: 13,
      }),
    ];
    figure.replaceChildren(
      html(
        "p",
        { class: "verdict" },
        path.map((id) => pois.get(id)?.name ?? id).join(" → ") || "No path",
      ),
      plot({
        width: 900,
        height: 640,
        margin: 40,
        x: scale("x"),
        y: scale("y"),
        r: { range: [2, 11] },
        marks,
      }),
    );
  };
  for (const control of [choice, zoom]) control.addEventListener("change", draw);
  draw();
  const legend = note(
    "Dots grow with visits and lines with trips; a large network shows its busiest part. Arrows are the route.",
  );
  return html(
    "div",
    {},
    tableSection(figures),
    html("h2", {}, "Route"),
    choice,
    html("label", {}, zoom, "Zoom to the route"),
    figure,
    legend,
  );
}
