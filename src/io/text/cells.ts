/** The cells of a line of XYZ or CSV, quoted as RFC 4180 has it. */
import { badLine } from "../format-error.js";
import { Scanner } from "./scanner.js";

/** As a delimiter, it stands for any run of spaces and tabs. */
export const SPACES = 32;
const QUOTE = 34;
/** A spreadsheet's errors, such as #DIV/0!, are cells and no comments. */
export const COMMENT_MARK = /^\s*(#(?!N\/A|(DIV\/0|VALUE|REF|NUM|NULL)!|NAME\?)|%|\/\/)/;
/** A comment after the last cell. A mark that touches a word may belong to text, such as #ff0000 or a URL. */
export const TRAILING_COMMENT = /\s(#|\/\/)(\s[^"]*)?$/;

const encoder = new TextEncoder();

export function isAtCellEnd(scanner: Scanner, delimiter: number): boolean {
  if (delimiter === SPACES) return scanner.isAtWordEnd;
  scanner.skipSpaces(delimiter);
  return scanner.isAtLineEnd || scanner.bytes[scanner.at] === delimiter;
}

/** Goes from the end of a cell to the start of the next one, if the line has one. */
export function moveToNextCell(scanner: Scanner, delimiter: number): boolean {
  if (delimiter === SPACES) {
    scanner.skipSpaces();
    return !scanner.isAtLineEnd;
  }
  if (scanner.isAtLineEnd) return false;
  scanner.at++;
  scanner.skipSpaces(delimiter);
  return true;
}

export function readCell(scanner: Scanner, delimiter: number): string {
  const { bytes, at: start, line } = scanner;
  if (bytes[start] === QUOTE) {
    const text = readQuoted(scanner);
    if (isAtCellEnd(scanner, delimiter)) return text;
    [scanner.at, scanner.line] = [start, line];
  }
  if (delimiter === SPACES) return scanner.readWord();
  while (!scanner.isAtLineEnd && bytes[scanner.at] !== delimiter) scanner.at++;
  return scanner.textFrom(start).trim();
}

function readQuoted(scanner: Scanner): string {
  const { bytes, at: start, line } = scanner;
  do {
    for (scanner.at++; bytes[scanner.at] !== QUOTE; ) {
      if (scanner.isDone) throw badLine(line, "has a quotation mark that is never closed");
      if (scanner.isAtLineEnd) scanner.skipLine();
      else scanner.at++;
    }
  } while (bytes[++scanner.at] === QUOTE);
  return scanner.textFrom(start).slice(1, -1).replaceAll('""', '"');
}

/** The cells from here to the end of the line. */
export function readCells(scanner: Scanner, delimiter: number): string[] {
  const cells: string[] = [];
  scanner.skipSpaces(delimiter === SPACES ? undefined : delimiter);
  do cells.push(readCell(scanner, delimiter));
  while (moveToNextCell(scanner, delimiter));
  return cells;
}

/** The number that a whole cell is, with either decimal mark. */
export function parseNumber(cell: string): number | undefined {
  const scanner = new Scanner(encoder.encode(cell.trim().replace(",", ".").replaceAll("\u2212", "-")));
  return scanner.readNumber() && scanner.isDone ? scanner.value : undefined;
}

/** How spreadsheets, R and databases write that there is no value. */
export function isMissing(cell: string): boolean {
  return /^(|na|#?n\/a|null|none)$/i.test(cell);
}
