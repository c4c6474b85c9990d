import type { Table } from "../../core/picture.ts";
import type { Line } from "../view.ts";

export type Child = Node | string | false | undefined;
type Attributes = Readonly<Record<string, string | number>>;

/** Strings become text nodes, so nothing is ever read as markup. */
function fill<Made extends Element>(made: Made, attributes: Attributes, children: Child[]): Made {
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children.filter((child) => child !== false && child !== undefined));
  return made;
}

export const html = <Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] => fill(document.createElement(tag), attributes, children);

export const svg = (tag: string, attributes: Attributes, ...children: Child[]): SVGElement =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export function button(
  label: string,
  onClick: () => void,
  attributes: Attributes = {},
): HTMLButtonElement {
  const made = html("button", { type: "button", ...attributes }, label);
  made.addEventListener("click", onClick);
  return made;
}

export const note = (text: string | undefined): Child =>
  !!text && html("p", { class: "note" }, text);

export function tableSection({ title, head, rows, note: text }: Table): HTMLElement {
  const row = (tag: "th" | "td", cells: readonly string[]): HTMLElement =>
    html("tr", {}, ...cells.map((cell) => html(tag, {}, cell)));
  const body = html("tbody", {}, ...rows.map((cells) => row("td", cells)));
  const table = html("table", {}, html("thead", {}, row("th", head)), body);
  return html(
    "section",
    {},
    html("h2", {}, title),
    html("div", { class: "scroll" }, table),
    note(text),
  );
}

/** Leaves equal text alone, and adds to text that has only grown, so that a selection survives. */
export function setText(element: Element, text: string): void {
  const node = element.firstChild;
  if (node instanceof Text && text.startsWith(node.data)) {
    if (text !== node.data) node.appendData(text.slice(node.length));
  } else element.textContent = text;
}

/** The focus passes to the new element that has the same `data-key` as the old one. */
export function refill(parent: Element, ...children: Child[]): void {
  const focused = document.activeElement;
  const key = parent.contains(focused) ? focused?.getAttribute("data-key") : undefined;
  parent.replaceChildren(...children.filter((child) => child !== false && child !== undefined));
  if (key) parent.querySelector<HTMLElement>(`[data-key="${key}"]`)?.focus({ preventScroll: true });
}

export const definitions = (name: string, lines: readonly Line[]): HTMLElement =>
  html(
    "dl",
    { class: name },
    ...lines.flatMap(([label, value]) => [html("dt", {}, label), html("dd", {}, value)]),
  );

/** Charts are laid out at the size that they are shown, or their labels would shrink. */
export const fitted = (width: number): number =>
  Math.min(width, document.documentElement.clientWidth - 32);
