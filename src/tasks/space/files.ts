/** Reads a user's copy of SPACE: a folder for each task, with a `qas.json` in it. */
import { readdirSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { InputError, inputErrorAt, messageOf } from "../../core/errors.ts";
import { MAX_DEPTH } from "../../core/reading/json.ts";
import { canonicalKey } from "../../io/fields.ts";
import { type Format, readAs } from "../../io/kinds.ts";
import { lineAt, readText } from "../../io/text.ts";

const FILE = "qas.json";
const MAX_MEGABYTES = 128;
const MEDIA = /^\s*(?:IMAGE|VIDEO):/;

const QUESTIONS: Format = {
  expected: `a folder of TASK/${FILE} files, each a JSON array of {question, answer}`,
  kinds: ["a file of SPACE questions"],
};

export interface Question {
  readonly item: number;
  readonly question: string;
  readonly key: unknown;
}

export interface QuestionFile {
  readonly task: string;
  readonly questions: readonly Question[];
  /** Questions with an image or a video. */
  readonly skipped: number;
}

const isFolder = (path: string): boolean =>
  statSync(path, { throwIfNoEntry: false })?.isDirectory() === true;

function fileIn(folder: string): string[] {
  const entries = readdirSync(folder);
  const [name] = [FILE, `${FILE}.gz`].flatMap((wanted) =>
    entries.filter((entry) => entry.toLowerCase() === wanted),
  );
  return name === undefined ? [] : [join(folder, name)];
}

const categoryOf = (file: string): string => basename(dirname(resolve(file)));

function filesAt(path: string): string[] {
  if (!statSync(path, { throwIfNoEntry: false }))
    throw inputErrorAt({ file: path }, "no such folder");
  if (!isFolder(path)) return [path];
  const folders = readdirSync(path)
    .filter((name) => !name.startsWith("."))
    .sort()
    .map((name) => join(path, name));
  const files = [path, ...folders.filter(isFolder)].flatMap(fileIn);
  if (files.length === 0)
    throw inputErrorAt(
      { file: path },
      `holds no TASK/${FILE}; give the folder that holds SPACE's tasks`,
    );
  const twice = files.find(
    (file, i) => files.findIndex((other) => categoryOf(other) === categoryOf(file)) < i,
  );
  if (twice) throw inputErrorAt({ file: twice }, `a second task is named ${categoryOf(twice)}`);
  return files;
}

function isDeeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => isDeeperThan(levels - 1, inner));
}

function readQuestions(file: string): QuestionFile {
  const text = readText(file, MAX_MEGABYTES);
  let rows: unknown;
  try {
    rows = JSON.parse(text);
  } catch (error) {
    const cause = messageOf(error).replace(/\s+/g, " ");
    // V8 gives an offset for most faults, and the text around it for the others.
    const offset = /at position (\d+)/.exec(cause)?.[1];
    const line = offset === undefined ? undefined : lineAt(text, Number(offset));
    throw inputErrorAt({ file, line }, `not JSON: ${cause}`);
  }
  if (!Array.isArray(rows) || rows.length === 0)
    throw inputErrorAt({ file }, "expected an array of {question, answer}, with at least one");
  const questions = rows.flatMap((row: unknown, item): Question[] => {
    const refuse = (cause: string): Error =>
      inputErrorAt({ file }, `item ${item}, counted from 0: ${cause}`);
    const field = (name: string): unknown => {
      const found = Object.entries(row ?? {}).filter(([key]) => canonicalKey(key, [name]) === name);
      if (found.length > 1) throw refuse(`${name} is given twice`);
      return found[0]?.[1] ?? undefined;
    };
    const [parts, key] = [[field("question")].flat(), field("answer")];
    if (!parts.every((part) => typeof part === "string") || parts.join("").trim() === "")
      throw refuse("expected a question, as a string or a list of strings");
    if (parts.some((part) => MEDIA.test(part))) return [];
    if (key === undefined) throw refuse("has no answer");
    if (isDeeperThan(MAX_DEPTH - 1, key))
      throw refuse(`its answer is nested more than ${MAX_DEPTH - 1} levels deep`);
    return [{ item, question: parts.join("\n"), key }];
  });
  return { task: categoryOf(file), questions, skipped: rows.length - questions.length };
}

/** Only the files of the `wanted` tasks are read. */
export function readSpace(path: string, wanted: readonly string[] | undefined): QuestionFile[] {
  const files = filesAt(path);
  const tasks = files.map(categoryOf);
  const names =
    wanted?.map((name) => (tasks.includes(name) ? name : canonicalKey(name, tasks))) ?? tasks;
  const unknown = names.find((name) => !tasks.includes(name));
  if (unknown !== undefined || names.length === 0)
    throw new InputError(
      `tasks: ${path} has no task ${unknown ?? "without a name"}; it has ${tasks.join(", ")}`,
    );
  return files
    .filter((file) => names.includes(categoryOf(file)))
    .map((file) => readAs(file, QUESTIONS, () => readQuestions(file)));
}
