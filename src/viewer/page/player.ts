import type { Picture } from "../../core/picture.ts";
import type { CallView, EpisodeRow, PackedPicture, RunView, StepView } from "../view.ts";
import type { OpenCell } from "./cell/pose.ts";
import { Replay } from "./cell/replay.ts";
import { button, type Child, definitions, html, note, refill, setText } from "./dom.ts";
import { drawPicture } from "./pictures.ts";
import { go } from "./place.ts";
import { stagesOf } from "./stages.ts";

const unpacked = ({ texts }: RunView, [own, shared]: PackedPicture): Picture => ({
  ...JSON.parse(texts[shared] ?? "{}"),
  ...own,
});

function call(run: RunView, shown: CallView, index: number): Child[] {
  const { stage, prompt, prefill = "", reply, refusal, picture } = shown;
  const messages = prompt.map(([role, text]) => [role, run.texts[text] ?? ""] as const);
  return [
    definitions("stages", stagesOf(prefill + reply, stage)),
    refusal !== undefined &&
      html(
        "div",
        { class: "refusal" },
        html("p", { class: "verdict bad" }, `Refused, and asked again: ${refusal}`),
        picture && drawPicture({ ...unpacked(run, picture), caption: "" }),
      ),
    html(
      "details",
      {},
      html("summary", { "data-key": `call${index}` }, "Exact prompt and reply"),
      definitions("stages", [...messages, ["reply", prefill + reply]]),
    ),
  ];
}

/** One episode, a step at a time. */
export class Player {
  readonly #title = html("h2");
  readonly #position = html("span", { class: "position" });
  readonly #recap = html("div");
  readonly #board = html("div");
  readonly #words = html("div");
  readonly #arm = html("div", { class: "arm" });
  readonly #controls = html(
    "div",
    { class: "controls" },
    button("⇤", () => this.move(-Infinity), { "aria-label": "First step" }),
    button("←", () => this.move(-1), { "aria-label": "Previous step" }),
    button("→", () => this.move(1), { "aria-label": "Next step" }),
    button("⇥", () => this.move(Infinity), { "aria-label": "Last step" }),
    this.#position,
    html("span", { class: "note keys" }, "← → Home End: steps. J K: episodes."),
  );
  readonly element = html(
    "section",
    { class: "player" },
    this.#title,
    this.#recap,
    this.#controls,
    html("div", { class: "pair" }, this.#board, this.#arm, this.#words),
  );
  readonly #openCell: OpenCell;
  readonly #replays = new Map<RunView, Replay>();
  #shown: { key: string; episode: number; steps: readonly StepView[]; index: number } | undefined;

  constructor(openCell: OpenCell) {
    this.#openCell = openCell;
  }

  move(by: number): void {
    if (!this.#shown) return;
    const { episode, steps, index } = this.#shown;
    go({ episode, step: steps[Math.max(0, Math.min(steps.length - 1, index + by))]?.step });
  }

  /** `runKey` tells runs apart. What is already shown is left as it is. */
  show(run: RunView, runKey: string, row: EpisodeRow | undefined, wanted = Infinity): void {
    this.element.hidden = !row;
    if (!row) return;
    const { episode } = row;
    const { lines = [], steps = [] } = run.episodes[episode] ?? {};
    const found = steps.findIndex(({ step }) => step >= wanted);
    const index = found < 0 ? steps.length - 1 : found;
    const step = steps[index];
    const key = JSON.stringify([runKey, episode, row.outcome, index]);
    if (key === this.#shown?.key) return;
    this.#shown = { key, episode, steps, index };
    setText(this.#title, `Episode ${episode}: ${row.outcome}`);
    const isLeftOut = step !== undefined && wanted < step.step;
    const hasGap = steps.some(({ step: number }, i) => number !== i);
    refill(
      this.#recap,
      definitions("stages recap", lines),
      !run.episodes[episode] && note(run.omitted),
      hasGap &&
        note(
          `${isLeftOut ? `Step ${wanted} is not on this page. ` : ""}The middle of this long episode is left out. "soda replay RUN --episode ${episode}" shows it all.`,
        ),
    );
    this.#controls.hidden = !step;
    const count = `${row.steps} step${row.steps === 1 ? "" : "s"}`;
    const isEnd = !step || step.step === row.steps;
    setText(
      this.#position,
      isEnd ? `The end, after ${count}` : `Step ${step.step} (${count} in all)`,
    );
    const trail = steps
      .filter(({ step: number }, i) => i < index && number - i === (step?.step ?? 0) - index)
      .flatMap(({ picture }) => (picture?.[0].trail ? [picture[0].trail] : []));
    refill(this.#board, step?.picture && drawPicture(unpacked(run, step.picture), trail));
    this.#showWords(run, step);
    this.#showArm(run, episode, step?.step ?? 0, index === steps.length - 1);
  }

  #showWords(run: RunView, step: StepView | undefined): void {
    const wasOpen = this.#words.querySelector("details")?.open === true;
    refill(
      this.#words,
      !!step?.verdict && html("p", { class: `verdict ${step.tone ?? ""}` }, step.verdict),
      note(step?.measures),
      ...(step?.calls ?? []).flatMap((one, i) => call(run, one, i)),
    );
    for (const details of this.#words.querySelectorAll("details")) details.open = wasOpen;
  }

  #showArm(run: RunView, episode: number, step: number, isLast: boolean): void {
    const motion = run.motions?.[episode];
    let replay = motion && this.#replays.get(run);
    if (motion && run.cell && !replay) {
      replay = new Replay(run.cell, this.#openCell(run.cell), (to) =>
        go({ episode: this.#shown?.episode, step: to === Infinity ? undefined : to }),
      );
      this.#replays.set(run, replay);
    }
    for (const other of this.#replays.values()) if (other !== replay) other.pause();
    if (this.#arm.firstChild !== replay?.element) refill(this.#arm, replay?.element);
    if (motion) replay?.show(motion, step, isLast);
  }
}
