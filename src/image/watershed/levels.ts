/** An image's values as levels: integers in the same order, all below the ceiling that marks what is left out. */

import { extrema } from "../../array/extrema.js";
import { countUp, gather } from "../../array/index-lists.js";
import { libraryKernel } from "../../array/kernel.js";
import type { NDArray } from "../../array/ndarray.js";
import { sortBy } from "../../array/order/radix.js";
import { lowerBound, orderKey } from "../../array/ordering.js";
import type { In, Int, Out } from "../../compiler/language.js";
import { isFloat, itemSize } from "../../dtype.js";
import { padTo3D } from "../../shape.js";
import { ceilingOf, type LevelType } from "./terrain.js";

type Method = "key" | "offset" | "rank";

const writeLevels = libraryKernel(
  function writeLevels(k, image: In, mask: In, least: Int, sorted: In, levels: Out<LevelType>) {
    const [i] = k.index;
    const value = image[i];
    const level = {
      key: () => k.orderKey(value, image.dtype),
      offset: () => k.int32(value - least) ^ (1 << 31),
      rank: () => k.lowerBound(sorted, value, 0, sorted.length),
    }[k.method]();
    const isMasked = k.hasMask && mask[i] === 0;
    levels[i] = isMasked || k.isNaN(value) ? k.ceilingOf(levels) : level;
  },
  { constants: { hasMask: false, method: "key" as Method }, helpers: { orderKey, lowerBound, ceilingOf } },
);

/**
 * Only float64 gets 64-bit levels. Wide integers are counted from their minimum, or ranked if even that does not fit,
 * since WebGPU has no 64-bit atomics.
 */
export async function measureLevels(image: NDArray, mask: NDArray | undefined): Promise<NDArray<LevelType>> {
  const { device, dtype, size } = image;
  const range = isFloat(dtype) || itemSize(dtype) <= 2 ? undefined : await extrema(image);
  const method: Method = !range
    ? "key"
    : BigInt(range.greatest) - BigInt(range.least) < 2 ** 32 - 1
      ? "offset"
      : "rank";
  using sorted = method === "rank" ? sortedValues(image) : image.ravel();
  const levels = device.allocate("watershed", padTo3D(image.shape, 1), dtype === "float64" ? "int64" : "int32");
  writeLevels
    .with({ hasMask: mask !== undefined, method })
    .launch([size], image, mask ?? image, range?.least ?? 0, sorted, levels);
  return levels;
}

function sortedValues(image: NDArray): NDArray {
  using values = image.ravel();
  using places = countUp(image.device, 0, image.size);
  using order = sortBy(values, places);
  return gather(values, order);
}
