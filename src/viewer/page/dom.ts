import type { Table } from "../../core/picture.ts";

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
