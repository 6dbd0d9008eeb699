/** Which intensities become black and white. */
import type { Projection } from "../image/projection.js";

export interface Contrast {
  readonly black: number;
  readonly white: number;
}

const MOST_SAMPLES = 20_000;

/** One contrast for all panels, so that an object is equally bright in each. */
export function chooseContrast(projections: readonly Projection[]): Contrast {
  const all = sortedSample(projections, false);
  if (all.length === 0) return { black: 0, white: 1 };
  const inObjects = sortedSample(projections, true);
  const black = quantile(all, 0.01);
  // A few small spots are too rare to reach a percentile of the whole picture, which would then show mostly noise.
  const white = Math.max(quantile(all, 0.998), inObjects.length > 0 ? quantile(inObjects, 0.98) : -Infinity);
  return { black, white: white > black ? white : quantile(all, 1) };
}

/** From 0 to 255. A flat image is black. */
export function greyLevel(value: number, { black, white }: Contrast): number {
  return value > black ? 255 * (value < white ? (value - black) / (white - black) : 1) : 0;
}

function sortedSample(projections: readonly Projection[], isOfObjects: boolean): Float32Array {
  const values = new Float32Array(projections.reduce((size, { maxima }) => size + maxima.length, 0));
  let count = 0;
  for (const { maxima, labels } of projections) {
    for (let pixel = 0; pixel < maxima.length; pixel++) {
      if (Number.isFinite(maxima[pixel]) && (!isOfObjects || labels[pixel] > 0)) values[count++] = maxima[pixel];
    }
  }
  const length = Math.min(count, MOST_SAMPLES);
  return new Float32Array(length).map((_, place) => values[Math.floor((place * count) / length)]).sort();
}

function quantile(sorted: Float32Array, share: number): number {
  return sorted[Math.round(share * (sorted.length - 1))];
}
