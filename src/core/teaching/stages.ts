/** The form of a gold reply: four lines, one for each stage. */
export interface Stages {
  readonly observe: string;
  readonly orient: string;
  readonly decide: string;
  readonly act: string;
}

export const STAGE_HEADINGS = ["Observe:", "\nOrient:", "\nDecide:", "\nAct:"];

export function writeStages({ observe, orient, decide, act }: Stages): string {
  return `Observe: ${observe}\nOrient: ${orient}\nDecide: ${decide}\nAct: ${act}`;
}

/** Undefined unless the reply is exactly the four stages, in order. */
export function readStages(reply: string): Stages | undefined {
  const form =
    /^Observe: (?<observe>.+)\nOrient: (?<orient>.+)\nDecide: (?<decide>.+)\nAct: (?<act>.+)$/;
  return form.exec(reply)?.groups as Stages | undefined;
}

/** The reply as a model leaves it when it forgets to act. */
export function withoutAct(reply: string): string {
  return reply.slice(0, reply.lastIndexOf("\nAct:"));
}

/** The SODA paper's five quality standards for an example (section 3.2.3), as ways to fail them. */
export type Flaw =
  | "wrong answer"
  | "reasoning and answer differ"
  | "stages out of order"
  | "false step"
  | "lost context";
