/** Replies as models write them. They and their readings are model-written. */
import { describe, expect, test } from "vitest";
import { readListedAction } from "../../../src/core/reading/listed.ts";
import { chess, chessAt, control, listed, maze, mazeAt, spod } from "../../support/readers.ts";

function reads(read: any, action: string | null, replies: string[]) {
  test.each(replies)(`%j is ${action ?? "refused"}`, (reply) => expect(read(reply)).toBe(action));
}

const STAGES = "Observe: all is quiet.\nOrient: nothing hangs.\nDecide: develop.\n";
const acts = (...answers: string[]) => answers.map((answer) => `${STAGES}Act: ${answer}`);

describe("chess", () => {
  reads(chess, "b1c3", [
    ...acts(
      "♘c3",
      "♞c3",
      "♘ c3",
      "♘b1–c3",
      "b1‑c3",
      "b1 → c3",
      "b1->c3",
      "b1 c3",
      "b1, c3",
      "ｂ１ｃ３",
      "b1\u200bc3",
      "B1C3",
    ),
    ...acts(
      "__b1c3__",
      "_b1c3_",
      "*b1c3*",
      "**N**c3",
      "'b1c3'",
      "“b1c3”",
      "[b1c3]",
      "<b1c3>",
      "(b1c3)",
      "$b1c3$",
      "<b>b1c3</b>",
    ),
    ...acts(
      "4. Nc3",
      "4.Nc3",
      "Nc3!",
      "Nc3!?",
      "Nc3 (b1c3)",
      "b1c3 (Nc3)",
      "b1c3 / Nc3",
      "b1c3 ✅",
      "b1c3。",
      "b1c3（develops）",
    ),
    ...acts(
      "knight to c3",
      "Knight c3",
      "knight from b1 to c3",
      "Knight on b1 to c3",
      "move the knight to c3",
      "N-c3",
      "Nb1-c3",
    ),
    ...acts(
      "b1c3, developing the knight and guarding e4",
      "b1c3 - it guards e4 and prepares d2d3",
      "b1c3, not d2d4",
      "b1c3 instead of d2d3",
    ),
    ...acts(
      "not d2d4 but b1c3",
      "d2d4, no wait, b1c3",
      "b1c3 (b1c3 actually prepares d2d3)",
      "d2d4... actually b1c3",
      "~~d2d4~~ b1c3",
      "d2d4 loses a pawn, so b1c3",
      "d2d4. Sorry, I meant b1c3.",
    ),
    ...acts(
      "I will develop the knight with b1c3",
      "\n```\nb1c3\n```",
      "\n\n**b1c3**\n\nIt guards e4.",
      "b1c3, then d2d3",
      "b1c3 followed by O-O",
    ),
    ...acts(
      "b1c3\n\nIf Black plays Nf6, I'll play d2d3.",
      "b1c3\n\nThis does not block the bishop.",
      "b1c3\n\nI considered d2d4, but it drops a pawn.",
    ),
    ...acts(
      "b1c3\n\nAlternatives:\n- d2d3\n- O-O",
      "b1c3\n\nd2d3 is also good.",
      "b1c3\nNext move: d2d3",
      "b1c3\nNext, I'll play O-O.",
      "b1c3\n\nExplanation: d2d3 is slower, and c3 takes the knight's square.",
    ),
    ...acts(
      "d2d4\nWait, that drops a pawn.\nAct: b1c3",
      "d2d4\nCorrection: b1c3",
      "d2d4\n\nActually, b1c3 is better.",
      "d2d4\nOn second thought, I'll play b1c3.",
      "d2d4\nFinal answer: b1c3",
    ),
    ...acts(
      "b1c3\nLet me know if you want another move!",
      "b1c3\n\nYour move.",
      "b1c3\n\nBlack's best reply is Nf6.",
      "b1c3\nHowever, Black can answer Nf6.",
      "b1c3\nConfidence: 0.9",
    ),
    `${STAGES}Act (UCI): b1c3`,
    `${STAGES}ＡＣＴ：b1c3`,
    `${STAGES}Act b1c3`,
    `${STAGES}Act = b1c3`,
    `${STAGES}🎯 Act: b1c3`,
    `${STAGES}[Act] b1c3`,
    `${STAGES}> **Act:** \`b1c3\``,
    `${STAGES}\nI'll play b1c3.`,
    `${STAGES}\n**b1c3**`,
    "**Observe** – king e1\n**Orient** – Nf3 hits e5\n**Decide** – d2d3 can wait\n**Act** – b1c3",
    "| Stage | Text |\n|---|---|\n| Observe | d2d4 is open |\n| Act | b1c3 |",
    "## Decide\nd2d3 or b1c3\n\n## Act\n\nb1c3\n\n## Why\nIt is more active than d2d3.",
    "Observe: quiet Orient: d2d4 fails Decide: develop Act: b1c3",
    "Options:\n1. d2d3 is solid\n2. b1c3 develops\n\nI'll play **b1c3**.",
    "Options:\n1. d2d3 is solid\n2. b1c3 develops\n\nMove: b1c3",
    "Candidates:\n- d2d3\n- O-O\n- b1c3\n\nb1c3",
    "1. **d3** – solid\n2. **Nc3** – active\n3. **O-O** – safe\n\nOverall, I’d go with **Nc3**.",
    "1. d2d3\n2. b1c3\nOf these, b1c3 is the best.",
    "My choice is b1c3\n\nWhy:\n1. It develops\n2. It leaves the bishop on c1 free",
    "After Bc5 I want e4 guarded.\nThe final answer is b1c3",
    "After careful consideration, I will play Nc3.",
    "The best move for White in this position is **4. Nc3**, which defends e4.",
    "White should play Nc3.",
    "I think the best move is Nc3. It supports e4 and d5.",
    "I would like to play d4, but it loses a pawn. I'll go with Nc3.",
    "Should I play d4? No. Let's play Nc3.",
    "d2d4 is tempting, but I prefer b1c3.",
    "Instead of d2d3, I choose b1c3.",
    "Black threatens Bxf2+. I play Nc3.",
    "Nc3 it is.",
    "Here is my move:\n\n`b1c3`",
    "Decision: b1c3",
    "Act: d2d5\nAct: b1c3",
    "Sorry about that. Let me try again:\nAct: b1c3",
    "Since d2d4 is not possible:\nAct: b1c3",
    "Act: d2d4\nLet me try again:\nAct: b1c3",
    "Act: b1c3\nAnother way:\nAct: d2d3",
    "1. d2d3\n2. b1c3\n\nThe strongest is b1c3.",
    ...acts("d2d4\nOrient: the bishop sees d4.\nDecide: develop.\nAct: b1c3"),
    "Draft:\nAct: d2d4\n\nAct: b1c3",
    "b1c3\n\nThis keeps d2d4 in reserve.",
    "Act: b1c3\n\nI prefer it to d2d4.",
    "Act: b1c3 - supports Qe2",
    "Act: b1c3\n\nHere White usually continues with d3 and Bg5.",
    "Act: b1c3 (idea: Qe2)",
    "Act: b1c3\n\nIt helps control d4.",
    "Act: b1c3\n\nDer Springer zieht: Sc3.",
    "Act: b1c3\n\nNc3 发展马，保护 e4。",
    "$$\\boxed{\\text{Nc3}}$$",
    "The answer is \\(\\boxed{\\mathbf{b1c3}}\\).",
    '{"from":"b1","to":"c3"}',
    '{"to":"c3","from":"b1","promotion":null}',
    '{"piece":"knight","to":"c3"}',
    '{"move":{"from":"b1","to":"c3"},"alternatives":["d2d3"]}',
    '{"move":"b1c3","reasoning":"Later I\'ll play d2d3. Act: d2d4"}',
    '{"candidates":[{"move":"d2d3"},{"move":"b1c3"}],"best_move":"b1c3"}',
    '{"observe":"d2d4 is open","decide":"d2d3?","act":"b1c3"}',
    '```json\n{\n  "reasoning": "the knight should come out",\n  "move": "b1c3"\n}\n```',
    '<tool_call>{"name":"make_move","arguments":{"move":"b1c3"}}</tool_call>',
    "{'reason': 'develop', 'move': 'b1c3'}",
    '{\n  "move": "b1c3",\n}',
    "<move>b1c3</move>",
    "[THINK]Draft:\nAct: d2d4\nNo, that drops a pawn.[/THINK]Act: b1c3",
    "<|channel|>analysis<|message|>Act: d2d4\nNo.<|end|><|start|>assistant<|channel|>final<|message|>Act: b1c3",
  ]);
  reads(
    chess,
    "e1g1",
    acts("O‑O", "0–0", "Ｏ－Ｏ", "O - O", "castle kingside", "O-O (e1g1)", "short castling"),
  );
  reads(
    chess,
    "f3e5",
    acts(
      "N x e5",
      "N×e5",
      "♘xe5",
      "Nf3xe5",
      "knight takes e5",
      "Knight takes the pawn on e5",
      "f3 x e5",
    ),
  );
  reads(chess, "c4d3", acts("retreat the bishop to d3"));
  const recapture = chessAt("4k3/8/8/4p3/3P4/8/4Q3/4K3 w - - 0 1");
  reads(recapture, "d4e5", acts("dxe5", "DXE5"));
  reads(recapture, null, acts("Dxe5"));
  reads(chess, "c2c3", [...acts("c3", "pawn to c3", "♙c3", "c3, preparing d4"), "I'll play c3."]);
  reads(chess, null, [
    ...acts(
      "Sc3",
      "Cc3",
      "Dd4",
      "cc3",
      "Кc3",
      "🐴c3",
      "🐴 c3",
      "horse to c3",
      "Springer c3",
      "Springer - c3",
      "my horse, c3",
      "c3 (knight)",
      "c3 with the knight",
      "the knight jumps to c3",
      "bishop b1c3",
    ),
    ...acts(
      "b1c3x",
      "xb1c3",
      "b1c33",
      "b1c3d5",
      "b1-c3-d5",
      "b1c3²",
      "O-O-O",
      "O‑O‑O",
      "xc3",
      "take on d4",
    ),
    ...acts(
      "b1c3 or d2d3",
      "b1c3/d2d3",
      "b1c3, d2d3",
      "b1c3 (or d2d3)",
      "b1c3, or maybe d2d3",
      "Nc3 (c2c3)",
      "b1c3?",
      "maybe b1c3",
      "either b1c3 or d2d3",
    ),
    ...acts(
      "not b1c3",
      "anything but b1c3",
      "don't play b1c3",
      "avoid b1c3",
      "b1c3 is illegal",
      "b1c3 (illegal)",
      "❌ b1c3",
      "~~b1c3~~",
      "b1c3 if it is legal, otherwise d2d3",
    ),
    ...acts(
      "d2d4\nNo, that drops a pawn.",
      "d2d4\nWait, the bishop takes it.",
      "d2d4\nI take that back.",
      "d2d4\nd2d3",
      "d2d4\nAct: d2d3",
      "d2d4\nOr maybe d2d3?",
    ),
    ...acts(
      "d2d4\nI'll play d2d3.",
      "d2d4\nBut d2d3 is better.",
      "d2d4\nMaybe d2d3 is better.",
      "\n- d2d4\n- d2d3",
      "d2d4, but I am not sure",
      "d2d4\nAct: none",
    ),
    ...acts("d2d4\n\nObserve: Black took.\nOrient: fine.\nDecide: castle.\nAct: e1g1"),
    "Options:\n1. d2d3 is solid\n2. b1c3 develops",
    "1. d2d3\n2. b1c3",
    "Options:\n1. d2d3 is best\n2. b1c3\nI'll go with the second.",
    "Legal moves:\nb1c3",
    "❌ Act: d2d4",
    ...acts(
      "d2d4\nI realize this is a blunder.",
      "d2d4\nI'd rather play d2d3.",
      "d2d4, although on balance I prefer Nc3",
      "d4, although on balance I prefer d3",
      "d2d4\n(That was a typo for d3.)",
      "d2d4\nNein, besser Nc3.",
      "d2d4\n等等，不对。应该是 Nc3。",
      "Ng5 (originally), now d3",
      "Ng5... er, d3",
      "Ng5, in the end develop with Nc3",
      "Ng5; all told, defend by playing Nc3",
      "[not] Ng5",
      "[illegal] Ng5",
      "[maybe] Ng5",
      "Ng5, um, make it d3",
      "Ng5\nScrap that.",
      "Ng5\nCancel.",
      "Ng5\nThe queen sees g5. A safer move is d3.",
      "d2d4 (tentative)",
      "d2d4 gives away a pawn",
    ),
    "Do not play:\nb1c3",
    "A possible move is d2d4.",
    "The worst move is d2d4.",
    "The second best move is d2d3.",
    "I don't think I should play d2d4.",
    "If Black castles, I'll play d2d4.",
    "What about d2d4?",
    "d2d4 allows a strong reply.",
    "The pawn belongs on d3.",
    "For example:\nAct: d2d4",
    '{"candidates":["d2d3"]}',
    '{"thought":"I will play d2d3"}',
    '{"move":["d2d3","b1c3"]}',
    '[{"move":"d2d3"},{"move":"b1c3"}]',
    '{"move":"b1c3","san":"c3"}',
    "\\boxed{d2d3} or \\boxed{b1c3}",
  ]);
  const promoting = chessAt("7k/P7/8/8/8/8/8/K7 w - - 0 1");
  reads(
    promoting,
    "a7a8n",
    acts("a7a8n", "a8=♘", "a8(N)", "a7-a8=N", "a7a8 N", "a7 to a8, promoting to a knight"),
  );
  reads(promoting, "a7a8n", ['{"from":"a7","to":"a8","promotion":"knight"}']);
  reads(chessAt("4k3/8/8/8/8/2p5/1P6/4B1K1 w - - 0 1"), null, ["bc3"]);
});

