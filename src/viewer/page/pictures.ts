import type { Picture, Shape, Square } from "../../core/picture.ts";
import { type Child, html, note, svg } from "./dom.ts";

const LAYERS = ["square", "line", "disc", "text"];
const SIZES = { square: 0.94, disc: 0.56, text: 0.32 };
const DASHES = { dotted: "0.001 0.16", dashed: "0.14 0.14" };

const paint = (color: string | undefined): string => (color ? `var(--${color})` : "none");

function drawShape(shape: Shape): SVGElement {
  if (shape.kind === "line") {
    const { through, color, dash } = shape;
    return svg("polyline", {
      points: through.map(([y, x]) => `${x + 0.5},${y + 0.5}`).join(" "),
      stroke: paint(color),
      ...(dash
        ? { "stroke-width": 0.08, "stroke-dasharray": DASHES[dash] }
        : { "stroke-width": 0.12, opacity: 0.7 }),
    });
  }
  const { kind, at, color, outline, size = SIZES[kind], opacity = 1, text = "" } = shape;
  const [y, x] = [at[0] + 0.5, at[1] + 0.5];
  const look = { fill: paint(color), stroke: paint(outline), "stroke-width": 0.07, opacity };
  if (kind === "disc") return svg("circle", { cx: x, cy: y, r: size / 2, ...look });
  if (kind === "text")
    return svg(
      "text",
      { x, y, ...look, fill: paint(color ?? "ink"), "stroke-width": 0.05, "font-size": size },
      text,
    );
  return svg("rect", {
    x: x - size / 2,
    y: y - size / 2,
    width: size,
    height: size,
    rx: size < 1 ? 0.05 : 0,
    ...look,
  });
}

function drawCell({ checkered, legend }: Picture, mark: string, [y, x]: Square): SVGElement {
  const ground = checkered ? ((y + x) % 2 ? "dark-square" : "light-square") : "floor";
  const inset = checkered ? 0 : 0.03;
  const side = 1 - 2 * inset;
  const name = mark === "#" && !legend?.[mark] ? "wall" : ground;
  return svg("rect", {
    x: x + inset,
    y: y + inset,
    width: side,
    height: side,
    rx: inset,
    class: name,
  });
}

function board(picture: Picture, trail: readonly Square[]): SVGElement {
  const { grid = [], legend = {}, shapes = [], label = "The state" } = picture;
  const marks = grid.map((row) => Array.from(row));
  const cells = marks.flatMap((row, y) => row.map((mark, x) => ({ mark, at: [y, x] as const })));
  const marked = cells.flatMap(({ mark, at }): Shape[] => {
    const looks =
      legend[mark] ?? (" .#".includes(mark) ? [] : [{ kind: "text", text: mark } as const]);
    return looks.map((look) => ({ ...look, at }));
  });
  const all: Shape[] = [...marked, { kind: "line", through: trail, color: "blue" }, ...shapes];
  // Two texts on one square would both be illegible, so the later one stands, unless it has an outline.
  const texts = new Map(
    all.flatMap((one) => (one.kind === "text" && !one.outline ? [[one.at.join(), one]] : [])),
  );
  const drawn = all.filter(
    (one) => one.kind !== "text" || one.outline || texts.get(one.at.join()) === one,
  );
  // Without a grid, the shapes say how large the picture is.
  const reach = (axis: 0 | 1): number =>
    Math.max(
      1,
      ...shapes
        .flatMap((shape) => (shape.kind === "line" ? shape.through : [shape.at]))
        .map((at) => at[axis] + 1),
    );
  const [rows, cols] =
    grid.length > 0
      ? [grid.length, Math.max(...marks.map(({ length }) => length))]
      : [reach(0), reach(1)];
  // Names keep a legible size on a large grid, where only some of them then fit.
  const namePitch = Math.max(rows, cols) / 12;
  const nameSize = 0.08 + 0.42 * namePitch;
  const margin = Math.max(0.8, 1.6 * nameSize);
  const axis = (
    names: readonly string[] | undefined,
    length: number,
    place: (i: number) => object,
  ): Child[] =>
    grid.length === 0
      ? []
      : Array.from({ length }, (_, i) =>
          svg(
            "text",
            { ...place(i + 0.5), class: "axis", "font-size": nameSize },
            names?.[i] ?? String(i),
          ),
        ).filter((_, i) => i % Math.ceil(namePitch) === 0);
  return svg(
    "svg",
    {
      viewBox: `${-margin} ${-margin} ${cols + 2 * margin} ${rows + 2 * margin}`,
      class: "board",
      role: "img",
      "aria-label": label,
    },
    ...axis(picture.rowNames, rows, (y) => ({ x: -0.8 * nameSize, y })),
    ...axis(picture.colNames, cols, (x) => ({ x, y: -0.8 * nameSize })),
    ...cells.map(({ mark, at }) => drawCell(picture, mark, at)),
    ...drawn.sort((a, b) => LAYERS.indexOf(a.kind) - LAYERS.indexOf(b.kind)).map(drawShape),
  );
}

/** `earlier` holds the trail's squares at the steps before. */
export function drawPicture(picture: Picture, earlier: readonly Square[] = []): HTMLElement {
  const trail = picture.trail ? [...earlier, picture.trail] : [];
  return html(
    "figure",
    {},
    (picture.grid ?? picture.shapes) && board(picture, trail),
    picture.text !== undefined && html("pre", { class: "question" }, picture.text),
    note(picture.caption),
  );
}
