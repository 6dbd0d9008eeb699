/** The rows of an XYZ or CSV file. */
import { COORDINATES, VOCABULARY } from "../column-names.js";
import { badLine, quote } from "../format-error.js";
import { allocate } from "../stored-image.js";
import {
  COMMENT_MARK,
  isAtCellEnd,
  isMissing,
  moveToNextCell,
  parseNumber,
  readCell,
  SPACES,
  TRAILING_COMMENT,
} from "./cells.js";
import { COUNT_LINE, IF_A_TITLE, type TextLayout } from "./layout.js";
import type { Scanner } from "./scanner.js";

export interface TextColumn {
  /** In a column of text, the index of each row's text. */
  values: Float64Array;
  texts: Map<string, number> | undefined;
}

const [LINE_FEED, RETURN, HASH, PERCENT, COMMA, POINT, SLASH, ZERO, NINE] = [10, 13, 35, 37, 44, 46, 47, 48, 57];
/** What a number would not give back: a leading zero, or more digits than a float64 holds. */
const IDENTIFIER = /^(0\d+|-?\d{16,})$/;

function countLines(bytes: Uint8Array): number {
  let count = 1;
  for (let at = 0; at < bytes.length; at++) {
    if (bytes[at] <= RETURN && (bytes[at] === LINE_FEED || (bytes[at] === RETURN && bytes[at + 1] !== LINE_FEED)))
      count++;
  }
  return count;
}

export class RowReader {
  readonly #scanner: Scanner;
  readonly #delimiter: number;
  readonly #names: readonly string[];
  readonly #columns: TextColumn[];
  /** Whether it is the user's own column, and so may turn out to be text. */
  readonly #mayBeText: boolean[];
  /** What to add if the second row is shorter than a first that starts with a word. */
  readonly #doubt: string;
  #decimalMark: number | undefined;
  #missingCoordinates = 0;
  #mustReadAgain = false;
  /** The number of points that lines of their own state. A PTS file has one before each scan. */
  claimed: number | undefined;

