/**
 * The GPU's shape of a product. A group makes a square tile, and each thread a small square of that in registers. Slabs
 * of both factors pass through shared memory, the next being fetched while the last is used.
 */
import { itemSize } from "../../dtype.js";
import { ceilDivide } from "../../shape.js";
import { type Matrix, matrixKernel } from "../matrix.js";
import { PRODUCT, type ProductParameters, type Weights } from "./common.js";

const SIDE = 16;
const DEPTH = 8;
/** Keeps threads that store along the depth in different banks. */
const SKEW = 4;
/** Where registers are spare, sums are made in runs of this length, which rounds less. */
const RUN = 64;

const multiplyTiles = matrixKernel(
  function multiplyTiles(k, ...[a, b, c, weights, adds]: ProductParameters) {
    const [matrix, tileRow, tileColumn] = k.group;
    const [real, depth] = [k.realType(c.dtype), a.shape[2]];
    const zero = k.partsOf(k.asElement(c.dtype, 0));
    const tile = k.SIDE * k.each;
    const pitch = tile + k.SKEW;
    const slab = k.DEPTH * pitch;
    // A thread's lines come in runs of four, which one load fetches.
    const run = Math.min(k.each, 4);
    const lineOf = (thread: number, own: number): number =>
      ((own / run) | 0) * run * k.SIDE + thread * run + (own % run);

    const factors = [0, 1].map((side) => {
      const planes = zero.map(() => k.shared(real, 2 * slab));
      const first = tile * (side === 0 ? tileRow : tileColumn);
      const places = k.unroll((tile * k.DEPTH) / k.groupSize).map((turn) => {
        const flat = turn * k.groupSize + k.thread;
        return k.runsDeep[side]
          ? { line: (flat / k.DEPTH) | 0, step: k.thread % k.DEPTH }
          : { line: k.thread % tile, step: (flat / tile) | 0 };
      });
      // A warp is four threads high and eight wide, which halves the distinct words that it reads.
      const [warp, lane] = [k.thread >> 5, k.thread & 31];
      const thread = side === 0 ? (warp >> 1) * 4 + (lane >> 3) : (warp & 1) * 8 + (lane & 7);
      return {
        lines: k.unroll(k.each).map((own) => first + lineOf(thread, own)),
        fetch: (from: number) =>
          places.map(({ line, step }) => {
            const [at, deep] = [Math.min(first + line, c.shape[1 + side] - 1), Math.min(from + step, depth - 1)];
            return side === 0 ? a.get(matrix, at, deep) : b.get(matrix, deep, at);
          }),
        put: (half: number, from: number, values: ReturnType<typeof a.get>[]) => {
          for (const [turn, { line, step }] of places.entries()) {
            for (const [part, value] of k.signedParts(values[turn], weights[1 + side]).entries()) {
              planes[part][half * slab + step * pitch + line] = from + step < depth ? value : 0;
            }
          }
        },
        read: (half: number, step: number) => {
          const start = half * slab + step * pitch;
          const runAt = (plane: (typeof planes)[number], place: number): readonly number[] =>
            run === 4 ? k.load4(plane, place) : k.unroll(run).map((own) => plane[place + own]);
          const runs = k
            .unroll(k.each / run)
            .map((turn) => planes.map((plane) => runAt(plane, start + lineOf(thread, turn * run))));
          return k.unroll(k.each).map((own) => runs[(own / run) | 0].map((values) => values[own % run]));
        },
      };
    });

    const zeros = (): number[][][] => k.unroll(k.each).map(() => k.unroll(k.each).map(() => zero.map((part) => part)));
    const sumsInRuns = k.each * k.each * zero.length * (real === "float64" ? 2 : 1) <= 32;
    let [sums, earlier] = [zeros(), zeros()];
    const totals = (): number[][][] =>
      sumsInRuns ? sums.map((row, i) => row.map((sum, j) => k.add(earlier[i][j], sum))) : sums;
    for (const factor of factors) factor.put(0, 0, factor.fetch(0));
    k.barrier();
    let half = 0;
    for (let next = k.DEPTH; next < depth + k.DEPTH; next += k.DEPTH) {
      const fetched = factors.map((factor) => factor.fetch(next));
      for (const step of k.unroll(k.DEPTH)) {
        const [left, right] = factors.map((factor) => factor.read(half, step));
        sums = sums.map((row, i) => row.map((sum, j) => k.addProduct(sum, left[i], right[j])));
      }
      if (sumsInRuns && next % k.RUN === 0) [sums, earlier] = [zeros(), totals()];
      half ^= 1;
      for (const [side, factor] of factors.entries()) factor.put(half, next, fetched[side]);
      k.barrier();
    }

    const products = totals();
    for (const [i, row] of factors[0].lines.entries()) {
      for (const [j, column] of factors[1].lines.entries()) {
        if (row < c.shape[1] && column < c.shape[2])
          k.storeProduct(c, [matrix, row, column], products[i][j], weights, adds);
      }
    }
  },
  { constants: { SIDE, DEPTH, SKEW, RUN, each: 8, runsDeep: [true, false] }, helpers: PRODUCT, groupSize: SIDE * SIDE },
);

/** The largest tile that the registers and the shared memory hold, and of which there are enough to fill the GPU. */
function tileSide({ storage, dtype, batch, rows, columns }: Matrix): number {
  const { sharedBytes, residentGroups } = storage.engine.backend.capabilities;
  const suits = (side: number): boolean =>
    side * itemSize(dtype) <= (dtype === "complex128" ? 1024 : 512) &&
    4 * DEPTH * (side + SKEW) * itemSize(dtype) <= sharedBytes &&
    2 * Math.min(rows, columns) > side &&
    2 * batch * ceilDivide(rows, side) * ceilDivide(columns, side) >= residentGroups;
  return [128, 64].find(suits) ?? 32;
}

export function multiplyInTiles(a: Matrix, b: Matrix, c: Matrix, weights: Weights, adds: boolean): void {
  const side = tileSide(c);
  multiplyTiles
    .with({ each: side / SIDE, runsDeep: [a.layout === "rows", b.layout !== "rows"] })
    .launch([c.batch, ceilDivide(c.rows, side), ceilDivide(c.columns, side)], a, b, c, weights, adds);
}