describe("maze", () => {
  reads(maze, "move(0,1)", [
    ...acts(
      "ｍｏｖｅ（０，１）",
      "move（0、1）",
      "$\\text{move}(0,\\,1)$",
      "\\texttt{move}\\left(0, 1\\right)",
      "move\\_to(0,1)",
      "go to (0,1)",
      "move(col=1, row=0)",
    ),
    ...acts(
      "move (0,0) -> (0,1)",
      "move right to (0, 1)",
      "move(0,1) to avoid the wall",
      "move(0,1) (down is blocked)",
      "move(0,1), as it is not blocked",
    ),
    ...acts(
      "move(1,0) is a wall, so move(0,1)",
      "move(1,0) [blocked] move(0,1)",
      "move(1,0) - no wait - move(0,1)",
      "move(1,0) no wait move(0,1)",
      "move(1,0) actually move(0,1)",
      "move(1,0) hmm no move(0,1)",
      "move(1,0) I mean move(0,1)",
      "move(0,1), move(1,1), pick(1,1)",
      "move(0,1) then move(1,1)",
    ),
    ...acts(
      "move(0,1)\nAfter that I will move(1,1) and pick(1,1).",
      "move(0,1)\n\nNote: move(1,0) would work too.",
      "move(0,1)\n(move(1,0) is equally short.)",
    ),
    "Options:\n1. move(1,0) is longer\n2. move(0,1) is best\n\nI choose move(0,1).",
    "Options:\n1. move(1,0) is longer\n2. move(0,1) is best",
    "- move(1,0): blocked\n- move(0,1): free\n\nSo the next action is move(0,1).",
    "To avoid the wall I move(0,1).",
    "I pick move(0,1).",
    "The arm should move to (0,1).",
    "First, move(0,1). Then move(1,1). Finally, pick(1,1).",
    "Step 1: move(0,1)\nStep 2: move(1,1)\nStep 3: move(1,0)",
    "Move: (0,1)",
    '{"action":"move","row":0,"col":1}',
    '{"action":{"type":"move","target":[0,1]}}',
    '{"action":"move","from":[0,0],"to":[0,1]}',
    '{"name":"move","arguments":{"col":1,"row":0}}',
    '{"move":[0,1]}',
    "[THINK]move(0,1) or move(1,0)?[/THINK]Act: move(0,1)",
  ]);
  reads(maze, null, [
    ...acts(
      "move(0,1e3)",
      "move(0,1+1)",
      "move(0,1*2)",
      "move(0,1²)",
      "move(0,1½)",
      "move(0,1_000)",
      "move(0,−1)",
      "move(0,1",
      "move 0,1,2",
      "move 0 1 2",
      "move 0,1+1",
    ),
    ...acts(
      "move(0,1)+1",
      "move(0,1) + (1,0)",
      "move(0,1) x2",
      "move(0,1) twice",
      "!move(0,1)",
      "unmove(0,1)",
      "undo move(0,1)",
      "move(x=0,y=1)",
      "move from (0,1)",
    ),
    ...acts(
      "move(0,1), move(1,0)",
      "move(0,1) | move(1,0)",
      "move(0,1) is a wall",
      "move(0,1), but that is blocked",
      "move(0,1) would hit the wall",
      "move(0,1) to (0,2)",
    ),
    ...acts(
      "move(0,1e3)\nmove(1,0)",
      "move(0,1) unless it is blocked",
      "I can't move(0,1) or move(1,0)",
      "move(0,1) -> blocked",
      "move(0,1)\nCollision detected! Replanning: move(1,0)",
      "move(0,1)\nHowever, (0,1) is occupied.",
    ),
    "I could move(0,1), but",
    "move(0,1) leads to a dead end.",
    "My last action was move(0,1).",
    "I go down. Then I will move(0,1).",
    "Blocked:\n- move(0,1)",
    "1. move(0,1)\n2. move(1,0)",
  ]);
  reads(mazeAt([1, 1]), "pick(1,1)", [
    ...acts("pick", "pick up the object", "Pick it up.", "pick_up(1,1)"),
    '{"action":"pick"}',
  ]);
  reads(
    mazeAt([1, 1]),
    null,
    acts(
      "none, nothing to pick",
      "do not pick",
      "pick(1,1.5)",
      "hard to pick",
      "pick a direction",
      "pick?",
    ),
  );
});

