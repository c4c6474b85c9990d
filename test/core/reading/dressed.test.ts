/** Dresses a known action in combinations of what models write, among decoys that are legal too. */
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { THINKING_FORMATS } from "../../../src/core/reading/thinking.ts";
import { chess, control, listed, maze, spod } from "../../support/readers.ts";

const RUNS = 500;

/** For each task, some legal actions, each with other ways to write it. */
const TASKS = {
  chess: [
    chess,
    {
      b1c3: ["Nc3", "♘c3", "b1‑c3", "knight to c3"],
      c2c3: ["c3"],
      e1g1: ["O-O", "0‑0"],
      f3e5: ["Nxe5", "N x e5"],
      d2d4: ["d4", "d2 → d4"],
    },
  ],
  maze: [
    maze,
    {
      "move(0,1)": ["Move (0, 1)", "move to [0,1]"],
      "move(1,0)": ["move(row=1, col=0)", "MOVE(1, 0)"],
    },
  ],
  "one agent": [control(1), { N: ["north"], NE: ["north-east"], SW: ["Southwest"] }],
  "two agents": [
    control(2),
    {
      "1:N, 2:WAIT": ["1: north, 2: stay"],
      "1:E, 2:SW": ["agent 2: SW and agent 1: E"],
      "1:E, 2:S": [],
    },
  ],
  SPOD: [spod, { A: ["(A)"], B: ["option B"], C: ["(c)"] }],
  words: [
    listed("take one", "take two", "up", "A to C"),
    { "take one": ["Take One"], "take two": [], up: ["UP"], "A to C": [] },
  ],
  numbers: [listed("3", "13", "+1", "move 1 23"), { 3: [], 13: [], "+1": [], "move 1 23": [] }],
};

const fullWidth = (text: string) =>
  text.replace(/[!-~]/g, (char) => String.fromCharCode(char.charCodeAt(0) + 0xfee0));
const DRESSES = [
  "@",
  "@",
  "**@**",
  "`@`",
  "*@*",
  "__@__",
  '"@"',
  "“@”",
  "$@$",
  "\\(\\text{@}\\)",
  "<code>@</code>",
  "**`@`**",
];

// `@` is the action chosen, and `%` and `^` are decoys.
const BEFORE = [
  "",
  "Observe: % is open.\nOrient: not ^.\nDecide: %, or else ^.\n",
  "### Observe\n%\n\n### Decide\n^ looks best\n\n",
  "Options:\n1. % is solid\n2. ^ is sharp\n\n",
  "Candidates:\n- %\n- ^\n\n",
  "1. %: risky\n2. ^: slow\n\n",
  "I could play %. Or maybe ^?\n",
  "% is tempting, but it fails.\n",
  "Act: %\nWait, that is wrong.\n",
  "I'll play %. No, that loses.\n",
  "Draft:\nAct: %\n\n",
  "I must not play %.\n",
  "My last move was %.\n",
];
const ANSWERS = [
  "Act: @",
  "**Act:** @",
  "**Act** – @",
  "4. ACT：@",
  "### Act\n@",
  "Act:\n```text\n@\n```",
  "Act (final): @",
  "Final answer: @",
  "Action: @",
  "<answer>@</answer>",
  "So we get \\boxed{@}",
  "I'll play @.",
  "Therefore, I choose @.",
  "The best move is @.",
  "My choice is @",
  "Act: not %, but @",
  "Act: % is illegal, so @",
  "Act: %, no wait, @",
  "Act: ~~%~~ @",
  "Act: @, not %",
  "Act: @ rather than %",
  "Act: @ (% is worse)",
  "Act: @, then %",
];
const AFTER = [
  "",
  "\n\nThis is safer than %.",
  "\n\nWhy:\n1. It works\n2. % does not",
  "\nAfter that I will play %.",
  "\nIf that fails, I'll play %.",
  "\n\nAlternatives:\n- %\n- ^",
  "\nI considered %, but it loses.",
  "\n% would also work.",
];
const JSONS = [
  (action: string, decoy: string) => JSON.stringify({ reasoning: `Act: ${decoy}`, action }),
  (move: string, decoy: string) =>
    `\`\`\`json\n${JSON.stringify({ move, rejected: [decoy] }, null, 2)}\n\`\`\``,
];
/** After any of these, no action stands. */
const UNCHOSEN = [
  "Act: % or @",
  "Act: not %",
  "Act: maybe %",
  "Act: %?",
  "Act: %\nNo, that is wrong.",
  "Act: % is illegal",
  "Act: %9x",
  "Act: % if it is safe, otherwise ^",
];

describe.each(Object.entries(TASKS))("%s", (_, [read, spellings]: any) => {
  const written = (action: string) =>
    fc
      .tuple(fc.constantFrom(action, ...spellings[action]), fc.constantFrom(...DRESSES), fc.nat(9))
      .map(([text, dress, wide]) =>
        dress.replace("@", () => (wide === 0 ? fullWidth(text) : text)),
      );

  const replies = (answers: (string | Function)[], after: string[]) =>
    fc.constantFrom(...Object.keys(spellings)).chain((action) => {
      const decoy = fc
        .constantFrom(...Object.keys(spellings).filter((one) => one !== action))
        .chain(written);
      return fc
        .record({
          words: fc.record({ "@": written(action), "%": decoy, "^": decoy }),
          thinking: fc.option(fc.constantFrom(...THINKING_FORMATS), { freq: 2 }),
          before: fc.constantFrom(...BEFORE),
          answer: fc.constantFrom(...answers),
          after: fc.constantFrom(...after),
        })
        .map(({ words, thinking, before, answer, after }) => {
          const filled = (text: string) => text.replace(/[@%^]/g, (mark) => words[mark]);
          const thought = thinking
            ? `${thinking.open}Act: %${thinking.close}${thinking.toAnswer}`
            : "";
          const said = typeof answer === "string" ? filled(answer) : answer(action, words["%"]);
          return { action, reply: filled(thought + before) + said + filled(after) };
        });
    });

  test("a dressed action is never read as another, and is seldom refused", () => {
    let refused = 0;
    fc.assert(
      fc.property(replies([...ANSWERS, ...JSONS], AFTER), ({ action, reply }) => {
        const got = read(reply);
        if (got === null) refused += 1;
        else expect(got).toBe(action);
      }),
      { numRuns: RUNS },
    );
    expect(refused / RUNS).toBeLessThan(0.02);
  });

  test("a reply that chooses nothing is refused", () => {
    fc.assert(
      fc.property(replies(UNCHOSEN, [""]), ({ reply }) => read(reply) === null),
      { numRuns: RUNS / 2 },
    );
  });
});
