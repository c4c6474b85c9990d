/** Cuts a plain reply into passages, and tells by their headings what each one is for. */
import { matchesIn } from "../patterns.ts";

export interface Passage {
  /**
   * `act` is under `Act` or `Final answer`, and `answer` under any other label. `reasoning` is under
   * Observe, Orient or Decide, except that the later lines of the last stage are `closing`.
   */
  readonly role: "prose" | "reasoning" | "closing" | "answer" | "act";
  /** Without its heading and its list marker. */
  readonly text: string;
  /** The heading, in small letters, on the first passage under it. */
  readonly heading: string | undefined;
  /** What parts it from the passage before. */
  readonly after: "words" | "line" | "blank";
  readonly isItem: boolean;
}

export const isAnswer = ({ role }: Passage): boolean => role === "act" || role === "answer";

const STAGE = "observe|observation|orient|orientation|decide|decision";
export const LABEL =
  "(?:(?:the|my|our) )?(?:(?:final|next|best|chosen|selected|recommended|correct|corrected|revised|updated|new)[ _]){0,2}" +
  "(?:act|action|answer|move|choice)|next step|final(?: decision)?";
const roleUnder = (label: string): "act" | "answer" =>
  /^act$|final|corrected|revised|updated/.test(label) ? "act" : "answer";

const BULLET =
  /^ ?(?:> ?){0,3}(?:#{1,6} |\| ?)?(?<item>(?:[-*+•◦▪‣]|(?:step )?\d{1,3}[.)]|step \d{1,3} ?[:-]) (?=\S)|step \d{1,3}:?$)?/i;
const NAME = `(?:(?<stage>${STAGE})|(?<label>${LABEL}))`;
const QUALIFIER =
  "(?: ?\\((?<qualifier>[^()\\d]{1,40})\\)| in \\w{1,12}(?: notation| format)?| stage| phase| played| chosen)?";
/** An emoji, a bracket or a number may stand before a heading that opens a line. */
const OPENING = new RegExp(
  `^[^\\p{L}\\p{N}]{0,6}(?:\\d[.):] ?)?${NAME}${QUALIFIER}(?:\\]? ?(?:[:=→]|- |(?<!\\))\\.?$)|\\] |(?<=act) ?[|.] )`,
  "iu",
);
const INLINE = new RegExp(`(?<=[.;,)!?] |\\{)${NAME}${QUALIFIER} ?:|<answer>`, "gi");
/** With its capital, one of the four stages needs no punctuation before it. */
const RUN_ON = /(?<=[^\s.;,)!?]) (?=(?:Orient|Decide|Act):)/g;

const RULE = /^(?:[ =|:_-]{3,}| ?)$/;

interface Piece extends Omit<Passage, "role"> {
  readonly opens: "reasoning" | "answer" | "act" | undefined;
}

function piecesOf(line: string, after: Passage["after"]): Piece[] {
  const bullet = BULLET.exec(line);
  const rest = line.slice(bullet?.[0].length);
  const opening = OPENING.exec(rest);
  const skipped = opening?.[0].length ?? 0;
  const isStage = opening?.groups?.stage !== undefined;
  const body = isStage ? rest.slice(skipped).replace(RUN_ON, ". ") : rest.slice(skipped);
  const inline = matchesIn(body, INLINE);
  return [opening, ...inline].map((match, i): Piece => {
    const { stage, label, qualifier } = match?.groups ?? {};
    const heading = match ? (stage ?? label ?? "answer").toLowerCase() : undefined;
    const start = i === 0 || !match ? 0 : match.index + match[0].length;
    const text = body.slice(start, inline[i]?.index).replaceAll("</answer>", " ").trim();
    return {
      text,
      heading: heading && (qualifier ? `${heading} (${qualifier.toLowerCase()})` : heading),
      opens: heading === undefined ? undefined : stage ? "reasoning" : roleUnder(heading),
      after: i === 0 || (!opening && match?.index === 0) ? after : "words",
      isItem: i === 0 && !opening && bullet?.groups?.item !== undefined,
    };
  });
}

/** A heading with nothing beside it is joined to the text that comes next. */
function piecesIn(text: string): (Piece & { readonly isBlock: boolean })[] {
  const pieces: (Piece & { isBlock: boolean })[] = [];
  let after: Passage["after"] = "blank";
  for (const line of text.split("\n")) {
    for (const piece of piecesOf(line, after)) {
      const last = pieces.at(-1);
      if (!piece.opens && RULE.test(piece.text)) continue;
      const fills =
        last?.text === "" &&
        (!piece.opens || (piece.opens !== "reasoning" && last.opens !== "reasoning"));
      if (fills)
        pieces[pieces.length - 1] = {
          ...last,
          text: piece.text,
          isItem: piece.isItem,
          isBlock: piece.after !== "words",
        };
      else pieces.push({ ...piece, isBlock: false });
    }
    after = RULE.test(line) ? "blank" : "line";
  }
  return pieces;
}

/** An answer is the rest of its label's line, or the paragraph under a label that stands alone. */
export function passagesOf(text: string): Passage[] {
  const pieces = piecesIn(text);
  const stages = pieces.filter(({ opens }) => opens === "reasoning");
  // Outside the four stages, "Decision" is one more word for the answer.
  const hasStages = stages.some(({ heading }) => heading !== "decision");
  const lastStage = hasStages ? pieces.findLastIndex(({ opens }) => opens === "reasoning") : -1;
  let role: Passage["role"] = "prose";
  let inBlock = false;
  return pieces.map(({ opens, isBlock, ...piece }, i) => {
    const inAnswer = role === "act" || role === "answer";
    // In the middle of a line, with more reasoning to come, a label is part of the reasoning.
    if (opens && role === "reasoning" && piece.after === "words" && i < lastStage)
      return { ...piece, role };
    if (opens) [role, inBlock] = [hasStages || opens !== "reasoning" ? opens : "answer", isBlock];
    else if (inAnswer && pieces[i - 1]?.text.endsWith(":")) inBlock = true;
    else if (inAnswer && !(inBlock && piece.after === "line")) role = "prose";
    else if (role === "reasoning" && i > lastStage) role = "closing";
    return { ...piece, role };
  });
}
