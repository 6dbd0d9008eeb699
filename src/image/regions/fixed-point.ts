/**
 * Float sums on a device without float64: each label's are added as 64-bit integers, in a unit that is as small as
 * the label's size and greatest magnitude allow.
 */
import { fromOrderKey } from "../../array/ordering.js";
import type { DType, TypedArray } from "../../dtype.js";

/** Element `place` of a list of int64, given as its words. */
export function wordsToNumber(words: Int32Array, place: number): number {
  return words[2 * place + 1] * 2 ** 32 + (words[2 * place] >>> 0);
}

function toFloat64(sums: BigInt64Array): Float64Array {
  const words = new Int32Array(sums.buffer, sums.byteOffset, 2 * sums.length);
  return new Float64Array(sums.length).map((_, place) => wordsToNumber(words, place));
}

export class FixedPoint {
  /** Per row: a power of two that a sum is multiplied by twice, as the whole factor might not fit float32. */
  readonly scales: Float32Array;
  /** Per row: 0, or what infinite and NaN intensities make of a sum. */
  readonly #poison: Float64Array;

  /** `extremes` has each row's two order keys, and `longestAxis` bounds the coordinates in a moment. */
  constructor(counts: Int32Array, extremes: TypedArray, dtype: DType, longestAxis: number) {
    this.scales = new Float32Array(counts.length);
    this.#poison = new Float64Array(counts.length);
    for (let row = 0; row < counts.length; row++) {
      const [least, greatest] = [fromOrderKey(extremes[2 * row], dtype), fromOrderKey(extremes[2 * row + 1], dtype)];
      const bound = Math.max(-least, greatest) * counts[row] * longestAxis;
      if (!Number.isFinite(bound)) this.#poison[row] = least + greatest;
      this.scales[row] = bound > 0 && bound < Infinity ? 2 ** Math.floor((62 - Math.log2(bound)) / 2) : 1;
    }
  }

  sums(scaled: BigInt64Array): Float64Array {
    return toFloat64(scaled).map((sum, row) => sum / this.scales[row] ** 2 + this.#poison[row]);
  }

  moments(scaled: BigInt64Array): Float64Array {
    return toFloat64(scaled).map((moment, place) => {
      const row = Math.floor(place / 3);
      return this.#poison[row] === 0 ? moment / this.scales[row] ** 2 : Number.NaN;
    });
  }
}
