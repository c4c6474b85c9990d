/** Goes through a line clause by clause, and says what each one does to the choice of an action. */
import { at } from "../errors.ts";
import * as cue from "./cues.ts";
import type { Group, MaskedLine } from "./mentions.ts";
import { FIRMNESS, firmnessOf, type Mood, moodAfter, moodBefore, moodFrom } from "./stance.ts";
import { CONJUNCTION } from "./words.ts";

export interface Proposal<Action> {
  readonly kind: "proposal";
  readonly group: Group<Action>;
  readonly firmness: number;
  /** `bare` if nothing is said of it, and `plan` if a plan is said to be what it is in. */
  readonly form?: "bare" | "plan";
  /** What it does to a different action that was put forward at least as firmly. */
  readonly toRival?: "replaces" | "concludes" | "contests" | undefined;
}

export type Remark<Action> =
  | Proposal<Action>
  | { readonly kind: Mood; readonly group: Group<Action> }
  /** A `retraction` takes back the choice, and a `fault` is found with the action last named. */
  | { readonly kind: "retraction" | "fault" | "objection" };

/** What a line that introduces others says of them. */
export interface Scope {
  readonly mood?: Mood | undefined;
  /** Even a labelled answer under it is none, as under "Draft:" or "If it is blocked:". */
  readonly voids?: boolean;
  readonly heads?: "options" | "plan" | "choice" | undefined;
}

export interface LineContext extends Scope {
  /** That of an action of which nothing is said. */
  readonly bareFirmness: number;
  /** The line is part of a labelled answer, where even an implied action rivals the first. */
  readonly isLabelled?: boolean;
}

const SENTENCE_END = /(?<=[.!?])(?<!\be\.g\.|\bi\.e\.|\bvs\.) /;
const QUESTION_END = /(?<!!)\?[!) ]{0,4}$/;
/** A square bracket after an action is a clause about it. Any other is part of the next one's. */
const CLAUSE_END = new RegExp(
  `[,;|→)]|\\](?<=§ \\[[^§[]{1,40})| --? | [([]|(?<=§)[:(]|\\.{3}|(?<=§) (?=not §)| (?=${CONJUNCTION}\\b)`,
);
/** Of a line that introduces others, only this many characters at the end are read. */
const INTRODUCTION = 320;

function headsOf(lead: string): Scope["heads"] {
  if (cue.LISTS.test(lead)) return "options";
  if (cue.PLANS.test(lead)) return "plan";
  return cue.STATES.test(lead) ? "choice" : undefined;
}

export function scopeAfter(text: string): Scope {
  const clauses = text.slice(-INTRODUCTION).split(SENTENCE_END).at(-1)?.split(CLAUSE_END) ?? [];
  const last = clauses.at(-1)?.replace(cue.PREAMBLE, "") ?? "";
  const mood = cue.EXPLAINS.test(last) ? undefined : moodBefore(last);
  return {
    mood: clauses.map(moodFrom).find(Boolean) ?? mood,
    voids: mood === "denial" || mood === "aside" || clauses.some((one) => cue.SUPPOSES.test(one)),
    heads: headsOf(last),
  };
}

/** A retraction right after an action is a clause, with or without marks around it. */
function clausesOf(sentence: string): string[] {
  const apart = (whole: string, words: string, next: string): string => {
    // The cue must be all of the words: "A actually protects B" takes nothing back.
    const found = (next ? cue.RETRACTS : cue.INTERJECTS).exec(words)?.[0].trim();
    return found === words.trim() && !cue.REVISES.test(words) ? `§, ${found}, ` : whole;
  };
  return sentence
    .replace(cue.DOUBLE_NEGATIVE, " fine")
    .replace(/§ ([^§]{1,40})(?=(§|$))/g, apart)
    .split(CLAUSE_END);
}

/**
 * Whether words that are not understood may yet put an action in place of the one that is chosen.
 * No list has every way to correct oneself, so an action that ends its clause is taken to do so
 * unless it is known not to. An everyday word does only where it stands alone.
 */
function mayReplace({ mentions }: Group<unknown>, lead: string, tail: string): boolean {
  if (cue.ENDS_IN_CHOICE.test(lead)) return true;
  const [{ action, isWeak }] = mentions;
  if (action === undefined || !cue.NOTHING_AFTER.test(tail)) return false;
  return cue.NOTHING_BEFORE.test(lead) || (!isWeak && !cue.DESCRIBES.test(lead));
}

/** One sentence, with what its earlier clauses have said. */
class Sentence<Action> {
  readonly remarks: Remark<Action>[] = [];
  readonly #context: LineContext;
  readonly #isQuestion: boolean;
  #mood: Mood | undefined;
  #last: Remark<Action> | undefined;
  #isFirst = true;
  #infers = false;
  #contrasts = false;
  #concludes = false;

  constructor(text: string, context: LineContext, nextGroup: () => Group<Action>) {
    this.#context = context;
    this.#isQuestion = QUESTION_END.test(text);
    for (const clause of clausesOf(text)) this.#read(clause, nextGroup);
  }

