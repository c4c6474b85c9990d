import { accessSync, constants, existsSync } from "node:fs";
import { dirname } from "node:path";
import { Fault, inputErrorAt } from "../../core/errors.ts";
import { writeWhole, writing } from "../../io/whole-file.ts";
import { stopOnSignals } from "../signals.ts";
import { printable, say } from "../terminal.ts";
import { MIN_AGREEMENT } from "./agreement.ts";
import { runBench } from "./bench.ts";
import type { BenchSettings } from "./settings.ts";
import { benchTable } from "./table.ts";

export async function benchCommand(settings: BenchSettings, asJson: boolean): Promise<void> {
  const { out } = settings;
  if (out !== undefined) {
    if (existsSync(out)) throw inputErrorAt({ file: out }, "exists already; give another --out");
    writing(out, () => accessSync(dirname(out), constants.W_OK));
  }
  const result = await runBench(settings, stopOnSignals(), say);
  const json = JSON.stringify(result, null, 2);
  console.log(asJson ? json : printable(benchTable(result)));
  if (out !== undefined) writeWhole(out, `${json}\n`);
  if ((result.agreement.rate ?? 0) < MIN_AGREEMENT)
    throw new Fault("the sides' replies really differ too often for their times to compare");
}
