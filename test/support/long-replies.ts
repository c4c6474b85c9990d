import { chess, control, listed, maze, spod } from "./readers.ts";

export const READERS = { chess, maze, control: control(2), spod, text: listed("take one", "3") };

/** Each of these, over and over, makes some way of reading slow. */
export const UNITS = [
  " |\n|*|_|'|$|{|[|(|a|1",
  '{"|{"a":|{"a"}|{"move":"b1c3"}|\\text{|\\boxed{|~~|<think>|</think>',
  "Act:|Act: b1c3\n|Observe: x\n|Options:\n|1. |not |I will |as |avoid |with ",
  "b1c3 or |b1c3 Nf6\n|knight e4 |move(1,|move(0,1) x |1:N, |B is |take one ",
  "I could play d2d4, but it loses. So I'll play b1c3 or move(0,1).\n",
].flatMap((units) => units.split("|"));

/** A reply of so many characters, which ends by naming actions. */
export const longReply = (unit: string, length: number) =>
  `Act: ${unit.repeat(length / unit.length)} b1c3 move(0,1) B 1:N, 2:S take one`;
