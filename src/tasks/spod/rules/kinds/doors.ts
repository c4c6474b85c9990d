import { at } from "../../../../core/errors.ts";
import { wholeNumbers } from "../../../../core/teaching/vocabulary.ts";
import { doorAfter, turned } from "../formulas.ts";
import { type Kind, named } from "../kind.ts";

const COLOURS = "black blue brown cyan gold green grey orange pink purple red white yellow".split(
  " ",
);
const RING =
  "Doors stand in a ring around you and never move. After every turn they are listed and numbered clockwise from the one you then face, which is door 1.";
const FEWEST_DOORS = 6;
const NUMBERS = wholeNumbers(1, COLOURS.length);
const DOORS = NUMBERS.map((n) => ({ text: ` door ${n}`, parts: [`number ${n}`] }));

function spellDoor(ring: readonly string[], clockwise: number): string | undefined {
  const door = doorAfter(ring, turned(ring, clockwise));
  return door === undefined ? undefined : `door ${door}`;
}

interface Turning {
  readonly way: "clockwise" | "counterclockwise";
  readonly doors: number;
}

const clockwiseOf = (ring: readonly string[], { way, doors }: Turning): number =>
  way === "clockwise" ? doors : ring.length - doors;

export const doorRotation: Kind<string[], Turning> = {
  rules: `${RING} Colours may repeat.`,
  openings: DOORS,
  words: named([...COLOURS, "clockwise", "counterclockwise"]),
  scene: (random) =>
    Array.from({ length: random.int(FEWEST_DOORS, COLOURS.length) }, () => random.pick(COLOURS)),
  move: (ring, random) => ({
    way: random.pick(["clockwise", "counterclockwise"]),
    doors: random.int(1, ring.length - 1),
  }),
  answer: (ring, turning) => spellDoor(ring, clockwiseOf(ring, turning)),
  wordings(ring, turning) {
    const before = `${ring.length} doors: ${ring.join(" ")}`;
    const after = turned(ring, clockwiseOf(ring, turning)).join(" ");
    const how = `${turning.way} by ${turning.doors}`;
    return [
      `You see ${before}. The prize is behind the one you face. You turn ${how} of them, and now see ${after}. Where is the prize?`,
      `A hall has ${before}. The exit is straight ahead. After you turn ${how} of the doors, they read ${after}. Which is the exit?`,
      `Around you are ${before}. A key lies behind the first. You are spun ${how} of them, so that they run ${after}. Which door hides the key?`,
    ];
  },
  work(ring, { way, doors }, sheet) {
    const before =
      way === "clockwise" ? sheet.sum("doors before it", `${ring.length} - ${doors}`, 0) : doors;
    return {
      observed: `${ring.length} doors, and a turn ${way} by ${doors}`,
      result: `door ${sheet.sum("its number", `${before} + 1`, 0)}`,
    };
  },
};

const counted = (colours: readonly string[]): string =>
  colours.map((colour, i) => `#${i + 1} ${colour}`).join(" ");
const LIST = new RegExp(`(?: (?:${COLOURS.join("|")}))+`, "g");

/** The move is how far the view now lies clockwise from the first one. */
export const doorRotations: Kind<string[], number> = {
  rules: `${RING} Each has its own colour.`,
  openings: DOORS,
  words: [...named(COLOURS), ...NUMBERS.map((n) => ({ text: ` #${n}`, parts: [`number ${n}`] }))],
  scene: (random) => random.sample(COLOURS, random.int(FEWEST_DOORS, COLOURS.length)),
  move: (ring, random) => random.int(0, ring.length - 1),
  answer: spellDoor,
  wordings(ring, clockwise, turn) {
    const [before, after] = [ring.join(" "), turned(ring, clockwise).join(" ")];
    if (turn > 0)
      return [
        `You are turned again and see ${after}. Where is it now?`,
        `After another spin the doors read ${after}. Which one is it?`,
        `Now they run ${after}. What is its number?`,
      ];
    return [
      `You see ${before}. The prize is behind the door you face. You are turned, and see ${after}. Where is the prize?`,
      `The doors read ${before}. The exit is straight ahead. After a spin they read ${after}. Which is the exit?`,
      `The doors run ${before}. A key lies behind the first. Your chair swivels, and they run ${after}. Which door hides the key?`,
    ];
  },
  work(ring, clockwise, sheet, kept = at(ring, 0)) {
    const view = turned(ring, clockwise);
    const upToIt = view.slice(0, view.indexOf(kept) + 1);
    sheet.note(counted(upToIt));
    return { observed: `the door to find is ${kept}`, result: `door ${upToIt.length}`, kept };
  },
  holds(step, question) {
    const view = question.match(LIST)?.at(-1)?.trim().split(" ") ?? [];
    return `${counted(view)} `.startsWith(`${step} `);
  },
};
