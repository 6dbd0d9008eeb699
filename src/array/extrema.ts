import type { In, Int, Out } from "../compiler/language.js";
import { type DType, isFloat, type TypedArray } from "../dtype.js";
import { deviceGroup, libraryKernel } from "./kernel.js";
import type { NDArray } from "./ndarray.js";
import { ownShare, shareOut } from "./shares.js";

const findExtrema = libraryKernel(
  function findExtrema(k, values: In, share: Int, extrema: Out) {
    const [begin, end] = k.ownShare(share, values.length);
    let least = k.isFloat ? k.cast(values.dtype, Infinity) : values[begin] + 0;
    let greatest = k.isFloat ? -least : least;
    for (const i of k.spread(begin, end)) {
      const loaded = values[i] + 0;
      // NaN loses every comparison, and so is passed over.
      const value = k.finiteOnly && Math.abs(loaded) === Infinity ? NaN : loaded;
      if (value < least) least = value;
      if (value > greatest) greatest = value;
    }

    const lows = k.shared(values.dtype, k.groupSize);
    const highs = k.shared(values.dtype, k.groupSize);
    for (const level of k.unroll(Math.log2(k.groupSize))) {
      const half = k.groupSize >> (level + 1);
      if (k.thread >= half && k.thread < 2 * half) {
        lows[k.thread] = least;
        highs[k.thread] = greatest;
      }
      k.barrier();
      if (k.thread < half) {
        least = Math.min(least, lows[k.thread + half]);
        greatest = Math.max(greatest, highs[k.thread + half]);
      }
    }
    if (k.thread === 0) {
      extrema[2 * k.group[0]] = least;
      extrema[2 * k.group[0] + 1] = greatest;
    }
  },
  { constants: { isFloat: false, finiteOnly: false }, helpers: { ownShare }, groupSize: deviceGroup },
);

export interface Extrema<D extends DType = DType> {
  readonly least: TypedArray<D>[number];
  readonly greatest: TypedArray<D>[number];
}

/** The least and greatest element, passing over NaN and on request infinities. Undefined if none is left. */
export async function extrema<D extends DType>(
  array: NDArray<D>,
  { finiteOnly = false } = {},
): Promise<Extrema<D> | undefined> {
  const float = isFloat(array.dtype);
  const { groups, share } = shareOut(array.device, array.size);
  using values = array.ravel();
  using perGroup = array.device.allocate("extrema", [2 * groups], array.dtype);
  findExtrema.with({ isFloat: float, finiteOnly: float && finiteOnly }).launch([groups], values, share, perGroup);

  const found = await perGroup.read();
  let [least, greatest] = [found[0], found[1]];
  for (let place = 2; place < found.length; place += 2) {
    if (found[place] < least) least = found[place];
    if (found[place + 1] > greatest) greatest = found[place + 1];
  }
  return least <= greatest ? { least, greatest } : undefined;
}
