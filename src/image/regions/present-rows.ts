/**
 * Picks columns out of the device's tables, for the rows whose label is present. These are plain loops over one kind
 * of array each: with a callback or a bigint per element, a table takes longer than the device's whole job.
 */
import { fromOrderKey } from "../../array/ordering.js";
import type { DType, TypedArray } from "../../dtype.js";
import { wordsToNumber } from "./fixed-point.js";

export class PresentRows {
  readonly rows: Int32Array;

  constructor(counts: Int32Array) {
    const rows = new Int32Array(counts.length);
    let length = 0;
    for (let row = 0; row < counts.length; row++) if (counts[row] > 0) rows[length++] = row;
    this.rows = rows.subarray(0, length);
  }

  /** `start + sign * cell`, from a table with `width` columns. */
  integers(table: Int32Array, width = 1, column = 0, start = 0, sign = 1): Int32Array {
    const { rows } = this;
    const values = new Int32Array(rows.length);
    for (let place = 0; place < rows.length; place++)
      values[place] = start + sign * table[width * rows[place] + column];
    return values;
  }

  floats(table: BigInt64Array | Float64Array, width = 1, column = 0): Float64Array {
    const { rows } = this;
    const values = new Float64Array(rows.length);
    if (table instanceof Float64Array) {
      for (let place = 0; place < rows.length; place++) values[place] = table[width * rows[place] + column];
    } else {
      const words = new Int32Array(table.buffer, table.byteOffset, 2 * table.length);
      for (let place = 0; place < rows.length; place++)
        values[place] = wordsToNumber(words, width * rows[place] + column);
    }
    return values;
  }

  /** The least (side 0) or greatest intensity. A NaN shows as only one of the two, depending on its sign bit. */
  extremes(keys: TypedArray, side: number, dtype: DType): Float64Array {
    const { rows } = this;
    const values = new Float64Array(rows.length);
    for (let place = 0; place < rows.length; place++) {
      const other = fromOrderKey(keys[2 * rows[place] + 1 - side], dtype);
      values[place] = Number.isNaN(other) ? other : fromOrderKey(keys[2 * rows[place] + side], dtype);
    }
    return values;
  }
}

/** Changes `values`, and gives them back. */
export function divideAndScale(values: Float64Array, divisors: Float64Array, scale = 1): Float64Array {
  for (let place = 0; place < values.length; place++) values[place] = (values[place] / divisors[place]) * scale;
  return values;
}
