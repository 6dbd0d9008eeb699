/**
 * Float sums without float64: each label's are added as 64-bit integers, in a unit that is as small as the label's size
 * and greatest magnitude allow.
 */

/**
 * A power of two that takes `bound` close to 2^`bits` if it is applied twice. The whole factor might not fit float32.
 */
export function halfScale(bound: number, bits: number): number {
  return bound > 0 && bound < Infinity ? 2 ** Math.floor((bits - Math.log2(bound)) / 2) : 1;
}

export class FixedPoint {
  /** Per row: its `halfScale`. */
  readonly scales: Float32Array;
  /** Per row: 0, or what infinite and NaN intensities make of a sum. */
  readonly #poison: Float64Array;

  /** `extremes` has each row's least and greatest value, and `longestAxis` bounds the coordinates in a moment. */
  constructor(counts: Float64Array, extremes: Float64Array, longestAxis: number) {
    this.scales = new Float32Array(counts.length);
    this.#poison = new Float64Array(counts.length);
    for (let row = 0; row < counts.length; row++) {
      const [least, greatest] = [extremes[2 * row], extremes[2 * row + 1]];
      const bound = Math.max(-least, greatest) * counts[row] * longestAxis;
      if (!Number.isFinite(bound)) this.#poison[row] = least + greatest;
      this.scales[row] = halfScale(bound, 62);
    }
  }

  sums(scaled: Float64Array): Float64Array {
    return scaled.map((sum, row) => sum / this.scales[row] ** 2 + this.#poison[row]);
  }

  moments(scaled: Float64Array): Float64Array {
    return scaled.map((moment, place) => {
      const row = Math.floor(place / 3);
      return this.#poison[row] === 0 ? moment / this.scales[row] ** 2 : Number.NaN;
    });
  }
}
