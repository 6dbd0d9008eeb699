/**
 * The device's tables on the host. These are plain loops over one kind of array each: with a callback or a bigint per
 * element, a table takes longer than the device's whole job.
 */
import type { TypedArray } from "../../dtype.js";

/** A table of sums as floats. One that holds floats already is given back as it is. */
export function toFloats(table: TypedArray): Float64Array {
  if (table instanceof Float64Array) return table;
  if (!(table instanceof BigInt64Array)) return new Float64Array(table as Int32Array);
  const words = new Int32Array(table.buffer, table.byteOffset, 2 * table.length);
  const floats = new Float64Array(table.length);
  for (let cell = 0; cell < floats.length; cell++)
    floats[cell] = words[2 * cell + 1] * 2 ** 32 + (words[2 * cell] >>> 0);
  return floats;
}

/** Picks columns out of tables, for the rows whose label is present. */
export class PresentRows {
  readonly rows: Int32Array;

  constructor(counts: Float64Array) {
    const rows = new Int32Array(counts.length);
    let length = 0;
    for (let row = 0; row < counts.length; row++) if (counts[row] > 0) rows[length++] = row;
    this.rows = rows.subarray(0, length);
  }

  /** `start + sign * cell`, from a table with `width` columns. */
  integers(table: Int32Array, width: number, column: number, start = 0, sign = 1): Int32Array {
    const { rows } = this;
    const values = new Int32Array(rows.length);
    for (let place = 0; place < rows.length; place++)
      values[place] = start + sign * table[width * rows[place] + column];
    return values;
  }

  floats(table: Float64Array, width = 1, column = 0): Float64Array {
    const { rows } = this;
    const values = new Float64Array(rows.length);
    for (let place = 0; place < rows.length; place++) values[place] = table[width * rows[place] + column];
    return values;
  }
}

/** Changes `values`, and gives them back. */
export function divideAndScale(values: Float64Array, divisors: Float64Array, scale = 1): Float64Array {
  for (let place = 0; place < values.length; place++) values[place] = (values[place] / divisors[place]) * scale;
  return values;
}
