import {
  dot,
  line,
  link,
  type Markish,
  type PlotOptions,
  plot,
  rect,
  text,
} from "@observablehq/plot";
import type { CityView, ProbedPlaces } from "../city-view.ts";
import { html, note, tableSection } from "./dom.ts";

const XY = { x: "x", y: "y" };
const ENDS = { x1: "x1", y1: "y1", x2: "x2", y2: "y2" };

function map(
  { size }: CityView,
  title: string,
  marks: Markish[],
  more: PlotOptions = {},
): HTMLElement {
  const domain = [-0.06 * size, 1.06 * size];
  const drawn = plot({
    width: 480,
    height: 480,
    margin: 36,
    style: { fontSize: "12px" },
    x: { domain, label: "km east" },
    y: { domain, label: "km north" },
    marks,
    ...more,
  });
  return html("figure", {}, html("figcaption", {}, title), drawn);
}

function roadMarks({ roads, size }: CityView): Markish {
  const speeds = roads.map(({ speed }) => speed);
  const [slowest, fastest] = [Math.min(...speeds), Math.max(...speeds)];
  const lines = roads.map(({ axis, at, speed }) => ({
    ...(axis === "x" ? { x1: at, y1: 0, x2: at, y2: size } : { x1: 0, y1: at, x2: size, y2: at }),
    width: (0.3 + 3.5 * ((speed - slowest) / (fastest - slowest)) ** 2) * Math.min(1, 30 / size),
  }));
  return link(lines, { ...ENDS, stroke: "var(--faint)", strokeOpacity: 0.3, strokeWidth: "width" });
}

function maps(view: CityView): HTMLElement {
  const heldOut = new Set(view.heldOut);
  const pois = view.pois.map((poi) => ({ ...poi, isHeldOut: heldOut.has(poi.name) }));
  const dots = (places: typeof pois): Markish[] =>
    [false, true].map((isHeldOut) =>
      dot(
        places.filter((place) => place.isHeldOut === isHeldOut),
        {
          ...XY,
          r: pois.length > 300 ? 2 : 3.5,
          title: "name",
          symbol: isHeldOut ? "square" : "circle",
          fill: isHeldOut ? "var(--red)" : "var(--blue)",
        },
      ),
    );
  const probedMap = (title: string, probed: ProbedPlaces): HTMLElement => {
    const places = pois.map((poi) => {
      const [x = Number.NaN, y = Number.NaN] = probed[poi.name] ?? [];
      return { ...poi, x, y, x1: poi.x, y1: poi.y, x2: x, y2: y };
    });
    const errors = link(places, { ...ENDS, stroke: "var(--faint)", strokeOpacity: 0.5 });
    return map(view, title, [errors, ...dots(places)]);
  };
  const { probed } = view;
  return html(
    "section",
    {},
    html("h2", {}, "Maps"),
    note(
      `Faster roads are wider, and squares are held-out POIs. ${
        probed
          ? "A line runs from each POI's true place to where an MLP probe, fitted without it, puts it."
          : "To add the probed map, write this run's probes.json with soda-trainer probe."
      }`,
    ),
    html(
      "div",
      { class: "pair" },
      map(view, "True map", [roadMarks(view), ...dots(pois)]),
      probed && probedMap("Probed map", probed.model),
      probed && probedMap("Probed map of the untrained control", probed.control),
    ),
  );
}

function routes(view: CityView): HTMLElement {
  const options = view.routes.map(({ label }) => html("option", {}, label));
  const choice = html("select", { "aria-label": "Route" }, ...options);
  const shown = html("div", { class: "pair" });
  const draw = (): void => {
    const route = view.routes[choice.selectedIndex];
    if (!route) return;
    const marks = [
      roadMarks(view),
      line(route.truth, { ...XY, stroke: "var(--green)", strokeWidth: 9, strokeOpacity: 0.45 }),
      line(route.before, { ...XY, stroke: "var(--amber)", strokeWidth: 3, strokeDasharray: "6 6" }),
      line(route.taken, { ...XY, stroke: "var(--blue)", strokeWidth: 3, markerEnd: "arrow" }),
      dot(route.ends, { ...XY, r: 5, fill: "var(--ink)" }),
      text(route.ends, { ...XY, text: "name", dy: -14, fill: "var(--ink)", stroke: "var(--page)" }),
    ];
    const words = (label: string, content: string): HTMLElement[] =>
      content === "" ? [] : [html("dt", {}, label), html("dd", {}, content.trim())];
    shown.replaceChildren(
      map(view, route.label, marks),
      html(
        "div",
        {},
        html(
          "dl",
          { class: "stages" },
          ...words("Given", route.prefill),
          ...words("Reply", route.reply),
        ),
      ),
    );
  };
  choice.addEventListener("change", draw);
  draw();
  const legend = note(
    "The wide band is the quickest route, and the arrow the reply. Dashes lead up to the end of a detour. Wrong routes are listed first.",
  );
  return html("section", {}, html("h2", {}, "Routes"), choice, legend, shown);
}

function heatMaps(view: CityView): HTMLElement {
  const side = view.size + 1;
  const heatMap = (title: string, counts: readonly number[]): HTMLElement => {
    const cells = counts.flatMap((turns, i) => {
      const [x, y] = [i % side, Math.floor(i / side)];
      return turns > 0 ? { x1: x - 0.5, y1: y - 0.5, x2: x + 0.5, y2: y + 0.5, turns } : [];
    });
    // In steps, since the legend of a smooth scale is an image, which the page may not load.
    const most = Math.max(...counts);
    const domain = new Set([0.02, 0.1, 0.25, 0.5].map((share) => 1 + Math.ceil(share * most)));
    return map(view, title, [rect(cells, { ...ENDS, fill: "turns", title: "turns" })], {
      color: { type: "threshold", domain, scheme: "blues", legend: true, label: "Turns" },
    });
  };
  const { training, evaluated } = view.turns;
  return html(
    "section",
    {},
    html("h2", {}, "Turning points"),
    html(
      "div",
      { class: "pair" },
      heatMap("Training routes", training),
      heatMap("Evaluated routes", evaluated),
    ),
  );
}

export function cityPage(view: CityView): HTMLElement {
  document.title = `${view.name} · SODA`;
  return html(
    "div",
    {},
    html("h1", {}, view.name),
    note(
      `A city of ${view.size}×${view.size} km with ${view.pois.length} POIs. Brackets are 95% intervals.`,
    ),
    tableSection(view.figures),
    maps(view),
    routes(view),
    heatMaps(view),
    ...view.tables.map(tableSection),
  );
}
