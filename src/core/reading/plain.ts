/**
 * Takes the dress off a reply: Unicode's variants, Markdown, LaTeX and HTML. A mark is removed only
 * where it is surely dress, since `A*`, `R'` or `2*3` may be what the model means.
 */

type Rewrite = readonly [pattern: RegExp, replacement: string];

const UNICODE: readonly Rewrite[] = [
  [/\p{Cf}|\p{Variation_Selector}/gu, ""],
  [/\r\n?|[\u2028\u2029]/g, "\n"],
  [/[—―]/g, " - "],
  [/[\p{Pd}−]/gu, "-"],
  [/[‘’ʼ′]/g, "'"],
  [/[“”„«»「」『』]/g, '"'],
  [/[【〔⟨〈]/g, "("],
  [/[】〕⟩〉]/g, ")"],
  [/。/g, ". "],
  [/、/g, ", "],
  [/[⇒⟶⟹➔➜➝➞➡]|[-=]{1,2}>/g, "→"],
  [/[❌✗✘🚫⛔]/gu, " wrong "],
  [/[^\S\n]+/g, " "],
];

const LATEX: readonly Rewrite[] = [
  [/\\(?:to|[lL]ongrightarrow|[rR]ightarrow|mapsto|implies)(?![a-z])/g, "→"],
  [/\\times(?![a-z])/g, "×"],
  [/\\(?:left|right|displaystyle|[bB]ig[lr]?)(?![a-z])|\\[()[\]!]/g, ""],
  [/\\(?:[,;: ]|q?quad)/g, " "],
  [/\{([,:=-])\}/g, "$1"],
  [/\\([_*#&()[\].-])/g, "$1"],
];
const FONT = /\\(?:text[a-z]{0,6}|math[a-z]{2,4}|operatorname|boldsymbol|bm|emph) ?\{([^{}]*)\}/g;
const MAX_FONT_DEPTH = 3;

const MARKUP: readonly Rewrite[] = [
  [/\\(?:boxed|fbox) ?\{((?:[^{}]|\{[^{}]{0,200}\}){0,400})\}/g, "<answer>$1</answer>"],
  [/<(\/?)(?:final[_ -]?)?(?:answer|act|action|move|choice|output)>/gi, "<$1answer>"],
  // What is struck out is not said.
  [/~~[^~\n]{1,400}~~|<(?:s|del|strike)>[^<\n]{1,400}<\/(?:s|del|strike)>/g, " "],
  [/<br ?\/?>|<\/(?:p|li|h\d)>/gi, "\n"],
  [/<\/?(?:b|i|u|p|em|strong|code|pre|kbd|mark|ul|ol|li|h\d|tool_call)>/gi, ""],
  [/^ ?(?:```|~~~)[\w-]{0,20} ?$/gm, ""],
  [/(?<!\d)\*{2,3}|\*{2,3}(?!\d)|[`"]|\$\$/g, ""],
  [/(?<![\p{L}\p{N}])(_{1,3}|\*)(?=\S)([^\n]{1,200}?)(?<=\S)\1(?![\p{L}\p{N}])/gu, "$2"],
  [/(?<![\p{L}\p{N}])'([^'\n]{1,200})'(?![\p{L}\p{N}])|\$([^$\n]{1,400})\$(?!\d)/gu, "$1$2"],
  [/ {2,}/g, " "],
];

const rewritten = (text: string, rewrites: readonly Rewrite[]): string =>
  rewrites.reduce((sofar, [pattern, replacement]) => sofar.replace(pattern, replacement), text);

/** Every tag or box that marks an answer becomes `<answer>`. */
export function plainText(text: string): string {
  // Powers, indices and fractions keep their form: NFKC would make `1²` twelve.
  const composed = text.replace(/\P{No}+/gu, (run) => run.normalize("NFKC"));
  let plain = rewritten(composed, [...UNICODE, ...LATEX]);
  for (let depth = 0; depth < MAX_FONT_DEPTH; depth++) plain = plain.replace(FONT, "$1");
  return rewritten(plain, MARKUP);
}
