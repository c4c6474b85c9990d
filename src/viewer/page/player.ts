import type { CallView, EpisodeRow, RunView } from "../view.ts";
import { button, type Child, html, note } from "./dom.ts";
import { drawPicture } from "./pictures.ts";

const STAGE = /^[ \t#*_]{0,8}(observe|orient|decide|act)[*_]{0,2}:[*_]{0,2}|(<think>)|<\/think>/gim;

export function stages(reply: string, opening = "Reply"): HTMLElement {
  const list = html("dl", { class: "stages" });
  let [name, start] = [opening, 0];
  const close = (end?: number): void => {
    const body = reply.slice(start, end).trim();
    if (body) list.append(html("dt", {}, name), html("dd", {}, body));
  };
  for (const { 0: heading, 1: stage, 2: think, index } of reply.matchAll(STAGE)) {
    if (name === "Thinking" && stage) continue;
    close(index);
    [name, start] = [stage ?? (think ? "Thinking" : "Reply"), index + heading.length];
  }
  close();
  return list;
}

function call(
  { texts }: RunView,
  { stage, prompt, prefill = "", reply, refusal }: CallView,
  isLast: boolean,
): Child[] {
  const messages = prompt.flatMap(([role, text]) => [
    html("dt", {}, role),
    html("dd", {}, texts[text]),
  ]);
  return [
    stages(prefill + reply, stage),
    !isLast &&
      refusal !== undefined &&
      html("p", { class: "verdict bad" }, `Refused, and asked again: ${refusal}`),
    html(
      "details",
      {},
      html("summary", {}, "Exact prompt and reply"),
      html(
        "dl",
        { class: "stages" },
        ...messages,
        html("dt", {}, "reply"),
        html("dd", {}, prefill + reply),
      ),
    ),
  ];
}

/** One episode, a step at a time. */
export class Player {
  readonly element = html("section", { class: "player" });
  #shown: { run: RunView; row: EpisodeRow; step: number } | undefined;

  open(run: RunView, row: EpisodeRow): void {
    this.#shown = { run, row, step: 0 };
    this.move(0);
  }

  move(by: number): void {
    if (!this.#shown) return;
    const { run, row } = this.#shown;
    const steps = run.steps[row.episode] ?? [];
    const index = (this.#shown.step = Math.max(
      0,
      Math.min(steps.length - 1, this.#shown.step + by),
    ));
    const title = html("h2", {}, `Episode ${row.episode}: ${row.outcome}`);
    const step = steps[index];
    if (!step)
      return this.element.replaceChildren(
        title,
        html("p", {}, row.steps ? run.omitted : "It has no steps."),
      );
    const wasOpen = this.element.querySelector("details")?.open === true;
    const controls = html(
      "div",
      { class: "controls" },
      button("←", () => this.move(-1), { "aria-label": "Previous step" }),
      button("→", () => this.move(1), { "aria-label": "Next step" }),
      html("span", { class: "position" }, `Step ${index} of 0 to ${steps.length - 1}`),
      html("span", { class: "note keys" }, "← → Home End: steps. J K: episodes."),
    );
    const words = html(
      "div",
      {},
      step.verdict !== "" &&
        html("p", { class: step.isRefused ? "verdict bad" : "verdict" }, step.verdict),
      note(step.measures),
      ...step.calls.flatMap((one, i) => call(run, one, i === step.calls.length - 1)),
    );
    const earlier = steps.slice(0, index).map(({ picture }) => picture);
    this.element.replaceChildren(
      title,
      controls,
      html(
        "div",
        { class: "pair" },
        step.picture &&
          drawPicture({ ...JSON.parse(run.texts[step.look] ?? "{}"), ...step.picture }, earlier),
        words,
      ),
    );
    for (const details of this.element.querySelectorAll("details")) details.open = wasOpen;
  }
}
