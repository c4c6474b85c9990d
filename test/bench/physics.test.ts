/**
 * 200 mazes of 5x5 to 9x9 in MuJoCo, through the whole runner with the solver deciding. The speed
 * is simulated time over the CPU time of all threads, start-up and the writing of logs included.
 */
import { expect, test } from "vitest";
import { run } from "../support/commands.ts";
import { readLines } from "../support/files.ts";

const TRIALS = 200;

test("mazes in physics", { timeout: 3_600_000 }, async () => {
  const [cpu, sinceMs] = [process.cpuUsage(), performance.now()];
  const { folder } = await run("maze", {
    robot: "ur5e-mujoco",
    policy: "solver",
    size: "5-9",
    density: "0.1-0.4",
    trials: TRIALS,
  });
  const { user, system } = process.cpuUsage(cpu);
  const wallS = (performance.now() - sinceMs) / 1000;
  const episodes = readLines(folder, "episodes.jsonl");
  const ends = new Map(readLines(folder, "joints.jsonl").map((row) => [row.episode, row.timeS]));
  const simulatedS = [...ends.values()].reduce((sum, timeS) => sum + timeS);
  const result = {
    successes: episodes.filter(({ outcome }) => outcome === "success").length,
    badContacts: episodes.reduce((sum, { physics }) => sum + physics.badContacts, 0),
    worstObjectErrorM: Math.max(...episodes.map(({ physics }) => physics.objectErrorM)),
    simulatedS,
    timesRealTimeByCpu: simulatedS / ((user + system) / 1e6),
    timesRealTimeByClock: simulatedS / wallS,
  };
  console.table(result);
  expect(result).toMatchObject({ successes: TRIALS, badContacts: 0 });
  expect(result.worstObjectErrorM).toBeLessThan(0.005);
  expect(result.timesRealTimeByCpu).toBeGreaterThan(20);
});
