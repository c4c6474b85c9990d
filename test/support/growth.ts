import { expect } from "vitest";

const PIECES = 16;
/** Times below this say more about the garbage collector than about the work. */
const NOISE_MS = 40;

export async function cpuMs(work: () => unknown) {
  const since = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(since);
  return (user + system) / 1000;
}

/**
 * Holds one long input against the same length in short pieces, so that a slow or busy machine slows
 * both alike. Linear work takes as long for either, and quadratic work 16 times as long for the first.
 * `prepare` makes an input of a length, and gives the work to be timed.
 */
export async function expectLinear(length: number, prepare: (length: number) => () => unknown) {
  const piece = prepare(length / PIECES);
  const piecesMs = await cpuMs(async () => {
    for (let i = 0; i < PIECES; i++) await piece();
  });
  expect(await cpuMs(prepare(length))).toBeLessThan(5 * (piecesMs + NOISE_MS));
}