describe("control", () => {
  reads(control(1), "NE", [
    "NE",
    ...acts(
      "ＮＥ",
      "north‑east",
      "North East",
      "NE (north-east)",
      "move NE to (0,1)",
      "N is blocked, so NE",
      "NE\n\nThen E, and S after that.",
    ),
    "Options:\n1. N is longer\n2. NE is shorter\n\nI'll go northeast.",
    '{"direction":"NE"}',
  ]);
  reads(
    control(1),
    null,
    acts(
      "N-E",
      "N, E",
      "north-northeast",
      "the wall is north",
      "N/A",
      "E.g. north",
      "not N",
      "N\nWait, that is a wall.",
      "none",
      "2N",
    ),
  );
  reads(control(2), "1:NE, 2:WAIT", [
    "1:NE, 2:WAIT",
    ...acts(
      "１：ＮＥ，２：ＷＡＩＴ",
      "1: **NE**; 2: **WAIT**",
      "\n1. NE\n2. WAIT",
      "\n- Agent 1: NE (to its goal)\n- Agent 2: WAIT (it is there)",
      "1→NE and 2→wait",
    ),
    ...acts(
      "1:N, 2:S\nNo, they collide.\nAct: 1:NE, 2:WAIT",
      "1:NE, 2:WAIT\n\nAgent 1 moves NE to close in.",
    ),
    "Options:\n1. 1:N, 2:S\n2. 1:NE, 2:WAIT\n\nI choose 1:NE, 2:WAIT.",
    '{"moves":[{"agent":1,"move":"NE"},{"agent":2,"move":"WAIT"}]}',
    '{"action":{"agent_1":"NE","agent_2":"WAIT"}}',
  ]);
  reads(
    control(2),
    null,
    acts(
      "1:N or E, 2:S",
      "1:N, 2:S or E",
      "1:N, 2:S/E",
      "1:N?, 2:S",
      "1:N (or E), 2:S",
      "1:N, 2:S-E",
      "1:N, 2:SSE",
      "1:N, 2:S E",
      "not 1:N, 2:S",
    ),
  );
});

