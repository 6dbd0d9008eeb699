import type { Helper, Int, Out } from "../compiler/language.js";
import type { Device } from "./device.js";
import { deviceGroup, type LaunchArguments, libraryKernel } from "./kernel.js";
import type { NDArray } from "./ndarray.js";
import { ownShare, shareOut } from "./shares.js";

/** Counts items 0 to `length` - 1 into `bins` bins. */
export type Histogram<Parameters extends unknown[], Counts = Promise<Int32Array>> = (
  device: Device,
  length: number,
  bins: number,
  ...args: LaunchArguments<Parameters>
) => Counts;

/** How many bins a group can keep in its shared memory. */
export function privateBins({ capabilities }: Device): number {
  return capabilities.wideGroups ? 2 ** 12 : 2 ** 16;
}

/**
 * A histogram of whatever a helper says: `binOf(k, item, ...args)` gives an item's bin, or -1 to leave it out. Each
 * group counts in shared memory if the bins fit there, since threads would otherwise queue up at the popular ones.
 */
export function counterOf<Parameters extends unknown[]>(
  binOf: (k: never, item: number, ...args: Parameters) => number,
  helpers: Record<string, Helper> = {},
): Histogram<Parameters, NDArray<"int32">> {
  const binOfAny = binOf as (k: never, item: number, ...args: unknown[]) => number;
  const counter = libraryKernel(
    function countBins(k, counts: Out<"int32">, length: Int, share: Int, ...args: unknown[]) {
      const own = k.sharedBins > 0 ? k.shared("int32", k.sharedBins) : counts;
      if (k.sharedBins > 0) {
        for (const bin of k.spread(counts.length)) own[bin] = 0;
        k.barrier();
      }
      for (const item of k.spread(...k.ownShare(share, length))) {
        const bin = k.binOf(item, ...args);
        if (bin >= 0) k.atomicAdd(own, bin, 1);
      }
      if (k.sharedBins > 0) {
        k.barrier();
        for (const bin of k.spread(counts.length)) if (own[bin] > 0) k.atomicAdd(counts, bin, own[bin]);
      }
    },
    { constants: { sharedBins: 0 }, helpers: { ...helpers, binOf: binOfAny, ownShare }, groupSize: deviceGroup },
  );

  return (device, length, bins, ...args) => {
    const room = privateBins(device);
    const { groups, share } = shareOut(device, length);
    const counts = device.zeros([bins], { dtype: "int32" });
    counter.with({ sharedBins: bins <= room ? room : 0 }).launch([groups], counts, length, share, ...args);
    return counts;
  };
}

/** As `counterOf`, with the counts on the host. */
export function histogramOf<Parameters extends unknown[]>(
  binOf: (k: never, item: number, ...args: Parameters) => number,
  helpers?: Record<string, Helper>,
): Histogram<Parameters> {
  const count = counterOf(binOf, helpers);
  return async (device, length, bins, ...args) => {
    using counts = count(device, length, bins, ...args);
    return await counts.read();
  };
}
