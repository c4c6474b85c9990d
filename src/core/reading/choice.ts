/** Follows a reply's remarks in order, and keeps the action that it stands by. */
import type { Group, Mention, Vocabulary } from "./mentions.ts";
import type { Proposal, Remark } from "./remarks.ts";
import { FIRMNESS } from "./stance.ts";

export class Choice<Action> {
  /** Undefined while nothing is chosen, or the choice is in doubt. */
  chosen: Mention<Action> | undefined;
  /** The keys of the actions that were put forward or doubted, and not denied. */
  readonly contenders = new Set<string>();
  readonly #vocabulary: Vocabulary<Action>;
  /** That of the choice or, with none, what a proposal must exceed. */
  #firmness: number = FIRMNESS.none;
  #isPlan = false;
  #isObjectedTo = false;
  #isNewTurn = false;
  #lastNamed: string | undefined;

  constructor(vocabulary: Vocabulary<Action>) {
    this.#vocabulary = vocabulary;
  }

  get isLabelled(): boolean {
    return this.chosen !== undefined && this.#firmness >= FIRMNESS.answer;
  }

  hear(remark: Remark<Action>): void {
    if (!("group" in remark)) {
      this.#isObjectedTo = true;
      const isAboutChoice = remark.kind === "fault" && this.#lastNamed === this.chosen?.key;
      if (remark.kind === "retraction" || isAboutChoice) this.#withdraw();
      return;
    }
    const keys = remark.group.mentions.map(({ key }) => key);
    this.#lastNamed = keys[0];
    if (remark.kind === "aside") return;
    for (const key of keys) this.contenders[remark.kind === "denial" ? "delete" : "add"](key);
    if (remark.kind === "proposal") this.#weigh(remark);
    else if (!this.chosen) this.#raise(remark.kind === "doubt" ? FIRMNESS.liked : FIRMNESS.implied);
    else if (remark.kind === "denial" && keys.includes(this.chosen.key)) this.#withdraw();
    else if (
      remark.kind === "doubt" &&
      this.#firmness <= FIRMNESS.listed &&
      keys[0] !== this.chosen.key
    )
      this.#withdraw();
  }

  /** A labelled answer, which `answer` has heard by itself. */
  hearAnswer(answer: Choice<Action>, firmness: number, revises: boolean): void {
    for (const key of answer.contenders) this.contenders.add(key);
    const { chosen } = answer;
    this.#lastNamed = chosen?.key;
    const held = this.chosen?.action;
    const isIllegal = held !== undefined && this.#vocabulary.isLegal?.(held) === false;
    const replaces = revises || ((this.#isObjectedTo || isIllegal) && firmness >= this.#firmness);
    if (!chosen) {
      if (firmness >= this.#firmness || answer.contenders.size > 0) this.#doubt(FIRMNESS.listed);
    } else if (replaces || firmness > this.#firmness || chosen.key === this.chosen?.key)
      this.#take(chosen, firmness);
    else this.#doubt(this.#firmness);
    this.#isObjectedTo = answer.#isObjectedTo;
  }

  /** The stages go on after the answer: a new turn if from Observe, and else more of this one. */
  hearStage(heading: string): void {
    if (heading.startsWith("observ")) this.#isNewTurn = true;
    else this.#isObjectedTo ||= !this.#isNewTurn;
  }

  #weigh({ group, firmness, form, toRival }: Proposal<Action>): void {
    const [first] = group.mentions;
    const held = this.chosen;
    const isOne = this.#isOne(group, form === "plan");
    if (held && isOne && first.key === held.key) {
      this.#firmness = Math.max(this.#firmness, firmness);
      return;
    }
    const overrules =
      firmness > this.#firmness ||
      toRival === "replaces" ||
      (toRival === "concludes" &&
        (!held || (this.#firmness <= FIRMNESS.stated && !this.#follows(held, first))));
    if (overrules && isOne) this.#take(first, firmness, form === "plan");
    else if (overrules) this.#doubt(Math.min(firmness, FIRMNESS.listed));
    else if (!held) return;
    else if (form && (this.#isPlan || this.#follows(held, first)))
      this.#isPlan ||= firmness === this.#firmness;
    else if (this.#firmness >= FIRMNESS.stated && this.#follows(held, first)) return;
    else if (
      toRival ||
      firmness >= Math.min(this.#firmness, FIRMNESS.stated) ||
      this.#firmness < FIRMNESS.stated
    )
      this.#doubt(this.#firmness);
  }

  /** Whether a group comes to its first action: the others repeat it, or come after it. */
  #isOne({ mentions, isSplit }: Group<Action>, isPlan = false): boolean {
    const other = mentions.find(({ key }) => key !== mentions[0].key);
    return !other || (!isSplit && (isPlan || this.#follows(mentions[0], other)));
  }

  #follows({ action }: Mention<Action>, next: Mention<Action>): boolean {
    return action !== undefined && this.#vocabulary.follows?.(action, next) === true;
  }

  #take(mention: Mention<Action>, firmness: number, isPlan = false): void {
    this.#firmness =
      mention.key === this.chosen?.key ? Math.max(this.#firmness, firmness) : firmness;
    this.chosen = mention;
    this.#isPlan = isPlan;
    this.#isObjectedTo = false;
  }

  #withdraw(): void {
    if (this.chosen) this.#doubt(FIRMNESS.liked);
  }

  #raise(firmness: number): void {
    this.#firmness = Math.max(this.#firmness, firmness);
  }

  #doubt(firmness: number): void {
    this.chosen = undefined;
    this.#firmness = firmness;
  }
}
