/** NumPy's bins. Each holds its lower edge, and the last one its upper edge too. */
import type { Float, In, Int, Thread } from "../../compiler/language.js";
import { type DType, integerRange, isFloat } from "../../dtype.js";
import { counterOf } from "../histogram.js";
import type { NDArray } from "../ndarray.js";
import { float32Key, fromOrderKey } from "../ordering.js";

/** How NumPy rounds the edges for data of this dtype. */
export function roundingOf(dtype: DType): (value: number) => number {
  return dtype === "float32" ? Math.fround : Number;
}

/** Edges as `linspace` gives them, where each of its operations is rounded by `round`. */
export function evenEdges(first: number, last: number, bins: number, round: (value: number) => number): number[] {
  const step = round(round(last - first) / bins);
  return Array.from({ length: bins + 1 }, (_, bin) => (bin === bins ? last : round(round(bin * step) + first)));
}

/** The least number of this kind that, as a float64, is at least `edge`. An integer may lie outside the dtype's range. */
function leastFrom(edge: number, dtype: DType): number | bigint {
  if (dtype === "float64") return edge;
  if (dtype === "float32") return Math.fround(edge) < edge ? fromOrderKey(float32Key(edge) + 1, dtype) : edge;
  let whole = BigInt(Math.ceil(Math.min(Math.max(edge, -(2 ** 65)), 2 ** 65)));
  // Up to 1,024 integers below a large one are rounded up to it.
  if (Math.abs(edge) >= 2 ** 53)
    for (let step = 1024n; step > 0; step >>= 1n) if (Number(whole - step) >= edge) whole -= step;
  return whole;
}

/**
 * The edges as elements of the data's own dtype: the least that each bin holds, and the greatest that the last holds.
 * Comparing with these is exact on every device. Bins that no element can reach are left off the end.
 */
export function limitsFor({ device, dtype }: NDArray, edges: readonly number[]): [limits: NDArray, scale: number] {
  const [least, greatest] = isFloat(dtype) ? [-Infinity, Infinity] : integerRange(dtype);
  const below = -leastFrom(-edges[edges.length - 1], dtype);
  const end = below < greatest ? below : greatest;
  const starts = edges
    .slice(0, -1)
    .map((edge) => leastFrom(edge, dtype))
    .map((start) => (start > least ? start : least))
    .filter((start) => start <= greatest);
  const limits = starts.length > 0 && end >= least ? [...starts, end] : [1, 0];
  return [device.array(limits, { dtype }), (edges.length - 1) / (edges[edges.length - 1] - edges[0])];
}

/** Kernel helper: an element's bin, or -1. It guesses as if the bins were even, and searches if that is wrong. */
export function findBin(k: Thread, item: number, values: In, limits: In, scale: Float): number {
  const value = values[item];
  const bins = limits.length - 1;
  if (!(value >= limits[0] && value <= limits[bins])) return -1;
  const guess = Math.max(Math.min(k.int32(k.float32(value - limits[0]) * scale), bins - 1), 0);
  let [low, high] = [guess, guess + 1];
  if (value < limits[guess]) [low, high] = [0, guess];
  else if (value >= limits[guess + 1]) high = bins;
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (value < limits[middle]) high = middle;
    else low = middle;
  }
  return low;
}

const countFound = counterOf(findBin);

/** How many elements lie in each bin between these edges, which must not decrease. */
export function countInBins(values: NDArray, edges: readonly number[]): NDArray<"int32"> {
  const [table, scale] = limitsFor(values, edges);
  using limits = table;
  return countFound(values.device, values.size, edges.length - 1, values, limits, scale);
}

/** A first guess, corrected against the edges as `linspace` rounds them. */
const countComputed = counterOf(function computeBin(
  k: Thread,
  item: number,
  values: In,
  [first, step, scale]: readonly Float[],
  lastBin: Int,
): number {
  const value = values[item];
  const edge = (bin: number): number => k.cast(values.dtype, bin) * step + first;
  const guess = Math.min(k.int32((value - first) * scale), lastBin);
  const bin = guess - k.int32(value < edge(guess)) + k.int32(value >= edge(guess + 1));
  return Math.abs(value) < Infinity ? Math.min(Math.max(bin, 0), lastBin) : -1;
});

/** As `countInBins` but twice as fast, for floats with `evenEdges` in their own precision around all finite ones. */
export function countInEvenBins(values: NDArray, edges: readonly number[]): NDArray<"int32"> {
  const bins = edges.length - 1;
  const round = roundingOf(values.dtype);
  const step = round(round(edges[bins] - edges[0]) / bins);
  // A GPU may flush subnormal numbers, and with them such a step or its inverse.
  if (step < 2 ** -100 || step > 2 ** 100) return countInBins(values, edges);
  return countComputed(values.device, values.size, bins, values, [edges[0], step, 1 / step], bins - 1);
}
