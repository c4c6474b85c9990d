import type { CellShape, Point } from "../../../core/cell.ts";
import { html, svg } from "../dom.ts";
import { type CellView, linkFrames, pointIn, tipOf } from "./pose.ts";

/** For a browser with no WebGL: from the side, turned to face the fingertips, and from above. */
export function flatCell(shape: CellShape): CellView {
  const views = svg("svg", {
    viewBox: "-0.3 -1 3 1.9",
    class: "board pose",
    role: "img",
    "aria-label": "The arm from the side and from above",
  });
  const line = (
    name: string,
    points: readonly Point[],
    place: (at: Point) => number[],
  ): SVGElement =>
    svg("polyline", { class: name, points: points.map((at) => place(at).join()).join(" ") });
  return {
    element: html("div", {}, views),
    draw({ joints }, path) {
      const tip = tipOf(shape, joints);
      const arm = [...linkFrames(shape, joints).map((frame) => pointIn(frame, [0, 0, 0])), tip];
      const reach = Math.hypot(tip[0], tip[1]) || 1;
      const above = ([x, y]: Point): number[] => [1.8 + x, -y];
      views.replaceChildren(
        line("links", arm, ([x, y, z]) => [(x * tip[0] + y * tip[1]) / reach, 0.3 - z]),
        line("links", arm, above),
        line("path", path, above),
      );
    },
  };
}
