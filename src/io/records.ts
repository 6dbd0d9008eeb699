/** Binary rows of a fixed size, to and from columns. */
import { itemSize } from "../dtype.js";
import { type ByteSource, byteWindow, viewOf } from "./byte-source.js";
import { allocateColumn, type Column, type Field, rowBytes } from "./columns.js";
import { type FormatError, truncated } from "./format-error.js";

const BYTES_PER_PIECE = 2 ** 20;

/** `count` records of `size` bytes, in pieces. `fill` writes those from `first` up to `end` into a view of zeros. */
export function* encodeRecords(
  count: number,
  size: number,
  fill: (view: DataView, first: number, end: number) => void,
): Generator<Uint8Array> {
  const perPiece = Math.ceil(BYTES_PER_PIECE / size);
  for (let first = 0; first < count; first += perPiece) {
    const end = Math.min(first + perPiece, count);
    const piece = new Uint8Array((end - first) * size);
    fill(new DataView(piece.buffer), first, end);
    yield piece;
  }
}

/** Rows that hold the values of each column in turn, without gaps. */
export function encodeColumns(count: number, columns: readonly Column[], littleEndian = true): Generator<Uint8Array> {
  const size = rowBytes(columns);
  return encodeRecords(count, size, (records, first, end) => {
    forEachRun(columns, first, end, (run, offset, bytes) => {
      copyValues(run, { view: records, start: offset, step: size, littleEndian }, end - first, bytes);
    });
  });
}

interface RecordLayout {
  start: number;
  count: number;
  fields: readonly Field[];
  littleEndian: boolean;
  /** What an error calls the rows. */
  what?: string;
}

/** Undoes `encodeColumns`. Nothing is allocated for rows that the source cannot hold. */
export async function readColumns(source: ByteSource, layout: RecordLayout): Promise<Column[]> {
  const { start, count, fields, littleEndian, what } = layout;
  const size = rowBytes(fields);
  if (size === 0) return [];
  if (start + count * size > source.size) throw tooFewRows(count, (source.size - start) / size, what);
  const columns = fields.map((field) => allocateColumn(field, count));
  const perPiece = Math.ceil(BYTES_PER_PIECE / size);
  const piece = new Uint8Array(Math.min(perPiece, count) * size);
  const records = viewOf(piece);
  for (let first = 0; first < count; first += perPiece) {
    const end = Math.min(first + perPiece, count);
    await source.readInto(piece.subarray(0, (end - first) * size), start + first * size);
    forEachRun(columns, first, end, (run, offset, bytes) => {
      copyValues({ view: records, start: offset, step: size, littleEndian }, run, end - first, bytes);
    });
  }
  return columns;
}

export function tooFewRows(claimed: number, most: number, what = "points"): FormatError {
  return truncated(`its header claims ${claimed} ${what}, but it holds at most ${Math.max(Math.floor(most), 0)}`);
}

/** Values at equal distances. */
interface Run {
  view: DataView;
  start: number;
  step: number;
  littleEndian: boolean;
}

/** For each value of a record: where it lies in its column from row `first` on, its offset in the record, its size. */
function forEachRun(
  columns: readonly Column[],
  first: number,
  end: number,
  visit: (run: Run, offset: number, bytes: number) => void,
): void {
  let offset = 0;
  for (const { dtype, width, values } of columns) {
    const bytes = itemSize(dtype);
    const step = width * bytes;
    const view = viewOf(byteWindow(values, first * step, (end - first) * step));
    for (let start = 0; start < step; start += bytes, offset += bytes) {
      visit({ view, start, step, littleEndian: true }, offset, bytes);
    }
  }
}

/** Moves bits, not numbers, so that a colour packed into a NaN stays intact. */
function copyValues(source: Run, target: Run, count: number, bytes: number): void {
  const { view: input, step: inputStep } = source;
  const { view: output, step: outputStep } = target;
  const keepsOrder = source.littleEndian === target.littleEndian;
  const end = source.start + count * inputStep;
  let [from, to] = [source.start, target.start];
  if (bytes === 1) {
    for (; from < end; from += inputStep, to += outputStep) output.setInt8(to, input.getInt8(from));
  } else if (bytes === 2) {
    for (; from < end; from += inputStep, to += outputStep) output.setInt16(to, input.getInt16(from, true), keepsOrder);
  } else if (bytes === 4) {
    for (; from < end; from += inputStep, to += outputStep) output.setInt32(to, input.getInt32(from, true), keepsOrder);
  } else {
    const [first, second] = keepsOrder ? [0, 4] : [4, 0];
    copyValues(source, { ...target, start: to + first }, count, 4);
    copyValues({ ...source, start: from + 4 }, { ...target, start: to + second }, count, 4);
  }
}
