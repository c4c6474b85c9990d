/** Bad usage or input, found before anything runs. The command line exits with 2. */
export class InputError extends Error {
  override readonly name = "InputError";
}

/** A robot, engine, model back end or disk failed. It halts the batch; the exit status is 1. */
export class Fault extends Error {
  override readonly name = "Fault";
}

export interface Place {
  readonly file: string;
  readonly line?: number | undefined;
  readonly column?: number | undefined;
}

/** An error in the `file:line:column: cause` form that editors and terminals link. */
export function inputErrorAt({ file, line, column }: Place, cause: string): InputError {
  const place = [file, line, column].filter((part) => part !== undefined).join(":");
  return new InputError(`${place}: ${cause}`);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** `items[index]` where the caller knows that the index is in range. */
export function at<T>(items: ArrayLike<T>, index: number): T {
  const item = items[index];
  if (item === undefined) throw new RangeError(`no item ${index} among ${items.length}`);
  return item;
}
