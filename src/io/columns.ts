/** Points as the formats see them: named columns. */
import { type DType, dtypeOf, itemSize, type TypedArray } from "../dtype.js";
import type { PlyLists } from "./point-cloud.js";
import { allocate } from "./stored-image.js";

/** What a header declares of a column. */
export interface Field {
  readonly name: string;
  readonly dtype: DType;
  /** Values in each row. */
  readonly width: number;
}

export interface Column extends Field {
  readonly values: TypedArray;
}

/** A column whose rows differ in length. */
export interface ListColumn extends PlyLists {
  readonly name: string;
  readonly dtype: DType;
}

export type NumberArray = Exclude<TypedArray, BigInt64Array | BigUint64Array>;

const ROWS_IN_CACHE = 2 ** 13;

export function columnOf(name: string, values: TypedArray, width = 1): Column {
  return { name, dtype: dtypeOf(values) as DType, width, values };
}

export function allocateColumn({ name, dtype, width }: Field, count: number): Column {
  return { name, dtype, width, values: allocate(dtype, count * width) };
}

export function rowBytes(fields: readonly Field[]): number {
  return fields.reduce((sum, { dtype, width }) => sum + width * itemSize(dtype), 0);
}

/** The values as numbers, which rounds 64-bit integers above 2^53. */
export function numbersOf(values: TypedArray): NumberArray {
  return typeof values[0] === "bigint" ? Float64Array.from(values as BigInt64Array, Number) : (values as NumberArray);
}

/** Whether all values are whole numbers from `least` to `greatest`. */
export function areWholeWithin(values: TypedArray, least: number, greatest: number): boolean {
  const numbers = numbersOf(values);
  for (let at = 0; at < numbers.length; at++) {
    if (!(numbers[at] >= least && numbers[at] <= greatest && Number.isInteger(numbers[at]))) return false;
  }
  return true;
}

export function convertValues<D extends DType>(values: TypedArray, dtype: D): TypedArray<D> {
  if (dtypeOf(values) === dtype) return values as TypedArray<D>;
  const converted = allocate(dtype, values.length);
  (converted as NumberArray).set(numbersOf(values));
  return converted;
}

/** A column for each value in a row, named `name[0]`, `name[1]` and so on, for formats without wider ones. */
export function splitColumn(column: Column): Column[] {
  const { name, dtype, width, values } = column;
  if (width === 1) return [column];
  return Array.from({ length: width }, (_, part) => {
    const target = allocate(dtype, values.length / width);
    for (let row = 0; row < target.length; row++) target[row] = values[row * width + part];
    return columnOf(`${name}[${part}]`, target);
  });
}

export function interleave<D extends DType>(parts: readonly TypedArray[], dtype: D): TypedArray<D> {
  const width = parts.length;
  const target: TypedArray = allocate(dtype, width * parts[0].length);
  for (let first = 0; first < parts[0].length; first += ROWS_IN_CACHE) {
    for (const [part, values] of parts.entries())
      spread(values.subarray(first, first + ROWS_IN_CACHE), target.subarray(first * width + part), width);
  }
  return target as TypedArray<D>;
}

function spread(values: TypedArray, target: TypedArray, step: number): void {
  for (let from = 0, to = 0; from < values.length; from++, to += step) target[to] = values[from];
}

/** Undoes `splitColumn`. */
export function joinColumns(columns: readonly Column[]): Column[] {
  const joined: Column[] = [];
  for (let first = 0, width = 1; first < columns.length; first += width) {
    const stem = /^(.+)\[0\]$/.exec(columns[first].name)?.[1];
    const { dtype } = columns[first];
    const continues = (next?: Column): boolean => next?.name === `${stem}[${width}]` && next.dtype === dtype;
    for (width = 1; stem && continues(columns[first + width]); ) width++;
    const parts = columns.slice(first, first + width).map(({ values }) => values);
    joined.push(stem && width > 1 ? columnOf(stem, interleave(parts, dtype), width) : columns[first]);
  }
  return joined;
}
