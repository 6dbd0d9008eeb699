/** How high blurred noise alone gets. Otsu's method always finds two classes, even in an image that has one. */
import { libraryKernel } from "../../array/kernel.js";
import { medianOf } from "../../array/median.js";
import type { NDArray } from "../../array/ndarray.js";
import { float32Key, fromOrderKey, orderKey } from "../../array/ordering.js";
import type { Bound, In, Out, Thread } from "../../compiler/language.js";
import { isFloat, itemSize } from "../../dtype.js";
import { ceilDivide } from "../../shape.js";

export interface NoiseFloor {
  /** The median of the blurred image below Otsu's threshold. */
  readonly background: number;
  /** The standard deviation of the noise before the blur. */
  readonly noise: number;
}

/** The median of |a - b| for two independent normal samples of deviation 1. */
const MEDIAN_DIFFERENCE = 0.6744897501960817 * Math.SQRT2;

type OrderingThread = Thread & Bound<{ orderKey: typeof orderKey }>;

const medianValue = medianOf(
  function valueKey(k: OrderingThread, i: number, image: In<"float32">): number {
    return k.orderKey(image[i], "float32");
  },
  { orderKey },
);

const medianIntegerGap = medianOf(function integerGap(_k: Thread, i: number, image: In): number {
  return Math.abs(image[i + 1] - image[i]);
});

const medianFloatGap = medianOf(
  function floatGapKey(k: OrderingThread, i: number, image: In): number {
    return k.orderKey(Math.abs(k.float32(image[i + 1]) - k.float32(image[i])), "float32");
  },
  { orderKey },
);

/** The median of the finite differences between neighbours in C order. The few that span two rows do not move it. */
async function typicalDifference(image: NDArray): Promise<number> {
  const { device, dtype, size } = image;
  const isNarrow = itemSize(dtype) <= 2;
  const greatest = isNarrow ? 2 ** (8 * itemSize(dtype)) - 1 : float32Key(Infinity) - 1;
  const median = await (isNarrow ? medianIntegerGap : medianFloatGap)(device, size - 1, [0, greatest], image);
  if (!median) return 0;
  const value = isNarrow ? median.key : fromOrderKey(median.key, "float32");
  if (value === 0 || isFloat(dtype)) return value;
  // A whole number stands for all that round to it. Without this, faint noise could come out a third too low.
  return value + (median.count / 2 - median.below) / median.equal - 0.5;
}

/** Voxels per thread. */
const RUN = 256;

/** A voxel's rise over one neighbour times that over the other averages to white noise's variance, and is 0 at an edge. */
const sumSpikes = libraryKernel(
  function sumSpikes(k, image: In, sums: Out<"float32">) {
    const first = k.index[0] * k.RUN;
    let sum = k.float32(0);
    for (let step = 0; step < Math.min(k.RUN, image.length - 2 - first); step++) {
      const [before, centre, after] = [0, 1, 2].map((place) => k.float32(image[first + step + place]));
      const spike = (centre - before) * (centre - after);
      if (Math.abs(spike) < Infinity) sum += spike;
    }
    sums[k.index[0]] = sum;
  },
  { constants: { RUN } },
);

/** The deviation of noise that leaves most neighbours equal, as in a dim photon count, so that a median misses it. */
async function sparseNoise(image: NDArray): Promise<number> {
  const triples = image.size - 2;
  if (triples <= 0) return 0;
  using sums = image.device.allocate("spots", [ceilDivide(triples, RUN)], "float32");
  sumSpikes.launch(sums.shape, image, sums);
  const total = (await sums.read()).reduce((sum, part) => sum + part, 0);
  return total > 0 ? Math.sqrt(total / triples) : 0;
}

/** `least` is the least finite value of `smooth`. */
export async function measureNoiseFloor(
  image: NDArray,
  smooth: NDArray<"float32">,
  least: number,
  otsu: number,
): Promise<NoiseFloor> {
  const [background, typical] = await Promise.all([
    medianValue(smooth.device, smooth.size, [float32Key(least), float32Key(Math.max(otsu, least))], smooth),
    typicalDifference(image),
  ]);
  const noise = typical > 0 ? typical / MEDIAN_DIFFERENCE : await sparseNoise(image);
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
