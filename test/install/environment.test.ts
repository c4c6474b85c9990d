/** Sets Python environments up with the real uv, from empty wheels on a local index. */
import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { type Machine, pythonWith } from "../../src/cli/train/environment.ts";
import { scratch } from "../support/files.ts";
import { serve } from "../support/http.ts";

const MAKE_WHEELS = `
import sys, zipfile
for spec in sys.argv[1:]:
    name, version = spec.split("-")
    with zipfile.ZipFile(f"{spec}-py3-none-any.whl", "w") as wheel:
        info = f"{spec}.dist-info"
        wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\\nName: {name}\\nVersion: {version}\\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n")
        wheel.writestr(f"{info}/RECORD", "")`;
const LIST = `import importlib.metadata as m; print(*sorted(f"{d.name}-{d.version}" for d in m.distributions()))`;
const PACKAGES = {
  name: "train",
  lock: ["nvidia-cublas==1", "small==1", "torch==2"],
  megabytes: 60,
};

const python = (program: string, args: string[], cwd?: string) =>
  execFileSync(program, ["-Ic", ...args], { cwd, encoding: "utf8" }).trim();

function indexOf(...specs: string[]) {
  const folder = scratch();
  python("python3", [MAKE_WHEELS, ...specs], folder);
  return serve(({ url = "" }, response) => {
    const name = url.split("/").findLast(Boolean)!.replaceAll("%2B", "+");
    if (name.endsWith(".whl")) return response.end(readFileSync(join(folder, name)));
    const files = readdirSync(folder).filter((file) => file.startsWith(name.replace("-", "_")));
    response.setHeader("content-type", "text/html");
    return response.end(files.map((file) => `<a href="/${file}">${file}</a>`).join(""));
  });
}

async function machineWith(changes: Partial<Machine> = {}) {
  vi.stubEnv("UV_DEFAULT_INDEX", await indexOf("nvidia_cublas-1", "small-1", "small-2", "torch-2"));
  vi.stubEnv("UV_CACHE_DIR", scratch());
  vi.stubEnv("UV_HTTP_RETRIES", "0");
  const [said, asked] = [[] as string[], [] as number[]];
  const machine: Machine = {
    cache: scratch(),
    isLinux: true,
    hasGpu: false,
    torchIndex: await indexOf("torch-2+cpu"),
    signal: new AbortController().signal,
    say: (line) => said.push(line),
    agree: async (megabytes) => void asked.push(megabytes),
    ...changes,
  };
  return { machine, said, asked };
}

afterEach(() => void vi.unstubAllEnvs());

test("with no GPU it has CPU-only PyTorch, is made once, and is made again for a new lock", async () => {
  const { machine, said, asked } = await machineWith();
  const both = await Promise.all([1, 2].map(() => pythonWith(PACKAGES, [], machine)));
  expect(python(both[0]!, [LIST])).toBe("small-1 torch-2+cpu");
  expect(said.join("\n")).toMatch(/CPU-only PyTorch.*Waiting for another/s);
  const smaller = { name: "convert", lock: ["small==1"], megabytes: 1 };
  expect([both[1], await pythonWith(smaller, [PACKAGES], machine)]).toEqual([both[0], both[0]]);
  expect(asked).toHaveLength(1);
  const changed = await pythonWith({ ...smaller, lock: ["small==2"] }, [], machine);
  expect(python(changed, [LIST])).toBe("small-2");
});

test("with a GPU it has PyPI's build", async () => {
  const { machine } = await machineWith({ hasGpu: true });
  const made = await pythonWith(PACKAGES, [], machine);
  expect(python(made, [LIST])).toBe("nvidia_cublas-1 small-1 torch-2");
});

test("without the CPU index it asks again for PyPI's build, and recovers from a cut-short set-up", async () => {
  const torchIndex = await serve((request) => request.socket.destroy());
  const { machine, said, asked } = await machineWith({ torchIndex });
  const refusing = async (megabytes: number) => {
    if (megabytes > 1000) throw new Error("declined");
  };
  await expect(pythonWith(PACKAGES, [], { ...machine, agree: refusing })).rejects.toThrow(
    "declined",
  );
  const made = await pythonWith(PACKAGES, [], machine);
  expect(python(made, [LIST])).toBe("nvidia_cublas-1 small-1 torch-2");
  expect(said.join("\n")).toContain("cannot be had from 127.0.0.1");
  expect(asked.map((megabytes) => megabytes > 1000)).toEqual([false, true]);
});

test("without uv it fetches uv with pip, and without pip it says what to install", async () => {
  const { machine, said } = await machineWith();
  const bin = join(scratch(), "bin");
  const interpreter = python("python3", ["import sys; print(sys._base_executable)"]);
  mkdirSync(bin);
  vi.stubEnv("PATH", bin);
  await expect(pythonWith(PACKAGES, [], machine)).rejects.toThrow(/neither uv nor.*install uv/);
  symlinkSync(interpreter, join(bin, "python3"));
  expect(python(await pythonWith(PACKAGES, [], machine), [LIST])).toBe("small-1 torch-2+cpu");
  expect(said.join("\n")).toContain("Fetching uv");
});
