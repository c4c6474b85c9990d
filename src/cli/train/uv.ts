/** uv, the installer of the trainer's Python packages. */

import { existsSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Fault } from "../../core/errors.ts";
import { runProgram } from "./programs.ts";

const UV_VERSION = "0.13.15";
const GET_UV =
  "install uv (https://docs.astral.sh/uv/), or give --python a Python that has the trainer's packages";

export interface Voice {
  readonly signal: AbortSignal;
  readonly say: (line: string) => void;
}

/** Runs uv with these arguments. A failure is a Fault that holds uv's own account of it. */
export type Uv = (...args: string[]) => Promise<void>;

/** The user's own uv, or else uv's package from PyPI, which pip puts into `cache`. */
async function findUv(cache: string, { signal, say }: Voice): Promise<string> {
  const works = async (...argv: string[]): Promise<boolean> =>
    (await runProgram([...argv, "--version"], { signal, cwd: cache })).status === 0;
  if (await works("uv")) return "uv";
  const folder = join(cache, `uv-${UV_VERSION}`);
  if (!existsSync(folder)) {
    const pip = [process.platform === "win32" ? "python" : "python3", "-m", "pip"];
    if (!(await works(...pip))) throw new Fault(`found neither uv nor Python's pip; ${GET_UV}`);
    say(`Fetching uv ${UV_VERSION} with pip (about 25 MB).`);
    const partial = `${folder}.partial`;
    rmSync(partial, { recursive: true, force: true });
    let cause = "";
    const { status } = await runProgram(
      [...pip, "install", "--only-binary=:all:", "--target", partial, `uv==${UV_VERSION}`],
      { signal, cwd: cache, onLine: (line) => (cause = line.startsWith("ERROR") ? line : cause) },
    );
    if (status !== 0) throw new Fault(`pip could not fetch uv (${cause || status}); ${GET_UV}`);
    renameSync(partial, folder);
  }
  return join(folder, "bin", "uv");
}

export async function openUv(cache: string, voice: Voice): Promise<Uv> {
  const uv = await findUv(cache, voice);
  // The system's certificates, so that a proxy or mirror that other tools trust works here too.
  const env = { UV_SYSTEM_CERTS: process.env.UV_SYSTEM_CERTS ?? "true", NO_COLOR: "1" };
  return async (...args) => {
    const lines: string[] = [];
    const sizes = new Map<string, string>();
    let done = 0;
    const onLine = (line: string): void => {
      const [, verb, name = "", size = ""] = /^ ?Download(ing|ed) (\S+)(.*)/.exec(line) ?? [];
      if (verb === "ing") sizes.set(name, size);
      else if (verb)
        voice.say(`  Downloaded ${name}${sizes.get(name) ?? ""}, ${++done} of ${sizes.size}`);
      else if (line.trim() && !line.startsWith("Using ")) lines.push(line);
    };
    // In `cache`, where it finds no project of the user's to take settings from.
    const options = { signal: voice.signal, cwd: cache, env, onLine };
    const { status } = await runProgram([uv, ...args], options);
    if (status !== 0) throw new Fault([`uv failed (${status}):`, ...lines.slice(-12)].join("\n"));
  };
}