describe("SPOD", () => {
  reads(spod, "B", [
    "B",
    ...acts(
      "Ｂ",
      "b",
      "(b)",
      "Option B",
      "B) (2,0)",
      "B. (2, 0)",
      "B, since A is too far",
      "A is wrong, so B",
      "A. No wait, B.",
    ),
    "A: too far\nB: fits\nC: too near\n\nSo the answer is B.",
    "The nearest option is B.",
    "It must be B.",
    "A is incorrect. C is incorrect. B is correct.",
    "The correct answer is **B: (2,0)**.",
    "Point A lies left of point C, which gives\n\\[\\boxed{B}\\]",
  ]);
  reads(spod, "A", [...acts("A", "A because it fits", "(1,3)"), "A is the correct answer."]);
  reads(spod, null, [
    ...acts(
      "A and B",
      "AB",
      "B (1,3)",
      "not B",
      "B or E",
      "A bit unclear",
      "4.5 km²",
      "14.5 km",
      "none of A, B, C, D",
    ),
    "The answer is a bit odd.",
    "Point B is north of the start.",
  ]);
});

describe("actions that are plain text", () => {
  const nim = listed("take one", "take two", "wait");
  reads(nim, "take one", [
    ...acts(
      "Take one.",
      "**take  one**",
      "take one, because the pile is odd",
      "take one to leave four",
      "I will take one",
      "take two, no wait, take one",
    ),
    ...acts("take two\nWait, that loses.\nAct: take one", "take one\n\nThen I will take two."),
    "I could wait or take two. I'll take one.",
    '{"action":"take one"}',
  ]);
  reads(nim, "wait", [...acts("wait", "Wait.", "wait, the pile is empty"), "I will wait."]);
  reads(nim, null, [
    ...acts(
      "take one hundred",
      "take one-half",
      "take one and a half",
      "retake one",
      "take one or two",
      "take one, take two",
      "take one, or take two coins",
      "don't take one",
      "cannot wait",
    ),
    ...acts("take one\nWait, that is wrong.", "take one\nNo. Wait. Let me think."),
    "Wait, let me think.",
  ]);
  reads(listed("A to C", "A to B", "B to C"), "A to C", [
    ...acts("a to c", "move A to C"),
    '{"from":"A","to":"C"}',
  ]);
  reads(listed("A to C", "A to B", "B to C"), null, acts("A to B to C", "A to C2"));
  reads(listed("up", "down"), "up", [
    ...acts("UP", "go up", "up (down is blocked)"),
    "I'll go up.",
  ]);
  reads(listed("up", "down"), null, [
    ...acts("give up", "up and left", "up, left", "up-left", "up twice"),
    "It is up to you.",
  ]);
  reads(listed("1", "2", "3"), "3", [
    ...acts("3", "3.", "$3$", "３"),
    "1. Taking 1 loses.\n2. Taking 2 loses.\n\nThe answer is 3.",
  ]);
  reads(
    listed("1", "2", "3"),
    null,
    acts(
      "3.5",
      "-3",
      "13",
      "3,000",
      "3,3",
      "3/3",
      "1/3",
      "3²",
      "3 + 1",
      "2*3",
      "0.3",
      "3%",
      "3 0",
      "1-3",
      "1:3",
    ),
  );
  reads(listed("1", "2", "3"), null, ["### Step 3\nI am still thinking."]);
  reads(listed("a", "b"), "b", [
    ...acts("B", "b is a good one"),
    "That is a hard one. I choose b.",
  ]);
  reads(listed("+1", "-1", "1"), "-1", acts("−1", "**-1**"));
  reads(listed("move 1 23", "move 12 3", "move 1 2"), "move 1 23", acts("Move 1  23"));
  reads(
    listed("move 1 23", "move 12 3", "move 1 2"),
    null,
    acts("move 123", "move 1 234", "move 1 2 3"),
  );
  reads(listed("R", "U"), null, acts("R'", "R*", "R2"));

  const odd = [
    "take one",
    "a",
    "A",
    "+1",
    "*",
    "**",
    "no",
    "not now",
    "Act: x",
    "a or b",
    "1.",
    "- x",
    '{"a":1}',
    "<think>",
    "x²",
    "x2",
    "?",
    "好",
  ];
  test.each(odd)("%j is read as it is spelled", (spelling) => {
    expect(listed(...odd)(spelling)).toBe(spelling);
    if (spelling !== "<think>") expect(listed(...odd)(`${STAGES}Act: ${spelling}`)).toBe(spelling);
  });

  test.each([
    ["Act: take one hundred", "take one hundred"],
    [`${STAGES}**Act:** fly away.`, "fly away"],
    ['{"action":"take five"}', "take five"],
    ["take five", "take five"],
    ["Act: not take one", undefined],
    ["That is more than I am able to work out.", undefined],
  ])("%j gives the task %j to judge", (reply, written) =>
    expect(readListedAction(reply, ["take one"]).action).toBe(written),
  );
});
