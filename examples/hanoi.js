// The Towers of Hanoi, from a random position:
//   soda run hanoi --plugin examples/hanoi.js --policy solver --disks 4
import { defineTask } from "soda-runtime";
import { z } from "zod";

const PEGS = ["A", "B", "C"];

/** A state lists each disk's peg, smallest disk first. @typedef {{ pegOf: string[] }} Towers */

/** The first move that brings the `count` smallest disks to `goal`, if any is needed.
 * @type {(towers: Towers, count: number, goal: string) => string | undefined} */
function firstMove(towers, count, goal) {
  const from = towers.pegOf[count - 1];
  if (from === undefined) return undefined;
  if (from === goal) return firstMove(towers, count - 1, goal);
  const spare = PEGS.filter((peg) => peg !== from && peg !== goal).join();
  return firstMove(towers, count - 1, spare) ?? `${from} to ${goal}`;
}

export const hanoi = defineTask({
  name: "hanoi",
  settings: z.object({ disks: z.int().min(1).max(7).default(3).describe("how many disks") }),
  instructions: `Move every disk to peg C, one at a time, and never onto a smaller disk.
Write a move like this: A to B`,
  start: ({ disks }, random) => ({
    pegOf: [...Array.from({ length: disks - 1 }, () => random.pick(PEGS)), "A"],
  }),
  describe: ({ pegOf }) =>
    PEGS.map((peg) => {
      const disks = pegOf.flatMap((on, disk) => (on === peg ? [disk + 1] : []));
      return `Peg ${peg}, from the top: ${disks.join(" ") || "empty"}`;
    }).join("\n"),
  legalActions: ({ pegOf }) =>
    PEGS.filter((from) => pegOf.includes(from)).flatMap((from) =>
      PEGS.filter((to) => !pegOf.slice(0, pegOf.indexOf(from) + 1).includes(to)).map(
        (to) => `${from} to ${to}`,
      ),
    ),
  apply: ({ pegOf }, move) => ({
    pegOf: pegOf.with(pegOf.indexOf(move.charAt(0)), move.charAt(5)),
  }),
  ending: ({ pegOf }) => (pegOf.every((peg) => peg === "C") ? "success" : undefined),
  teacher: (towers) => firstMove(towers, towers.pegOf.length, "C") ?? "",
});

export default { tasks: [hanoi] };
