/**
 * The CPU's shape of a product. A thread makes a block, from copies of both factors that lie in its cache in the order
 * of their use. It keeps a few rows by a few SIMD vectors of sums in registers.
 */
import type { Int } from "../../compiler/language.js";
import type { DType } from "../../dtype.js";
import { ceilDivide, roundUp } from "../../shape.js";
import { type Matrix, matrixKernel } from "../matrix.js";
import { PRODUCT, type ProductParameters, type Weights } from "./common.js";

const MOST_SIDE = 256;
const DEPTH = 256;
const LANES = 4;
/** Rows of a power of two would share a few sets of the cache. */
const PITCH = 272;
/** Eight registers of sums leave enough of the sixteen for the factors. */
const PATCHES: Partial<Record<DType, { high: number; vectors: number }>> = {
  float32: { high: 4, vectors: 2 },
  float64: { high: 4, vectors: 1 },
  complex64: { high: 4, vectors: 1 },
  complex128: { high: 2, vectors: 1 },
};

const multiplyBlocks = matrixKernel(
  function multiplyBlocks(k, [height, width]: readonly Int[], ...[a, b, c, weights, adds]: ProductParameters) {
    const [matrix, blockRow, blockColumn] = k.group;
    const [top, left] = [blockRow * height, blockColumn * width];
    const [rows, columns] = [Math.min(height, c.shape[1] - top), Math.min(width, c.shape[2] - left)];
    const zero = k.partsOf(k.asElement(c.dtype, 0));
    const [ofA, ofB, ofC] = [0, 1, 2].map(() => zero.map(() => k.shared(k.realType(c.dtype), k.MOST_SIDE * k.PITCH)));
    const wide = k.LANES * k.vectors;
    const put = (planes: typeof ofA, place: number, parts: readonly number[]): void => {
      for (const [part, plane] of planes.entries()) plane[place] = parts[part];
    };
    const take = (planes: typeof ofA, place: number): number[] => planes.map((plane) => plane[place]);

    for (let from = 0; from < a.shape[2]; from += k.DEPTH) {
      const depth = Math.min(k.DEPTH, a.shape[2] - from);
      // Lines past the edge repeat the last one, since stale numbers might be subnormal, and slow.
      for (let row = 0; row < ((rows + k.high - 1) & -k.high); row++) {
        const source = top + Math.min(row, rows - 1);
        for (const step of k.spread(depth)) {
          put(ofA, row * k.PITCH + step, k.signedParts(a.get(matrix, source, from + step), weights[1]));
        }
      }
      for (let column = 0; column < columns; column += wide) {
        for (let step = 0; step < depth; step++) {
          const copy = (lane: number, source: number): void =>
            put(
              ofB,
              column * k.PITCH + step * wide + lane,
              k.signedParts(b.get(matrix, from + step, left + source), weights[2]),
            );
          if (column + wide <= columns) for (const lane of k.spread(wide)) copy(lane, column + lane);
          else for (let lane = 0; lane < wide; lane++) copy(lane, Math.min(column + lane, columns - 1));
        }
      }

      for (let column = 0; column < columns; column += wide) {
        for (let row = 0; row < rows; row += k.high) {
          for (const lane of k.spread(k.LANES)) {
            let sums = k.unroll(k.high).map(() => k.unroll(k.vectors).map(() => zero.map((part) => part)));
            // Unrolled, this loop is slower: V8 moves all loads to its top, and runs out of registers.
            const end = row * k.PITCH + depth;
            for (let inA = row * k.PITCH, inB = column * k.PITCH; inA < end; inA++, inB += wide) {
              const right = k.unroll(k.vectors).map((v) => take(ofB, inB + lane + v * k.LANES));
              sums = sums.map((line, i) => {
                const own = take(ofA, inA + i * k.PITCH);
                return line.map((sum, v) => k.addProduct(sum, own, right[v]));
              });
            }
            for (const [i, line] of sums.entries()) {
              for (const [v, sum] of line.entries()) {
                const place = row * k.PITCH + column + lane + (i * k.PITCH + v * k.LANES);
                if (from === 0) put(ofC, place, sum);
                else put(ofC, place, k.add(take(ofC, place), sum));
              }
            }
          }
        }
      }
    }

    for (let row = 0; row < rows; row++) {
      for (const column of k.spread(columns)) {
        k.storeProduct(c, [matrix, top + row, left + column], take(ofC, row * k.PITCH + column), weights, adds);
      }
    }
  },
  { constants: { MOST_SIDE, DEPTH, LANES, PITCH, high: 4, vectors: 2 }, helpers: PRODUCT, groupSize: 1 },
);

export function multiplyInBlocks(a: Matrix, b: Matrix, c: Matrix, weights: Weights, adds: boolean): void {
  const threads = c.storage.engine.backend.capabilities.residentGroups;
  const counts = [c.rows, c.columns].map((length) => ceilDivide(length, MOST_SIDE));
  const sideAlong = (axis: number): number => roundUp(ceilDivide(c.shape[1 + axis], counts[axis]), 8);
  while (c.batch * counts[0] * counts[1] < 2 * threads && Math.max(sideAlong(0), sideAlong(1)) > 64) {
    counts[sideAlong(0) >= sideAlong(1) ? 0 : 1]++;
  }
  const [height, width] = [sideAlong(0), sideAlong(1)];
  multiplyBlocks
    .with({ ...PATCHES[c.dtype] })
    .launch(
      [c.batch, ceilDivide(c.rows, height), ceilDivide(c.columns, width)],
      [height, width],
      a,
      b,
      c,
      weights,
      adds,
    );
}
