/** The manual as data: its pages, and the blocks, links and headings of each. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Slugger from "github-slugger";
import { marked, type Token, type Tokens } from "marked";
import { ROOT } from "../support/files.ts";

export const PAGES = [".", "docs", "models"].flatMap((folder) =>
  readdirSync(join(ROOT, folder))
    .filter((name) => name.endsWith(".md"))
    .map((name) => join(folder, name)),
);

export interface Block {
  readonly language: string;
  /** The word after the language: `output` or `varies`, on what the commands before it print. */
  readonly mark: string | undefined;
  readonly text: string;
  /** A block that opens with a file's name, as a comment, is that file. */
  readonly file: string | undefined;
  /** Commands whose first comment says that they need something, or take long, are never run. */
  readonly isRunnable: boolean;
}

function blockOf({ lang = "", text }: Tokens.Code): Block {
  const [language = "", mark] = lang.split(" ");
  const file = /^(?:\/\/|#) ([\w-]+\.\w+)\n/.exec(text)?.[1];
  const isRunnable = language === "sh" && !file && !/^# (Needs|Takes) /.test(text);
  return { language, mark, text, file, isRunnable };
}

export function readPage(page: string) {
  const tokens: Token[] = [];
  void marked.walkTokens(marked.lexer(readFileSync(join(ROOT, page), "utf8")), (token) => {
    tokens.push(token);
  });
  const all = <Kind>(...types: string[]) =>
    tokens.filter(({ type }) => types.includes(type)) as Kind[];
  const slugger = new Slugger();
  return {
    blocks: all<Tokens.Code>("code").map(blockOf),
    spans: all<Tokens.Codespan>("codespan").map(({ text }) => text),
    links: [
      ...all<Tokens.Link>("link", "image").map(({ href }) => href),
      ...all<Tokens.HTML>("html").flatMap(({ text }) => text.match(/(?<=src=")[^"]+/g) ?? []),
    ],
    anchors: all<Tokens.Heading>("heading").map(({ text }) => slugger.slug(text)),
  };
}
