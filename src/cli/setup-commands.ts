import type { Command as Program } from "commander";
import { parseFields } from "../io/fields.ts";
import { Registry } from "../runs/plugins/registry.ts";
import { localFlags } from "../runs/plugins/settings.ts";
import { addFlags, type Flags, FROM_FLAGS } from "./flags.ts";
import { TerminalOperator } from "./operator.ts";
import type { Finding } from "./setup/finding.ts";
import { calibrateSettings, doctorSettings } from "./setup/settings.ts";
import { printable } from "./terminal.ts";

function showFinding({ check, status, detail, fix }: Finding): string {
  return `${status.padEnd(8)}${check.padEnd(13)}${detail}${fix ? `\n${"fix:".padStart(20)} ${fix}` : ""}`;
}

export function addSetupCommands(program: Program, registry: Registry): void {
  const doctorFlags = doctorSettings.extend(localFlags(registry.tasks.values()));
  addFlags(
    program.command("doctor").description("check a set-up, and say how to fix it"),
    doctorFlags,
  )
    .option("--json", "standard output is the findings as JSON")
    .action(async ({ json, ...flags }: Flags) => {
      const settings = parseFields(doctorFlags, flags, FROM_FLAGS);
      const findings: Finding[] = [];
      for await (const finding of (await import("./setup/doctor.ts")).doctor(settings, registry)) {
        findings.push(finding);
        if (!json) console.log(printable(showFinding(finding)));
      }
      if (json) console.log(JSON.stringify(findings, null, 2));
      if (findings.some(({ status }) => status === "failed")) process.exitCode = 1;
    });

  addFlags(
    program
      .command("calibrate")
      .description("teach a table's three corners, and write a robot file"),
    calibrateSettings,
  ).action(async (flags: Flags) => {
    const settings = parseFields(calibrateSettings, flags, FROM_FLAGS);
    const { calibrate } = await import("./setup/calibrate.ts");
    const operator = new TerminalOperator();
    const result = await calibrate(settings, registry, operator.confirm).finally(() =>
      operator.close(),
    );
    if (result === undefined) process.exitCode = 130;
    else console.log(printable(result));
  });
}
