import type { Line } from "../view.ts";
import { html, setText } from "./dom.ts";

const STAGE = /^[ \t#*_]{0,8}(observe|orient|decide|act)[*_]{0,2}:[*_]{0,2}|(<think>)|<\/think>/gim;

export function stagesOf(reply: string, opening = "Reply"): Line[] {
  const stages: Line[] = [];
  let [name, start] = [opening, 0];
  const close = (end?: number): void => {
    const body = reply.slice(start, end).trim();
    if (body) stages.push([name, body]);
  };
  for (const { 0: heading, 1: stage, 2: think, index } of reply.matchAll(STAGE)) {
    if (name === "Thinking" && stage) continue;
    close(index);
    [name, start] = [stage ?? (think ? "Thinking" : "Reply"), index + heading.length];
  }
  close();
  return stages;
}

/** Changes the list in place, so that a reply can be scrolled and selected as it is written. */
export function showStages(list: HTMLElement, reply: string): void {
  const texts = stagesOf(reply).flat();
  for (const [i, text] of texts.entries())
    setText(list.children[i] ?? list.appendChild(html(i % 2 ? "dd" : "dt")), text);
  while (list.children.length > texts.length) list.lastChild?.remove();
}
