/** Gives each label a row in a table, so that memory follows the number of labels rather than the largest id. */
import { keepFlagged, placesOfNonzero } from "../array/compact.js";
import { extrema } from "../array/extrema.js";
import { gather } from "../array/index-lists.js";
import { libraryKernel } from "../array/kernel.js";
import type { NDArray } from "../array/ndarray.js";
import { sortBy } from "../array/order/radix.js";
import { lowerBound } from "../array/ordering.js";
import type { Bound, In, Out, Thread } from "../compiler/language.js";
import type { DType } from "../dtype.js";
import { ArgumentError } from "../errors.js";
import { MAX_ELEMENTS } from "../shape.js";

/** Up to this id, unused rows cost less than finding out which ids there are. */
const MOST_DENSE_ID = 65535;

export interface LabelRows {
  readonly count: number;
  /** The labels that are present, ascending. Empty if label n simply has row n - 1. */
  readonly ids: NDArray;
}

/** Kernel helper: the row of a label above 0. */
export function rowOf(k: Thread & Bound<{ lowerBound: typeof lowerBound }>, ids: In, label: number): number {
  return ids.length === 0 ? k.int32(label - 1) : k.lowerBound(ids, label, 0, ids.length);
}

export const ROW_HELPERS = { rowOf, lowerBound };

/** Every label has at least one such corner, and most have only a few. */
const flagCorners = libraryKernel(function flagCorners(k, labels: In<DType, 3>, flags: Out<"bool", 3>) {
  const [z, y, x] = k.index;
  const label = labels.get(z, y, x);
  if (label > 0) {
    const continues =
      (x > 0 && labels.get(z, y, x - 1) === label) ||
      (y > 0 && labels.get(z, y - 1, x) === label) ||
      (z > 0 && labels.get(z - 1, y, x) === label);
    if (!continues) flags.set(z, y, x, true);
  }
});

const flagChanges = libraryKernel(function flagChanges(k, sorted: In, flags: Out<"bool">) {
  const [i] = k.index;
  flags[i] = k.int32(i === 0 || sorted[i] !== sorted[i - 1]);
});

/** Flags the first of each stretch of equal labels in a list. */
export function flagFirsts(sorted: NDArray): NDArray<"bool"> {
  const isFirst = sorted.device.allocate("labelRows", sorted.shape, "bool");
  flagChanges.launch(sorted.shape, sorted, isFirst);
  return isFirst;
}

/** The greatest label of an integer array, which is refused unless all are from 0 to the largest int32. */
export async function greatestLabel(operation: string, argument: string, labels: NDArray): Promise<number> {
  const { least, greatest } = (await extrema(labels)) ?? { least: 0, greatest: 0 };
  if (least >= 0 && greatest <= MAX_ELEMENTS) return Number(greatest);
  throw new ArgumentError(operation, {
    argument,
    expected: `from 0 to ${MAX_ELEMENTS}`,
    received: `from ${least} to ${greatest}`,
  });
}

/** Rows for labels that are known to run from 1 to `count`. As a view, the empty list takes up no binding of a kernel. */
export function consecutiveRows(labels: NDArray, count: number): LabelRows {
  return { count, ids: labels.reinterpret(labels.dtype, [0]) };
}

/** Rows for the labels above 0 of a volume. */
export async function findLabelRows(labels: NDArray, greatest: number | bigint): Promise<LabelRows> {
  if (greatest <= MOST_DENSE_ID) return consecutiveRows(labels, Math.max(Number(greatest), 0));
  using cornerFlags = labels.device.zeros(labels.shape, { dtype: "bool" });
  flagCorners.launch(labels.shape, labels, cornerFlags);
  using corners = await placesOfNonzero(cornerFlags);
  using cornerLabels = gather(labels, corners);
  using inOrder = sortBy(cornerLabels, corners);
  using sorted = gather(labels, inOrder);
  using isNew = flagFirsts(sorted);
  const ids = await keepFlagged(sorted, isNew);
  return { count: ids.size, ids };
}
