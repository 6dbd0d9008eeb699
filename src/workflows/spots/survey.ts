/** The questions about a whole image that a threshold is chosen from. The answers of its parts can be pooled. */
import { type Extrema, extrema } from "../../array/extrema.js";
import { privateBins } from "../../array/histogram.js";
import { libraryKernel } from "../../array/kernel.js";
import { type KeyBins, keyCounter } from "../../array/median.js";
import type { NDArray } from "../../array/ndarray.js";
import { orderKey } from "../../array/ordering.js";
import type { Bound, In, Int, Out, Thread } from "../../compiler/language.js";
import { type DType, itemSize } from "../../dtype.js";
import { countForOtsu } from "../../image/threshold-otsu.js";
import { ceilDivide } from "../../shape.js";

export interface Survey {
  /** That of the image before the blur. */
  readonly dtype: DType;
  /** The most that a histogram of keys should have. */
  readonly mostBins: number;
  /** Of the smooth image: its finite extrema, Otsu's histogram, and one of its order keys. */
  range(): Promise<Extrema | undefined>;
  levels(range: Extrema, nbins: number): Promise<ArrayLike<number>>;
  keys(bins: KeyBins): Promise<ArrayLike<number>>;
  /** Of the raw image: a histogram of the differences between neighbours along x, as `isNarrow` says. */
  gaps(bins: KeyBins): Promise<ArrayLike<number>>;
  /** The sum over the voxels of the product of their rises over both neighbours along x, and the number of them. */
  spikes(): Promise<ArrayLike<number>>;
}

/** Whether a difference is its own key. Otherwise it has the order key of a float32. */
export const isNarrow = (dtype: DType): boolean => itemSize(dtype) <= 2;

type OrderingThread = Thread & Bound<{ orderKey: typeof orderKey }>;

export const countKeys = keyCounter(
  function valueKey(k: OrderingThread, i: number, image: In<"float32">): number {
    return k.orderKey(image[i], "float32");
  },
  { orderKey },
);

const countIntegerGaps = keyCounter(function integerGap(_k: Thread, item: number, image: In, step: Int): number {
  const next = (item + 1) * step;
  return Math.abs(image[next] - image[next - 1]);
});

const countFloatGaps = keyCounter(
  function floatGapKey(k: OrderingThread, item: number, image: In, step: Int): number {
    const next = (item + 1) * step;
    return k.orderKey(Math.abs(k.float32(image[next]) - k.float32(image[next - 1])), "float32");
  },
  { orderKey },
);

/** Counting the pairs that span two rows and taking them off again spares a division per voxel. */
export async function countGaps(image: NDArray, bins: KeyBins): Promise<Int32Array> {
  const count = isNarrow(image.dtype) ? countIntegerGaps : countFloatGaps;
  const [all, spanning] = await Promise.all(
    [1, image.shape[image.ndim - 1]].map((step) => count(image.device, image.size / step - 1, bins, image, step)),
  );
  return all.map((pairs, bin) => pairs - spanning[bin]);
}

/** Voxels per thread. */
const RUN = 256;

const addSpikes = libraryKernel(
  function addSpikes(k, rows: In<DType, 2>, sums: Out<"float32", 2>) {
    const [row, run] = k.index;
    let sum = k.float32(0);
    for (let x = run * k.RUN; x < Math.min((run + 1) * k.RUN, rows.shape[1] - 2); x++) {
      const [before, centre, after] = [0, 1, 2].map((step) => k.float32(rows.get(row, x + step)));
      const spike = (centre - before) * (centre - after);
      if (Math.abs(spike) < Infinity) sum += spike;
    }
    sums.set(row, run, sum);
  },
  { constants: { RUN } },
);

export async function sumSpikes(image: NDArray): Promise<Float64Array> {
  using rows = image.reshape([-1, image.shape[image.ndim - 1]]);
  const [height, triples] = [rows.shape[0], Math.max(rows.shape[1] - 2, 0)];
  using sums = image.device.allocate("spots", [height, ceilDivide(triples, RUN)], "float32");
  addSpikes.launch(sums.shape, rows, sums);
  return Float64Array.of(
    (await sums.read()).reduce((sum, part) => sum + part, 0),
    height * triples,
  );
}

export function surveyOf(raw: NDArray, smooth: NDArray<"float32">): Survey {
  return {
    dtype: raw.dtype,
    mostBins: privateBins(raw.device),
    range: () => extrema(smooth, { finiteOnly: true }),
    levels: (range, nbins) => countForOtsu(smooth, range, nbins),
    keys: (bins) => countKeys(smooth.device, smooth.size, bins, smooth),
    gaps: (bins) => countGaps(raw, bins),
    spikes: () => sumSpikes(raw),
  };
}
