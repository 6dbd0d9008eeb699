/** The text after a PLY or PCD header: a line for each row, with values of the declared types. */
import { type DType, integerRange, isBigInteger, isFloat, type TypedArray } from "../../dtype.js";
import { COORDINATES } from "../column-names.js";
import { allocateColumn, type Column, convertValues, type Field, type ListColumn } from "../columns.js";
import { badLine, quote, truncated } from "../format-error.js";
import { tooFewRows } from "../records.js";
import { allocate } from "../stored-image.js";
import type { Scanner } from "./scanner.js";

export interface DeclaredField extends Field {
  /** Present if each row has a list, which starts with its length. */
  readonly lengthType?: DType;
}

class ColumnReader {
  readonly #field: DeclaredField;
  readonly #offsets: Int32Array | undefined;
  readonly #range: [bigint, bigint] | undefined;
  readonly #least: number;
  readonly #greatest: number;
  readonly #isBig: boolean;
  /** Coordinates are often declared as floats and printed from doubles. */
  readonly #mayWiden: boolean;
  exceedsFloat32 = false;
  #values: TypedArray;
  #length = 0;

  constructor(field: DeclaredField, count: number) {
    const { name, dtype, lengthType } = field;
    this.#field = field;
    this.#offsets = lengthType && allocate("int32", count + 1);
    this.#range = isFloat(dtype) ? undefined : integerRange(dtype);
    [this.#least, this.#greatest] = (this.#range ?? [0, 0]).map(Number);
    this.#isBig = isBigInteger(dtype);
    this.#mayWiden = dtype === "float32" && COORDINATES.includes(name.toLowerCase());
    this.#values = allocateColumn(this.#mayWiden ? { ...field, dtype: "float64" } : field, count).values;
  }

  readRow(scanner: Scanner, row: number): void {
    let length = this.#field.width;
    if (this.#offsets) {
      this.#readNumber(scanner);
      length = scanner.value;
      if (!(Number.isInteger(length) && length >= 0))
        throw badLine(scanner.line, `has ${length} as the length of ${this.#field.name}`);
      this.#offsets[row + 1] = this.#length + length;
    }
    for (; length > 0; length--) {
      if (this.#length === this.#values.length) this.#grow();
      this.#values[this.#length++] = this.#isBig ? this.#readBigInteger(scanner) : this.#readValue(scanner);
    }
  }

  finish(widensCoordinates: boolean): Column | ListColumn {
    const { name, width } = this.#field;
    const dtype = widensCoordinates && this.#mayWiden ? "float64" : this.#field.dtype;
    const values = convertValues(this.#offsets ? this.#values.slice(0, this.#length) : this.#values, dtype);
    return this.#offsets ? { name, dtype, values, offsets: this.#offsets } : { name, dtype, values, width };
  }

  #readNumber(scanner: Scanner): void {
    scanner.skipSpaces();
    const start = scanner.at;
    if (scanner.readNumber() && scanner.isAtWordEnd) return;
    scanner.at = start;
    if (scanner.isDone) throw truncated(`it ends in the middle of line ${scanner.line}`);
    if (scanner.isAtLineEnd) throw badLine(scanner.line, `has no value for ${this.#field.name}`);
    throw badLine(scanner.line, `has ${quote(scanner.readWord())} for ${this.#field.name}, which is not a number`);
  }

  #readValue(scanner: Scanner): number {
    this.#readNumber(scanner);
    const { value } = scanner;
    if (this.#range && !(Number.isInteger(value) && value >= this.#least && value <= this.#greatest))
      this.#refuseValue(scanner, String(value));
    if (this.#mayWiden && scanner.exceedsFloat32) this.exceedsFloat32 = true;
    return value;
  }

  #readBigInteger(scanner: Scanner): bigint {
    const start = scanner.at;
    this.#readNumber(scanner);
    const word = scanner.textFrom(start).trim();
    const [least, greatest] = this.#range as [bigint, bigint];
    if (!/^[+-]?\d{1,20}$/.test(word) || BigInt(word) < least || BigInt(word) > greatest)
      this.#refuseValue(scanner, quote(word));
    return BigInt(word);
  }

  #refuseValue(scanner: Scanner, value: string): never {
    throw badLine(scanner.line, `has ${value} for ${this.#field.name}, which is declared as ${this.#field.dtype}`);
  }

  #grow(): void {
    const larger = allocate(this.#mayWiden ? "float64" : this.#field.dtype, 2 * this.#length);
    (larger as Float64Array).set(this.#values as Float64Array);
    this.#values = larger;
  }
}

/** `what` names the rows in an error. */
export function readDeclaredRows(
  scanner: Scanner,
  count: number,
  fields: readonly DeclaredField[],
  what = "points",
): (Column | ListColumn)[] {
  if (fields.length === 0) return [];
  // A value takes a digit and a space at least.
  const most = (scanner.bytes.length - scanner.at + 1) / fields.reduce((sum, { width }) => sum + 2 * width, 0);
  // If only a few values are missing, reading on finds the line that lacks them.
  if (count > Math.ceil(most)) throw tooFewRows(count, most, what);
  const readers = fields.map((field) => new ColumnReader(field, count));
  for (let row = 0; row < count; row++) {
    scanner.skipBlankLines();
    if (scanner.isDone) throw tooFewRows(count, row, what);
    for (const reader of readers) reader.readRow(scanner, row);
    scanner.skipSpaces();
    if (!scanner.isAtLineEnd) throw badLine(scanner.line, "has more values than the header declares");
  }
  const widens = readers.some(({ exceedsFloat32 }) => exceedsFloat32);
  return readers.map((reader) => reader.finish(widens));
}

export function refuseFurtherRows(scanner: Scanner): void {
  scanner.skipBlankLines();
  if (!scanner.isDone) throw badLine(scanner.line, "is one more than the header declares");
}
