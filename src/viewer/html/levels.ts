/** An image's range of values, its first contrast, and the rounding that makes it compress. */

import { type DType, dtypeOf, integerRange, isFloat } from "../../dtype.js";
import type { NumberArray } from "../../io/columns.js";
import { scatter } from "./scatter.js";
import type { Range } from "./scene.js";

const SAMPLES = 200_000;

/** Of the finite values. It is never empty, since a slider spans it. */
export function rangeOf(values: NumberArray): Range {
  let [low, high] = [Infinity, -Infinity];
  for (let place = 0; place < values.length; place++) {
    const value = values[place];
    if (value < low && value > -Infinity) low = value;
    if (value > high && value < Infinity) high = value;
  }
  if (low < high) return [low, high];
  return low > high || low === 0 ? [0, 1] : [Math.min(low, 0), Math.max(low, 0)];
}

/** White lies above the median by at least `headroom` times the usual difference between neighbours. */
export function chooseLimits(values: NumberArray, range: Range, headroom = 10): Range {
  const places = new Uint32Array(Math.min(values.length, SAMPLES)).map((_, at) =>
    values.length > SAMPLES ? scatter(at) * values.length : at,
  );
  const quantiles = (valueAt: (place: number) => number, shares: number[]): number[] => {
    const sample = Float64Array.from(places, valueAt).filter(Number.isFinite).sort();
    return shares.map((share) => sample[Math.round(share * (sample.length - 1))]);
  };
  const [low, middle, high] = quantiles((place) => values[place], [0.01, 0.5, 0.999]);
  const [noise = 0] = quantiles((place) => Math.abs(values[place] - values[place + 1]), [0.5]);
  // A few small spots are too rare to reach a percentile, which would then stretch the noise from black to white.
  const white = Math.max(high, Math.min(middle + headroom * noise, range[1]));
  return low < white ? [low, white] : range;
}

/** The greatest power of two that leaves `levels` steps within the limits. */
export function quantumFor([low, high]: Range, levels: number): number {
  return 2 ** Math.floor(Math.log2((high - low) / levels));
}

/** A power of two leaves zeros in the low bits, of floats too. */
export function roundTo(quantum: number, values: NumberArray): NumberArray {
  const dtype = dtypeOf(values) as DType;
  const most = isFloat(dtype) ? Infinity : Number(integerRange(dtype)[1]) + 1 - quantum;
  const rounded = values.slice();
  for (let place = 0; place < values.length; place++) {
    rounded[place] = Math.min(Math.round(values[place] / quantum) * quantum, most);
  }
  return rounded;
}
