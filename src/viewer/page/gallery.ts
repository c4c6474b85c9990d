import { arrow, dot, line, link, plot, rect, text } from "@observablehq/plot";
import type { Chart, Choice, Gallery } from "../../core/picture.ts";
import { definitions, fitted, html, note } from "./dom.ts";

const MARKS = { arrow, dot, line, link, rect, text };

function drawChart({ title, marks, options }: Chart): HTMLElement {
  // Labels stay on top of whatever is laid over them.
  const layered = marks.toSorted((a, b) => Number(a.kind === "text") - Number(b.kind === "text"));
  const { width = 640, height } = (options ?? {}) as { width?: number; height?: number };
  const drawn = plot({
    ...options,
    width: fitted(width),
    ...(height && {
      height: Math.max(Math.min(height, fitted(width)), (height * fitted(width)) / width),
    }),
    marks: layered.map((mark) => MARKS[mark.kind]([...mark.rows], mark.options)),
  });
  return html("figure", {}, html("figcaption", {}, title), drawn);
}

function chooser(base: Chart, choices: readonly Choice[], title: string): HTMLElement {
  const list = html(
    "select",
    { "aria-label": title },
    ...choices.map((choice) => html("option", {}, choice.title)),
  );
  const zoom = html("input", { type: "checkbox", checked: "" });
  const canZoom = choices.some((choice) => choice.zoom);
  const shown = html("div", { class: canZoom ? "" : "pair" });
  const draw = (): void => {
    const choice = choices[list.selectedIndex];
    if (!choice) return;
    const options = { ...base.options, ...(zoom.checked && choice.zoom) };
    const words = (choice.texts ?? []).filter(([, content]) => content !== "");
    shown.replaceChildren(
      drawChart({ title: choice.title, marks: [...base.marks, ...choice.marks], options }),
      html("div", {}, definitions("stages", words)),
    );
  };
  for (const control of [list, zoom]) control.addEventListener("change", draw);
  draw();
  return html(
    "div",
    {},
    html("div", { class: "controls" }, list, canZoom && html("label", {}, zoom, "Zoom in")),
    shown,
  );
}

export function gallerySection({ title, note: legend, charts, choices }: Gallery): HTMLElement {
  const [base] = charts;
  return html(
    "section",
    { class: "gallery" },
    html("h2", {}, title),
    note(legend),
    base && choices
      ? chooser(base, choices, title)
      : html("div", { class: "pair" }, ...charts.map(drawChart)),
  );
}
