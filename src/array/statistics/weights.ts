/** Sums of weights per bin. They are sorted by bin and added as a tree, since float atomics would differ between runs. */
import type { In, Int, Out } from "../../compiler/language.js";
import { libraryKernel } from "../kernel.js";
import type { NDArray } from "../ndarray.js";
import { argsort } from "../order/sort.js";
import { lowerBound } from "../ordering.js";
import { summedType } from "../reduce/sums.js";
import { SCAN_RUN } from "../reduce/tuning.js";
import type { Workspace } from "../workspace.js";

const orderByBin = libraryKernel(function orderByBin(
  k,
  order: In<"int32">,
  keys: In<"int32">,
  weights: In,
  sortedKeys: Out<"int32">,
  sums: Out,
) {
  const [i] = k.index;
  sortedKeys[i] = keys[order[i]];
  sums[i] = weights[order[i]];
});

const findStarts = libraryKernel(
  function findStarts(k, sortedKeys: In<"int32">, starts: Out<"int32">) {
    starts[k.index[0]] = k.lowerBound(sortedKeys, k.index[0], 0, sortedKeys.length);
  },
  { helpers: { lowerBound } },
);

/** One level of the tree: in each bin, the first of every `run` sums that are `step` apart takes up the others. */
const addRuns = libraryKernel(
  function addRuns(k, sortedKeys: In<"int32">, starts: In<"int32">, step: Int, sums: Out) {
    const [i] = k.index;
    const bin = sortedKeys[i];
    if (bin < 0) return;
    const rank = i - starts[bin];
    if (rank % step !== 0 || ((rank / step) | 0) % k.run !== 0) return;
    const others = Math.min(((starts[bin + 1] - 1 - i) / step) | 0, k.run - 1);
    let sum = sums[i];
    for (let other = 1; other <= others; other++) sum += sums[i + other * step];
    sums[i] = sum;
  },
  { constants: { run: SCAN_RUN } },
);

const collectSums = libraryKernel(function collectSums(k, starts: In<"int32">, sums: In, totals: Out) {
  const [bin] = k.index;
  totals[bin] = starts[bin] < starts[bin + 1] ? sums[starts[bin]] : 0;
});

/** `keys` has the bin of each weight, or -1 to leave it out. */
export function weighBins(work: Workspace, keys: NDArray<"int32">, weights: NDArray, bins: number): NDArray {
  const { size } = keys;
  const dtype = summedType(weights.dtype);
  const [sortedKeys, sums] = [work.empty([size], "int32"), work.empty([size], dtype)];
  orderByBin.launch([size], argsort(keys), keys, weights, sortedKeys, sums);
  const starts = work.empty([bins + 1], "int32");
  findStarts.launch([bins + 1], sortedKeys, starts);
  for (let step = 1; step < size; step *= SCAN_RUN) addRuns.launch([size], sortedKeys, starts, step, sums);
  const totals = work.empty([bins], dtype);
  collectSums.launch([bins], starts, sums, totals);
  return totals;
}