  constructor(scanner: Scanner, { delimiter, names, hasHeader, isText, claimed }: TextLayout) {
    this.claimed = claimed;
    this.#scanner = scanner;
    this.#delimiter = delimiter;
    this.#names = names.map((name, place) => name || `column ${place + 1}`);
    this.#mayBeText = names.map((name, place) => !VOCABULARY.includes(name) && (hasHeader || isText[place]));
    this.#doubt = !hasHeader && isText[0] ? `. Line ${scanner.line} was taken for a point. ${IF_A_TITLE}` : "";
    const capacity = Math.min(countLines(scanner.bytes), Math.ceil(scanner.bytes.length / names.length) + 1);
    this.#columns = names.map((name, place) => ({
      values: allocate("float64", capacity),
      texts: isText[place] && !VOCABULARY.includes(name) ? new Map() : undefined,
    }));
  }

  read(): TextColumn[] {
    const scanner = this.#scanner;
    const { at, line } = scanner;
    const { claimed } = this;
    let count: number;
    do {
      [scanner.at, scanner.line, this.#mustReadAgain, this.claimed, count] = [at, line, false, claimed, 0];
      for (const { texts } of this.#columns) texts?.clear();
      for (let empty = this.#moveToRow(); empty !== undefined; empty = this.#moveToRow()) {
        for (; empty > 0; empty--) this.#fillEmptyRow(count++);
        if (count !== this.claimed || !this.#readClaim(count)) this.#readRow(count++);
      }
    } while (this.#mustReadAgain);
    return this.#columns.map(({ values, texts }) => ({ values: values.subarray(0, count), texts }));
  }

  /**
   * Passes blank lines, comments and rows of empty cells, and counts the last if a row follows them. That is how pandas
   * writes a NaN point, while at the end they are what a spreadsheet leaves.
   */
  #moveToRow(): number | undefined {
    const scanner = this.#scanner;
    const { bytes } = scanner;
    for (let empty = 0; !scanner.isDone; scanner.skipLine()) {
      scanner.skipSpaces(this.#delimiter === SPACES ? undefined : this.#delimiter);
      const start = scanner.at;
      if (bytes[start] >= ZERO && bytes[start] <= NINE) return empty;
      if (this.#isAtComment() && (COORDINATES.includes(this.#names[0]) || bytes[start + 1] === SPACES)) continue;
      let cells = 1;
      while (bytes[scanner.at] === this.#delimiter && moveToNextCell(scanner, this.#delimiter)) cells++;
      if (!scanner.isAtLineEnd) {
        scanner.at = start;
        return empty;
      }
      if (cells >= this.#columns.length) empty++;
    }
    return undefined;
  }

  #fillEmptyRow(row: number): void {
    for (const [place, { values }] of this.#columns.entries()) values[row] = this.#interpret(place, "");
  }

  #readClaim(count: number): boolean {
    const scanner = this.#scanner;
    const { at, line } = scanner;
    const text = scanner.readLine();
    const isClaim = COUNT_LINE.test(text);
    if (isClaim) this.claimed = count + Number(text);
    else [scanner.at, scanner.line] = [at, line];
    return isClaim;
  }

  #isAtComment(): boolean {
    const { bytes, at } = this.#scanner;
    if (bytes[at] !== HASH && bytes[at] !== PERCENT && bytes[at] !== SLASH) return false;
    return COMMENT_MARK.test(String.fromCharCode(...bytes.subarray(at, at + 8)));
  }

  #readRow(row: number): void {
    const scanner = this.#scanner;
    const delimiter = this.#delimiter;
    const columns = this.#columns;
    this.#missingCoordinates = 0;
    for (let place = 0; place < columns.length; place++) {
      if (place > 0 && !moveToNextCell(scanner, delimiter))
        throw badLine(scanner.line, `ends after ${place} of ${columns.length} values${row === 1 ? this.#doubt : ""}`);
      const start = scanner.at;
      if (
        !columns[place].texts &&
        scanner.readNumber() &&
        this.#isPlain(place, start) &&
        isAtCellEnd(scanner, delimiter)
      ) {
        columns[place].values[row] = scanner.value;
      } else {
        scanner.at = start;
        columns[place].values[row] = this.#interpret(place, this.#readCell(place));
      }
    }
    if (this.#missingCoordinates % 3 !== 0) throw badLine(scanner.line, "lacks one of x, y and z");
    while (moveToNextCell(scanner, delimiter) && !this.#isAtComment()) {
      if (readCell(scanner, delimiter) !== "") throw badLine(scanner.line, `has more than ${columns.length} values`);
    }
    scanner.skipLine();
  }

  /** Without a comment that follows the last number of a row. */
  #readCell(place: number): string {
    const scanner = this.#scanner;
    const cell = readCell(scanner, this.#delimiter);
    if (place < this.#columns.length - 1 || this.#mayBeText[place] || !TRAILING_COMMENT.test(cell)) return cell;
    while (!scanner.isAtLineEnd) scanner.at++;
    return cell.replace(TRAILING_COMMENT, "").trim();
  }

  /** Whether the number that was just read needs no closer look. */
  #isPlain(place: number, start: number): boolean {
    const { bytes, at, lastPlace } = this.#scanner;
    if (lastPlace < 0) return this.#decimalMark !== undefined;
    return !this.#mayBeText[place] || at - start === 1 || (at - start < 16 && bytes[start] !== ZERO);
  }

  #interpret(place: number, cell: string): number {
    const column = this.#columns[place];
    const name = this.#names[place];
    if (column.texts) {
      if (!column.texts.has(cell)) column.texts.set(cell, column.texts.size);
      return column.texts.get(cell) as number;
    }
    if (isMissing(cell)) {
      if (COORDINATES.includes(name)) this.#missingCoordinates++;
      return NaN;
    }
    const value = parseNumber(cell);
    const hasOtherMark = value !== undefined && !this.#acceptsMark(cell);
    if (this.#mayBeText[place] && (value === undefined || hasOtherMark || IDENTIFIER.test(cell))) {
      column.texts = new Map();
      this.#mustReadAgain = true;
      return NaN;
    }
    if (value !== undefined && !hasOtherMark) return value;
    const problem = hasOtherMark ? "but earlier numbers have another decimal mark" : "which is not a number";
    throw badLine(this.#scanner.line, `has ${quote(cell)} for ${name}, ${problem}`);
  }

  /** The first decimal mark holds for the file, so that a separator of thousands is not taken for one. */
  #acceptsMark(cell: string): boolean {
    const mark = cell.includes(",") ? COMMA : cell.includes(".") ? POINT : undefined;
    if (mark === undefined) return true;
    if (this.#decimalMark !== undefined) return mark === this.#decimalMark;
    this.#decimalMark = mark;
    // Where commas also divide the cells, such numbers are quoted and never reach the scanner.
    this.#scanner.decimalMark = mark === this.#delimiter ? NaN : mark;
    return true;
  }
}
