/** The tables that the kernels read. Their sines and cosines are computed here, in float64. */
import type { View } from "../array/view.js";
import type { Workspace } from "../array/workspace.js";
import { bytesOf, type ComplexType, type TypedArray, typedArrayClass } from "../dtype.js";
import { stagesOf } from "./factors.js";
import { FINE_BITS } from "./kernels/packings.js";
import { cachedTable } from "./table-cache.js";

/** Points on the unit circle, each the given share of a full turn clockwise from 1. */
export function unitCircle<D extends ComplexType>(
  dtype: D,
  count: number,
  turnAt: (index: number) => number,
): TypedArray<D> {
  const values = new (typedArrayClass(dtype))(2 * count);
  for (let index = 0; index < count; index++) {
    // Whole quarters are taken out, so that 1, -1, i and -i are exact.
    const quarters = 4 * turnAt(index);
    const whole = Math.round(quarters);
    const angle = ((quarters - whole) * Math.PI) / 2;
    const [cosine, sine] = [Math.cos(angle), Math.sin(angle)];
    const sign = whole & 2 ? -1 : 1;
    values[2 * index] = sign * (whole & 1 ? -sine : cosine);
    values[2 * index + 1] = -sign * (whole & 1 ? cosine : sine);
  }
  return values;
}

function upload({ storage }: View, values: TypedArray): void {
  storage.engine.backend.upload(storage.buffer, bytesOf(values));
}

/** The stage that merges transforms of length `span` finds its factors at `leg * span + phase`. */
export function twiddleTable(work: Workspace, size: number, dtype: ComplexType): View<ComplexType> {
  return cachedTable(work, `twiddles ${size}`, dtype, size, (table) => {
    const turns = [0];
    for (const radix of stagesOf(size)) {
      const span = turns.length;
      for (let leg = 1; leg < radix; leg++)
        for (let phase = 0; phase < span; phase++) turns.push((leg * phase) / (radix * span));
    }
    upload(
      table,
      unitCircle(dtype, size, (index) => turns[index]),
    );
  });
}

/** The row of a block at which each sample starts: its index with the digits reversed. */
export function orderTable(work: Workspace, size: number): View<"int32"> {
  return cachedTable(work, `order ${size}`, "int32", size, (table) => {
    let rows = [0];
    for (const radix of stagesOf(size)) {
      const span = rows.length;
      rows = rows.flatMap((row) => Array.from({ length: radix }, (_, leg) => row + leg * span));
    }
    upload(table, Int32Array.from(rows));
  });
}

/** The roots of unity of this order, for `rootOfUnity`. */
export function rootTable(work: Workspace, order: number, dtype: ComplexType): View<ComplexType> {
  const fine = 2 ** FINE_BITS;
  const count = fine + Math.ceil(order / fine);
  const turnAt = (index: number): number => (index < fine ? index : (index - fine) * fine) / order;
  return cachedTable(work, `roots ${order}`, dtype, count, (table) => upload(table, unitCircle(dtype, count, turnAt)));
}

/** exp(-sign πi n² / length) for each n. The squares are reduced exactly: they outgrow a float's digits. */
export function chirpTable(work: Workspace, length: number, sign: number, dtype: ComplexType): View<ComplexType> {
  return cachedTable(work, `chirp ${sign * length}`, dtype, length, (table) => {
    const squares = new Uint32Array(length);
    for (let n = 1; n < length; n++) squares[n] = (squares[n - 1] + 2 * n - 1) % (2 * length);
    upload(
      table,
      unitCircle(dtype, length, (n) => (sign * squares[n]) / (2 * length)),
    );
  });
}
