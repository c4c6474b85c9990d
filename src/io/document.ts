import {
  isCollection,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  parseAllDocuments,
  visit,
  type Document as Yaml,
} from "yaml";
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

const tooDeep = (place: Place): Error =>
  inputErrorAt(place, `nested more than ${MAX_DEPTH} levels deep`);

interface Parsed {
  readonly text: string;
  readonly document: Yaml;
  readonly placeAt: (offset: number) => Place;
}

const isEmpty = ({ contents, errors }: Yaml): boolean =>
  errors.length === 0 && (contents === null || (isScalar(contents) && contents.value === null));

/** The one document of a text. A `---` with nothing after it starts no second one. */
function parseOne(file: string, text: string): Parsed {
  const lineCounter = new LineCounter();
  const placeAt = (offset: number): Place => {
    const { line, col } = lineCounter.linePos(offset);
    return { file, line, column: col };
  };
  // The library's own check of repeated keys takes quadratic time.
  const options = { lineCounter, prettyErrors: false, uniqueKeys: false, merge: true };
  const [document, second] = parseAllDocuments(text, options).filter((one) => !isEmpty(one));
  const [problem] = document?.errors ?? [];
  if (problem) throw inputErrorAt(placeAt(problem.pos[0]), problem.message);
  if (!isCollection(document?.contents))
    throw inputErrorAt({ file, line: 1, column: 1 }, "expected `key: value` lines");
  if (second)
    throw inputErrorAt(
      placeAt(second.range[0]),
      "a second document starts here; remove the `---`, or put each in a file of its own",
    );
  visit(document, (_, node, { length }) => {
    // A pair counts as a level of its own here.
    if (length > 2 * MAX_DEPTH + 3) throw tooDeep(placeAt((isNode(node) && node.range?.[0]) || 0));
    const seen = new Set<string>();
    for (const { key } of isMap(node) ? node.items : []) {
      if (!isScalar(key)) continue;
      if (seen.has(String(key.value)))
        throw inputErrorAt(placeAt(key.range?.[0] ?? 0), `${key.source} is given twice`);
      seen.add(String(key.value));
    }
  });
  return { text, document, placeAt };
}

/**
 * Pasted from a web page, a file brings no-break spaces, and JSON often has `//` comment lines.
 * In a file of prose both may be meant, so they go only if it cannot be read with them.
 */
function parseFile(file: string, isProse: boolean): Parsed {
  const text = readText(file);
  const tidy = text.replaceAll("\u00a0", " ").replace(/^[ \t]*\/\/.*$/gm, "");
  try {
    if (isProse && !/^\s*\{/.test(tidy) && !/^\/\//m.test(text)) return parseOne(file, text);
  } catch {
    // The tidy text gives the complaint, if there still is one.
  }
  return parseOne(file, tidy);
}

/** A YAML or JSON file whose keys may be in camelCase, kebab-case, snake_case or capitals. */
export function readDocument(
  file: string,
  keysAt: (path: KeyPath) => readonly string[],
  { isProse = false } = {},
): Document {
  const { text, document, placeAt } = parseFile(file, isProse);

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
    if (path.length > MAX_DEPTH) throw tooDeep(placeOf(path));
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
  return { data: normalise(data, []), placeOf, runsIntoComment };
}
