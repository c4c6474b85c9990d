import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, normalize } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "./support/files.ts";

/** A folder imports only from those of an earlier level. The linter refuses cycles within one. */
const LEVELS = ["core", "io", "llm robot", "records", "runs", "viewer", "tasks", "cli", "index.ts"];

const topOf = (file: string) => file.split("/")[0]!;
const levelOf = (file: string) =>
  LEVELS.findIndex((names) => names.split(" ").includes(topOf(file)));

const files = (readdirSync(join(ROOT, "src"), { recursive: true }) as string[]).filter((file) =>
  file.endsWith(".ts"),
);
const textOf = (file: string) => readFileSync(join(ROOT, "src", file), "utf8");
const imports = files.flatMap((from) =>
  [...textOf(from).matchAll(/"(\.\.?\/[^"]+\.ts)"/g)].map(([, path]) => ({
    from,
    to: normalize(join(dirname(from), path!)),
  })),
);

test("every file has a level, and imports run toward core/", () => {
  expect(imports.length).toBeGreaterThan(500);
  expect(files.filter((file) => levelOf(file) < 0)).toEqual([]);
  expect(
    imports.filter(({ from, to }) => topOf(from) !== topOf(to) && levelOf(to) >= levelOf(from)),
  ).toEqual([]);
});

test("only the list of built-ins and the library's own types reach into a task", () => {
  const outside = imports.filter(({ from }) => !/^(tasks\/|index\.ts)/.test(from));
  expect(outside.filter(({ to }) => topOf(to) === "tasks" && to !== "tasks/index.ts")).toEqual([]);
  const naming = files.filter(
    (file) =>
      topOf(file) !== "tasks" &&
      /(==|case) "(maze|chess|spod|control|space|route|city)"/.test(textOf(file)),
  );
  expect(naming).toEqual([]);
});
