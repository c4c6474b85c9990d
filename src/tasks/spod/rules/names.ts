/** SPOD-Bench's tasks by tier, in the column order of the SODA paper's table 2. */
export const TIERS = {
  basic: ["OLD", "SP", "RD", "MP"],
  complex: ["PS", "MR", "MPR", "DPR", "DR"],
  dialogue: ["DRM", "SRM", "MRM", "CMM"],
} as const;

export const SPOD_CATEGORIES = [...TIERS.basic, ...TIERS.complex, ...TIERS.dialogue] as const;
export type SpodCategory = (typeof SPOD_CATEGORIES)[number];

export const LETTERS = ["A", "B", "C", "D"] as const;
export type Letter = (typeof LETTERS)[number];

/** The action of a turn whose reply was refused, after which the dialogue goes on. */
export const UNANSWERED = "none";

export const DIALOGUE_TURNS = 10;

export function turnsIn(task: SpodCategory): number {
  return TIERS.dialogue.some((name) => name === task) ? DIALOGUE_TURNS : 1;
}
