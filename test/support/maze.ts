import { runEpisode } from "../../src/core/episode.ts";
import type { ModelSession } from "../../src/core/model.ts";
import { ModelPolicy } from "../../src/core/policies/model.ts";
import { Random } from "../../src/core/random.ts";
import { VirtualBody } from "../../src/core/virtual-body.ts";
import { mazeFrom, readDrawing } from "../../src/tasks/maze/maps/text-map.ts";
import { mazeWorld } from "../../src/tasks/maze/rules/world.ts";

export function maze(...rows: string[]) {
  const place = { file: "test" };
  return mazeFrom(
    readDrawing(
      rows.map((text) => ({ text, placeAt: () => place })),
      place,
    ),
    place,
  ).start;
}

export const SAMPLE = maze("A..#.", ".#.O.", "..#.T");
export const SAMPLE_SOLUTION =
  "move(0,1) move(0,2) move(1,2) move(1,3) pick(1,3) move(2,3) move(2,4) drop(2,4)".split(" ");

/** Gives the replies in turn, over and over. It ignores any choices, as a bad back end might. */
export function scriptedSession(replies: (string | { text: string; truncated: boolean })[]) {
  const requests: any[] = [];
  const session: ModelSession = {
    async complete(request) {
      const reply = replies[requests.length % replies.length];
      requests.push(request);
      return {
        ...(typeof reply === "string" ? { text: reply, truncated: false } : reply),
        tokens: { prompt: 10, cached: 4, reply: 3 },
        timeToFirstTokenMs: 1,
      };
    },
    async forget() {},
  };
  return { session, requests };
}

export function modelPolicy(
  replies: Parameters<typeof scriptedSession>[0],
  guard: any = "strict",
  world: any = mazeWorld,
) {
  const { session, requests } = scriptedSession(replies);
  return {
    policy: new ModelPolicy(world, session, { guard, retries: 2, maxTokens: 99, temperature: 0 }),
    requests,
  };
}

export async function play({ limits, signal, onPhase, ...parts }: any) {
  const steps: any[] = [];
  const result = await runEpisode(
    {
      episode: 0,
      start: SAMPLE,
      world: mazeWorld,
      body: new VirtualBody(parts.world ?? mazeWorld),
      randomFor: (step) => new Random("test", step),
      limits: {
        maxSteps: 60,
        maxVisits: 3,
        stepTimeoutMs: 60_000,
        episodeTimeoutMs: 60_000,
        ...limits,
      },
      onStep: (step) => steps.push(step),
      ...parts,
    },
    { signal, onPhase },
  );
  return { ...result.record, rows: steps, state: result.state };
}
