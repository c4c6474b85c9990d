/** An episode's measured motion, with a time slider. */
import type { CellShape, CellSolid, CellState, Point } from "../../../core/cell.ts";
import type { Motion } from "../../view.ts";
import { button, html, setText } from "../dom.ts";
import { type CellView, tipInWords, tipOf } from "./pose.ts";

/** Samples that lie further apart have a standstill between them. */
const LONGEST_STRIDE_S = 0.25;

function stateAt({ samples, changes }: Motion, index: number, timeS: number): CellState {
  const [fromS = 0, , ...from] = samples[index] ?? [];
  const [toS = Infinity, , ...to] = samples[index + 1] ?? [];
  const share = toS - fromS > LONGEST_STRIDE_S ? 0 : Math.max(0, timeS - fromS) / (toS - fromS);
  let solids = new Map<string, CellSolid>();
  let fingerGapM: number | undefined;
  for (const change of changes) {
    if (change.timeS > timeS) break;
    if (change.solids) solids = new Map(change.solids.map((solid) => [solid.name, solid]));
    for (const [name, pose] of Object.entries(change.moved ?? {})) {
      const solid = solids.get(name);
      if (solid) solids.set(name, { ...solid, pose });
    }
    fingerGapM = change.fingerGapM ?? fingerGapM;
  }
  const joints = from.map((angle, i) => angle + share * ((to[i] ?? angle) - angle));
  return { joints, solids: [...solids.values()], fingerGapM };
}

export class Replay {
  readonly element: HTMLElement;
  readonly #shape: CellShape;
  readonly #view: CellView;
  readonly #onStep: (step: number) => void;
  readonly #slider = html("input", { type: "range", step: "any", "aria-label": "Time" });
  readonly #play = button("Play", () => this.#setPlaying(this.#frame === undefined));
  readonly #words = html("p", { class: "note" });
  #motion: Motion | undefined;
  #tips: Point[] = [];
  #step: number | undefined;
  #frame: number | undefined;

  /** `onStep` is told when the slider passes into another step. Infinity is the end. */
  constructor(shape: CellShape, view: CellView, onStep: (step: number) => void) {
    this.#shape = shape;
    this.#view = view;
    this.#onStep = onStep;
    this.#slider.addEventListener("input", () => {
      this.#setPlaying(false);
      this.#seek(this.#slider.valueAsNumber);
    });
    const controls = html("div", { class: "controls" }, this.#play, this.#slider);
    this.element = html("figure", { class: "replay" }, view.element, controls, this.#words);
  }

  /** Goes to where the step's motion starts, unless it was the slider that chose the step. */
  show(motion: Motion, step: number, isLast: boolean): void {
    const isSame = motion === this.#motion;
    if (isSame && (step === this.#step || (isLast && this.#step === Infinity))) return;
    const { samples } = motion;
    if (!isSame) this.#tips = samples.map(([, , ...joints]) => tipOf(this.#shape, joints));
    [this.#motion, this.#step] = [motion, step];
    this.#setPlaying(false);
    this.#slider.max = String(samples.at(-1)?.[0] ?? 0);
    const before = samples.findLast(([, during]) => during < step) ?? samples[0];
    this.#draw(before?.[0] ?? 0);
  }

  pause(): void {
    this.#setPlaying(false);
  }

  #setPlaying(isPlaying: boolean): void {
    if (this.#frame !== undefined) cancelAnimationFrame(this.#frame);
    this.#frame = undefined;
    setText(this.#play, isPlaying ? "Pause" : "Play");
    if (!isPlaying) return;
    const [nowS, endS] = [this.#slider.valueAsNumber, Number(this.#slider.max)];
    const zeroMs = performance.now() - 1000 * (endS - nowS < 1e-6 ? 0 : nowS);
    const advance = (): void => {
      const timeS = Math.min(endS, (performance.now() - zeroMs) / 1000);
      this.#frame = requestAnimationFrame(advance);
      this.#seek(timeS);
      if (timeS === endS) this.#setPlaying(false);
    };
    advance();
  }

  #seek(timeS: number): void {
    const next = this.#motion?.samples[this.#draw(timeS) + 1];
    const step = Math.max(0, next?.[1] ?? Infinity);
    if (step !== this.#step) this.#onStep((this.#step = step));
  }

  /** Gives the place of the last sample by that time. */
  #draw(timeS: number): number {
    const motion = this.#motion;
    if (!motion) return 0;
    const index = Math.max(
      0,
      motion.samples.findLastIndex(([atS]) => atS <= timeS + 1e-6),
    );
    const state = stateAt(motion, index, timeS);
    const tip = tipOf(this.#shape, state.joints);
    this.#slider.valueAsNumber = timeS;
    this.#view.draw(state, [...this.#tips.slice(0, index + 1), tip]);
    const source = motion.hasPhysics
      ? "Joints and solids are as measured."
      : "Joints are as measured; the solids follow the recorded steps.";
    setText(this.#words, `${timeS.toFixed(1)} s. ${tipInWords(tip)} ${source}`);
    return index;
  }
}
