import { isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } from "yaml";
import { inputErrorAt, messageOf, type Place } from "../core/errors.ts";
import { canonicalKey, type KeyPath } from "./fields.ts";
import { readText } from "./text.ts";

export interface Document {
  readonly data: unknown;
  /** Where a key stands, or the nearest enclosing key that exists. */
  readonly placeOf: (path: KeyPath) => Place;
  /** Whether a value has no quotes and a `#` follows it, which YAML drops as a comment. */
  readonly runsIntoComment: (path: KeyPath) => boolean;
}

const MAX_DEPTH = 16;

/** A YAML or JSON file whose keys may be in camelCase, kebab-case, snake_case or capitals. */
export function readDocument(file: string, keysAt: (path: KeyPath) => readonly string[]): Document {
  const lineCounter = new LineCounter();
  // Pasted from a web page, a file brings no-break spaces; JSON often has `//` comment lines.
  const text = readText(file)
    .replaceAll("\u00a0", " ")
    .replace(/^[ \t]*\/\/.*$/gm, "");
  const document = parseDocument(text, { lineCounter, prettyErrors: false });
  const placeAt = (offset: number): Place => {
    const { line, col } = lineCounter.linePos(offset);
    return { file, line, column: col };
  };
  const [problem] = document.errors;
  if (problem) throw inputErrorAt(placeAt(problem.pos[0]), problem.message);

  /** The node at a path, and the key or item that marks the nearest place. */
  const find = (path: KeyPath): { node: unknown; mark: unknown } => {
    let node: unknown = document.contents;
    let mark = node;
    for (const key of path) {
      const isKey = (written: unknown): boolean =>
        isScalar(written) && canonicalKey(String(written.value), [String(key)]) === key;
      const pair = isMap(node) ? node.items.findLast((item) => isKey(item.key)) : undefined;
      node = isSeq(node) ? node.items[Number(key)] : pair?.value;
      mark = pair?.key ?? node ?? mark;
    }
    return { node, mark };
  };
  const placeOf = (path: KeyPath): Place => {
    const { mark } = find(path);
    return placeAt((isNode(mark) && mark.range?.[0]) || 0);
  };
  const runsIntoComment = (path: KeyPath): boolean => {
    const { node } = find(path);
    return isScalar(node) && node.type === "PLAIN" && /^\s*#/.test(text.slice(node.range?.[1]));
  };

  const normalise = (value: unknown, path: KeyPath): unknown => {
    if (typeof value !== "object" || value === null) return value;
    if (path.length > MAX_DEPTH) {
      throw inputErrorAt(placeOf(path), `nested more than ${MAX_DEPTH} levels deep`);
    }
    if (Array.isArray(value)) return value.map((item, i) => normalise(item, [...path, i]));
    const fields = new Map<string, unknown>();
    for (const [written, item] of Object.entries(value)) {
      const key = canonicalKey(written, keysAt(path));
      if (fields.has(key)) throw inputErrorAt(placeOf([...path, key]), `${key} is given twice`);
      fields.set(key, normalise(item, [...path, key]));
    }
    return Object.fromEntries(fields);
  };

  let data: unknown;
  try {
    data = document.toJS();
  } catch (error) {
    throw inputErrorAt({ file }, messageOf(error));
  }
  if (typeof data !== "object" || data === null) {
    throw inputErrorAt(placeAt(0), "expected `key: value` lines");
  }
  return { data: normalise(data, []), placeOf, runsIntoComment };
}