  #read(clause: string, nextGroup: () => Group<Action>): void {
    const [opening = "", ...tails] = clause.split("§");
    const names = tails.length > 0;
    const retracts = cue.RETRACTS.test(names ? `${opening}§` : opening);
    const faults = !names && cue.FAULTS_IT.test(` ${clause.trim()}`);
    if (retracts || cue.WAVERS.test(clause) || (names && this.#isFirst && cue.OR.test(clause)))
      this.remarks.push({ kind: "retraction" });
    else if (faults || this.#undoes(clause)) this.remarks.push({ kind: "fault" });
    else if (cue.OBJECTS.test(clause)) this.remarks.push({ kind: "objection" });

    this.#mood = (retracts ? undefined : this.#mood) ?? moodFrom(opening);
    this.#infers = cue.INFERS.test(clause) || (this.#infers && this.#isFirst);
    this.#contrasts ||= cue.CONTRASTS.test(clause);
    this.#concludes ||= cue.CONCLUDES.test(opening);
    this.#isFirst ||= retracts;

    let lead = (retracts ? opening.replace(cue.RETRACTS, "") : opening).replace(cue.PREAMBLE, "");
    let mood: Mood | undefined;
    for (const tail of tails) {
      mood ??= moodBefore(lead);
      this.#name(nextGroup(), lead, tail, mood);
      lead = `§${tail}`;
    }
    const isEmpty = retracts || cue.NOTHING_BEFORE.test(clause.replace(cue.INFERS, ""));
    this.#isFirst = names ? this.#last?.kind === "denial" : faults || (this.#isFirst && isEmpty);
  }

  /** "A, or else B", "A if it is free" and "I would like A, but" leave A unchosen. */
  #undoes(clause: string): boolean {
    if (this.#last?.kind !== "proposal") return false;
    const isLoose = this.#last.firmness < FIRMNESS.stated;
    return cue.QUALIFIES.test(clause) || (isLoose && cue.CONTRASTS.test(clause));
  }

  #name(group: Group<Action>, lead: string, tail: string, leadMood: Mood | undefined): void {
    const said = firmnessOf({ lead, tail, isFirst: this.#isFirst, infers: this.#infers });
    const isWeak = group.mentions.every((mention) => mention.isWeak);
    const firmness = isWeak && said === FIRMNESS.implied ? undefined : said;
    const isStated = firmness === FIRMNESS.stated;
    const heads = headsOf(lead) ?? (firmness === "bare" ? this.#context.heads : undefined);
    const mood =
      this.#mood ??
      (isStated ? undefined : this.#context.mood) ??
      leadMood ??
      moodAfter(tail) ??
      (this.#isQuestion || (heads === "options" && !isStated) ? "doubt" : undefined);
    const isLoose = firmness !== "bare" && (firmness ?? FIRMNESS.none) <= FIRMNESS.liked;
    const isRival = isLoose && mayReplace(group, lead, tail);
    // An everyday word among words that do not choose it is only a word.
    if (isWeak && !mood && firmness === undefined && !isRival) return;

    const isBetter = cue.IS_BETTER.test(lead + tail);
    if (mood === "doubt" && isBetter && !this.#mood) this.remarks.push({ kind: "retraction" });
    const proposal = { kind: "proposal", group } as const;
    const contests =
      isStated || firmness === FIRMNESS.preferred || isBetter || this.#contrasts || isRival;
    if (mood || (firmness === undefined && !contests))
      this.#last = { kind: mood ?? "doubt", group };
    else if (firmness === undefined)
      this.#last = { ...proposal, firmness: FIRMNESS.none, toRival: "contests" };
    else if (heads === "plan")
      this.#last = { ...proposal, firmness: FIRMNESS.listed, form: "plan" };
    else if (firmness === "bare") {
      const bare = heads === "choice" ? FIRMNESS.stated : this.#context.bareFirmness;
      this.#last = { ...proposal, firmness: bare, form: "bare" };
    } else if (isStated && cue.REVISES.test(lead + tail))
      this.#last = { ...proposal, firmness, toRival: "replaces" };
    else if (firmness >= FIRMNESS.preferred && this.#concludes)
      this.#last = { ...proposal, firmness, toRival: "concludes" };
    else {
      const standsApart =
        this.#context.isLabelled && firmness === FIRMNESS.implied && cue.NOTHING_AFTER.test(tail);
      const toRival = contests || standsApart ? "contests" : undefined;
      this.#last = { ...proposal, firmness, toRival };
    }
    this.remarks.push(this.#last);
  }
}

export function remarksOf<Action>(
  line: MaskedLine<Action>,
  context: LineContext,
): Remark<Action>[] {
  let taken = 0;
  const nextGroup = (): Group<Action> => at(line.groups, taken++);
  return line.text
    .split(SENTENCE_END)
    .flatMap((sentence) => new Sentence(sentence, context, nextGroup).remarks);
}
