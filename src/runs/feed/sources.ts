/** Endless streams of JSONL rows, from the files and commands that a recipe names. */

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createReadStream } from "node:fs";
import { at, InputError, inputErrorAt, messageOf } from "../../core/errors.ts";
import type { Random } from "../../core/random.ts";

export interface Source {
  /** The file's path, or the command as the recipe has it. */
  readonly name: string;
  /** Only a command has one. `{seed}` in it is replaced. */
  readonly argv?: readonly string[] | undefined;
}

/** Node cannot hold a line of twice this many characters. */
const MAX_LINE_CHARACTERS = 2 ** 28;

async function* outputOf(argv: readonly string[]): AsyncGenerator<Buffer> {
  const child = spawn(at(argv, 0), argv.slice(1), { stdio: ["ignore", "pipe", "inherit"] });
  await once(child, "spawn");
  const closed = once(child, "close");
  try {
    yield* child.stdout;
    const [status, signal] = await closed;
    if (status !== 0) throw new Error(`exited with status ${status ?? signal}`);
  } finally {
    child.stdout.destroy();
  }
}

async function* linesOf(file: string, chunks: AsyncIterable<Buffer>): AsyncGenerator<string[]> {
  const decoder = new TextDecoder("utf-8", { fatal: true });
  let unfinished = "";
  try {
    for await (const chunk of chunks) {
      const lines = decoder.decode(chunk, { stream: true }).split("\n");
      lines[0] = unfinished + lines[0];
      unfinished = lines.pop() ?? "";
      if (unfinished.length > MAX_LINE_CHARACTERS)
        throw new Error(`has a line of over ${MAX_LINE_CHARACTERS} characters`);
      yield lines;
    }
    yield [unfinished + decoder.decode()];
  } catch (error) {
    throw inputErrorAt({ file }, messageOf(error));
  }
}

/** One pass. `read` may refuse a row with an InputError, which gains the row's place. */
async function* rowsOf<Item>(
  file: string,
  chunks: AsyncIterable<Buffer>,
  read: (row: unknown) => Item,
): AsyncGenerator<Item> {
  let [line, isEmpty] = [0, true];
  for await (const lines of linesOf(file, chunks)) {
    for (const text of lines) {
      line += 1;
      if (text.trim() === "") continue;
      isEmpty = false;
      try {
        yield read(JSON.parse(text));
      } catch (error) {
        if (!(error instanceof InputError || error instanceof SyntaxError)) throw error;
        const kind = error instanceof SyntaxError ? "not JSON: " : "";
        throw inputErrorAt({ file, line }, kind + error.message);
      }
    }
  }
  if (isEmpty) throw inputErrorAt({ file }, "holds no rows");
}

/** A command runs again with a new seed each time; a file is read once, and shuffled for each pass. */
export async function* endless<Item>(
  { name, argv }: Source,
  read: (row: unknown) => Item,
  random: Random,
): AsyncGenerator<Item, never> {
  while (argv) {
    const seed = String(random.int(0, 2 ** 48 - 1));
    const seeded = (text: string): string => text.replaceAll("{seed}", seed);
    yield* rowsOf(seeded(name), outputOf(argv.map(seeded)), read);
  }
  const stored: Item[] = [];
  for await (const item of rowsOf(name, createReadStream(name), read)) stored.push(item);
  for (;;) yield* random.sample(stored, stored.length);
}
