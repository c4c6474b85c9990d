// Runs in a mount namespace of its own, where it may mount a small disk on the current folder.
import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync, statfsSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { loadRegistry, runtimeOf } from "../../dist/cli/runtime.js";
import { resume, runChess, sweep } from "../../dist/index.js";
import { resumeSweep } from "../../dist/runs/sweeps/sweep.js";

const mount = (...args) => execFileSync("mount", args);
const resize = (kB) => mount("-o", `remount,size=${kB}k`, "disk");
const has = (name) => readdirSync("disk/run").includes(name);
const runtime = runtimeOf(await loadRegistry());
const out = "disk/run";

const KINDS = {
  sweep: {
    start: () =>
      sweep("maze-5x5", {
        policy: ["solver", "random"],
        trials: 2,
        size: 3,
        maxSteps: 6,
        robot: "none",
        out,
      }),
    finish: () => (has("sweep.json") ? resumeSweep(runtime, out) : KINDS.sweep.start()),
  },
  baseline: {
    start: () => runChess({ policy: first, opponent: "random", games: 2, maxPlies: 14, out }),
    finish: () =>
      has("run.json")
        ? resume(out, { plugins: [{ policies: { first } }] })
        : KINDS.baseline.start(),
  },
};

function first({ legalActions }) {
  return legalActions[0];
}

const results = [];
for (const [kind, { start, finish }] of Object.entries(KINDS)) {
  for (let kB = 4; kB <= 124; kB += 4) {
    mount("-t", "tmpfs", "-o", `size=${kB}k`, "tmpfs", "disk");
    const ending = (work) =>
      work.then(
        ({ status, fault }) => fault ?? status,
        ({ name, message }) => `${name}: ${message}`,
      );
    const cut = await ending(start());
    resize(4096);
    results.push({ kind, kB, cut, after: cut === "finished" ? cut : await ending(finish()) });
    execFileSync("umount", ["disk"]);
  }
}

mount("-t", "tmpfs", "-o", "size=1m", "tmpfs", "disk");
await KINDS.baseline.start();
const { bavail, bsize } = statfsSync("disk");
writeFileSync("disk/filler", Buffer.alloc((bavail - 1) * bsize));
const main = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));
const writers = ["report", "export"].map((command) => {
  const { status, stderr } = spawnSync(process.execPath, [main, command, out], {
    encoding: "utf8",
  });
  return { status, stderr };
});
console.log(JSON.stringify({ results, writers, files: readdirSync(out) }));
