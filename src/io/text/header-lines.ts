import { type ByteSource, readBytes } from "../byte-source.js";
import { badLine, quote, truncated } from "../format-error.js";
import { Scanner } from "./scanner.js";

const MOST_HEADER_BYTES = 2 ** 20;

export interface HeaderLine {
  number: number;
  text: string;
  words: string[];
}

/** Where what follows a header starts. */
export interface Body {
  start: number;
  line: number;
}

/** The lines that are not blank, up to the one that starts with the word `last`. */
export async function readHeaderLines(source: ByteSource, last: string): Promise<{ lines: HeaderLine[]; body: Body }> {
  const scanner = new Scanner(await readBytes(source, 0, Math.min(source.size, MOST_HEADER_BYTES), "the header"));
  const lines: HeaderLine[] = [];
  while (!scanner.isDone) {
    const number = scanner.line;
    const text = scanner.readLine().trim();
    if (text === "") continue;
    const words = text.split(/\s+/);
    lines.push({ number, text, words });
    if (words[0].toLowerCase() === last.toLowerCase())
      return { lines, body: { start: scanner.at, line: scanner.line } };
  }
  throw truncated(`its header has no ${last} line`);
}

export function refuseLine({ number, text }: HeaderLine, expected: string): never {
  throw badLine(number, `should be ${expected}, but is ${quote(text)}`);
}

export function parseCount(line: HeaderLine, word: string | undefined, expected: string): number {
  return /^\d{1,15}$/.test(word ?? "") ? Number(word) : refuseLine(line, expected);
}
