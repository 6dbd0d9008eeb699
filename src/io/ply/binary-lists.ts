/** Binary elements that have lists, so that their rows differ in size. Values are moved as bytes, whatever their type. */
import { bytesOf, type DType, itemSize } from "../../dtype.js";
import { viewOf } from "../byte-source.js";
import type { Table } from "../checked-cloud.js";
import type { Column, ListColumn } from "../columns.js";
import { tooFewRows } from "../records.js";
import { swapBytes } from "../samples.js";
import { allocate } from "../stored-image.js";
import type { DeclaredElement } from "./header.js";

const ROWS_PER_PIECE = 2 ** 14;

/** The columns of an element that starts at the first of `bytes`, and how many bytes it takes. */
export function decodeListRows(
  bytes: Uint8Array,
  element: DeclaredElement,
  littleEndian: boolean,
  what: string,
): { columns: Table["columns"]; length: number } {
  const { count, fields } = element;
  const { parts, length } = measureRows(bytes, element, littleEndian, what);
  const arrays = parts.map(({ offsets }, place) => allocate(fields[place].dtype, offsets?.[count] ?? count));
  const targets = arrays.map(bytesOf);
  for (let row = 0, from = 0; row < count; row++) {
    for (let place = 0; place < parts.length; place++) {
      const { size, lengthSize, offsets } = parts[place];
      const target = targets[place];
      const end = size * (offsets ? offsets[row + 1] : row + 1);
      from += lengthSize;
      for (let to = size * (offsets ? offsets[row] : row); to < end; to++) target[to] = bytes[from++];
    }
  }
  const columns = fields.map(({ name, dtype }, place) => {
    const { size, offsets } = parts[place];
    if (!littleEndian) swapBytes(targets[place], size);
    return { name, dtype, values: arrays[place], ...(offsets ? { offsets } : { width: 1 }) };
  });
  return { columns, length };
}

interface Part {
  size: number;
  /** 0 for a single value. */
  lengthSize: number;
  offsets: Int32Array | undefined;
}

function measureRows(
  bytes: Uint8Array,
  { count, fields }: DeclaredElement,
  littleEndian: boolean,
  what: string,
): { parts: Part[]; length: number } {
  const leastRowBytes = fields.reduce((sum, { dtype, lengthType }) => sum + itemSize(lengthType ?? dtype), 0);
  if (count * leastRowBytes > bytes.length) throw tooFewRows(count, bytes.length / leastRowBytes, what);
  const parts = fields.map(({ dtype, lengthType }) => ({
    size: itemSize(dtype),
    lengthSize: lengthType ? itemSize(lengthType) : 0,
    offsets: lengthType && allocate("int32", count + 1),
  }));
  let at = 0;
  for (let row = 0; row < count; row++) {
    for (const { size, lengthSize, offsets } of parts) {
      let length = offsets ? 0 : 1;
      for (let byte = 0; byte < lengthSize; byte++)
        length = 256 * length + bytes[at + (littleEndian ? lengthSize - 1 - byte : byte)];
      at += lengthSize + length * size;
      if (!(at <= bytes.length)) throw tooFewRows(count, row, what);
      if (offsets) offsets[row + 1] = offsets[row] + length;
    }
  }
  return { parts, length: at };
}

/** Lengths are written as uint8 where all fit, since some readers know no other. */
export function lengthTypeOf({ offsets }: ListColumn): DType {
  return offsets.every((offset, row) => row === 0 || offset - offsets[row - 1] < 256) ? "uint8" : "int32";
}

export function* encodeListRows({ count, columns }: Table, littleEndian: boolean): Generator<Uint8Array> {
  const parts = columns.map((column: Column | ListColumn) => {
    const offsets = "offsets" in column ? column.offsets : undefined;
    const size = itemSize(column.dtype);
    const source = littleEndian ? bytesOf(column.values) : bytesOf(column.values).slice();
    if (!littleEndian) swapBytes(source, size);
    return { source, size, offsets, lengthSize: offsets ? itemSize(lengthTypeOf(column as ListColumn)) : 0 };
  });
  for (let first = 0; first < count; first += ROWS_PER_PIECE) {
    const last = Math.min(first + ROWS_PER_PIECE, count);
    const piece = new Uint8Array(
      parts.reduce(
        (sum, { size, offsets, lengthSize }) =>
          sum + lengthSize * (last - first) + size * (offsets ? offsets[last] - offsets[first] : last - first),
        0,
      ),
    );
    const view = viewOf(piece);
    for (let row = first, to = 0; row < last; row++) {
      for (const { source, size, offsets, lengthSize } of parts) {
        const start = offsets ? offsets[row] : row;
        const end = offsets ? offsets[row + 1] : row + 1;
        if (lengthSize === 1) piece[to] = end - start;
        else if (lengthSize === 4) view.setInt32(to, end - start, littleEndian);
        to += lengthSize;
        for (let from = start * size; from < end * size; from++) piece[to++] = source[from];
      }
    }
    yield piece;
  }
}
