/** How high blurred noise alone gets. Otsu's method always finds two classes, even in an image that has one. */
import { medianOfKeys } from "../../array/median.js";
import { float32Key, fromOrderKey } from "../../array/ordering.js";
import { isFloat, itemSize } from "../../dtype.js";
import { isNarrow, type Survey } from "./survey.js";

export interface NoiseFloor {
  /** The median of the blurred image below Otsu's threshold. */
  readonly background: number;
  /** The standard deviation of the noise before the blur. */
  readonly noise: number;
}

/** The median of |a - b| for two independent normal samples of deviation 1. */
const MEDIAN_DIFFERENCE = 0.6744897501960817 * Math.SQRT2;

/** The median of the finite differences between neighbours. */
async function typicalDifference({ dtype, mostBins, gaps }: Survey): Promise<number> {
  const greatest = isNarrow(dtype) ? 2 ** (8 * itemSize(dtype)) - 1 : float32Key(Infinity) - 1;
  const median = await medianOfKeys([0, greatest], mostBins, gaps);
  if (!median) return 0;
  const value = isNarrow(dtype) ? median.key : fromOrderKey(median.key, "float32");
  if (value === 0 || isFloat(dtype)) return value;
  // A whole number stands for all that round to it. Without this, faint noise could come out a third too low.
  return value + (median.count / 2 - median.below) / median.equal - 0.5;
}

/**
 * The deviation of noise that leaves most neighbours equal, as in a dim photon count, so that a median misses it. A spike
 * averages to white noise's variance, and is 0 at an edge.
 */
async function sparseNoise({ spikes }: Survey): Promise<number> {
  const [total, count] = Array.from(await spikes());
  return total > 0 ? Math.sqrt(total / count) : 0;
}

/** `least` is the least finite value of the smooth image. */
export async function measureNoiseFloor(survey: Survey, least: number, otsu: number): Promise<NoiseFloor> {
  const [background, typical] = await Promise.all([
    medianOfKeys([float32Key(least), float32Key(Math.max(otsu, least))], survey.mostBins, survey.keys),
    typicalDifference(survey),
  ]);
  const noise = typical > 0 ? typical / MEDIAN_DIFFERENCE : await sparseNoise(survey);
  return { background: background ? fromOrderKey(background.key, "float32") : otsu, noise };
}

/**
 * By how much a filter with nearest borders scales the deviation of white noise, at each place along an axis. Near an
 * end many taps fall on one sample, whose noise then does not average out.
 */
export function noiseGains(weights: Float64Array, length: number): Float32Array {
  const radius = weights.length - 1;
  // From each distance outwards: the sum of the weights, and that of their squares.
  const [tails, squareTails] = [new Float64Array(radius + 2), new Float64Array(radius + 2)];
  for (let distance = radius; distance >= 0; distance--) {
    tails[distance] = tails[distance + 1] + weights[distance];
    squareTails[distance] = squareTails[distance + 1] + weights[distance] ** 2;
  }
  const sideVariance = (room: number): number => {
    const end = Math.min(room, radius + 1);
    return room === 0 ? 0 : squareTails[1] - squareTails[end] + tails[end] ** 2;
  };
  return Float32Array.from({ length }, (_, place) => {
    const rooms = [place, length - 1 - place];
    const centre = weights[0] + tails[1] * rooms.filter((room) => room === 0).length;
    return Math.sqrt(centre ** 2 + sideVariance(rooms[0]) + sideVariance(rooms[1]));
  });
}
