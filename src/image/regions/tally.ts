/** One pass over the voxels that sums up all labels at once. */
import { libraryKernel } from "../../array/kernel.js";
import type { NDArray } from "../../array/ndarray.js";
import { orderKey } from "../../array/ordering.js";
import type { In, Int, Out } from "../../compiler/language.js";
import { type DType, integerRange, isFloat, itemSize, type TypedArray } from "../../dtype.js";
import { ceilDivide } from "../../shape.js";
import { type LabelRows, ROW_HELPERS } from "../label-rows.js";
import { ravelIndex } from "../volume.js";
import { FixedPoint } from "./fixed-point.js";

/** Voxels per thread. Over this many, sums of 16-bit intensities and their moments stay within int32. */
const RUN = 64;

export interface Wanted {
  readonly count: boolean;
  readonly box: boolean;
  readonly centroid: boolean;
  readonly sum: boolean;
  readonly moments: boolean;
  readonly least: boolean;
  readonly greatest: boolean;
}

/** Per row. Coordinates come in threes, for z, y and x. */
export interface Tallies {
  readonly counts: Int32Array;
  /** The distances from the far edge of the volume to the box's near side, then the box's ends; so both only grow. */
  readonly boxes: Int32Array;
  readonly coordinateSums: BigInt64Array;
  readonly sums: BigInt64Array | Float64Array;
  readonly moments: BigInt64Array | Float64Array;
  /** The order keys of the least and the greatest intensity. */
  readonly extremes: TypedArray;
}

const resetExtremes = libraryKernel(function resetExtremes(
  k,
  extremes: Out<DType, 2>,
  lowestKey: Int,
  highestKey: Int,
) {
  extremes.set(k.index[0], 0, highestKey);
  extremes.set(k.index[0], 1, lowestKey);
});

/** A thread sums up a run along one axis in registers, and adds to the tables only when the label changes. */
const tallyRuns = libraryKernel(
  function tallyRuns(
    k,
    labels: In<DType, 3>,
    ids: In,
    intensity: In,
    scales: In,
    counts: Out<"int32">,
    boxes: Out<"int32">,
    coordinateSums: Out<"int64">,
    sums: Out,
    moments: Out,
    extremes: Out,
  ) {
    const { axis, wanted } = k;
    const origin = k.index.map((place, along) => (along === axis ? place * k.RUN : place));
    const start = k.ravelIndex(origin, labels.shape);
    const stride = [labels.shape[1] * labels.shape[2], labels.shape[2], 1][axis];

    let label = k.cast(labels.dtype, 0) + 0;
    let [count, stepSum, firstStep, lastStep] = [0, 0, 0, 0];
    let [sum, moment] = [k.cast(k.partial, 0), k.cast(k.partial, 0)];
    let scale = k.float32(1);
    let [least, greatest] = [k.cast(extremes.dtype, 0), k.cast(extremes.dtype, 0)];

    const flush = (): void => {
      const row = k.rowOf(ids, label);
      // Reading first spares most of the atomics that would change nothing.
      const raise = (table: Out, place: number, value: number): void => {
        if (value > table[place]) k.atomicMax(table, place, value);
      };
      if (wanted.count) k.atomicAdd(counts, row, count);
      for (const along of k.unroll(3)) {
        const ifAlong = (value: number): number => (along === axis ? value : 0);
        if (wanted.box) raise(boxes, 6 * row + along, labels.shape[along] - origin[along] - ifAlong(firstStep));
        if (wanted.box) raise(boxes, 6 * row + 3 + along, origin[along] + ifAlong(lastStep) + 1);
        if (wanted.centroid)
          k.atomicAdd(coordinateSums, 3 * row + along, k.int64(count) * origin[along] + ifAlong(stepSum));
        if (wanted.moments)
          k.atomicAdd(
            moments,
            3 * row + along,
            k.cast(moments.dtype, sum) * origin[along] + ifAlong(k.cast(moments.dtype, moment)),
          );
      }
      if (wanted.sum) k.atomicAdd(sums, row, sum);
      if (wanted.least && least < extremes[2 * row]) k.atomicMin(extremes, 2 * row, least);
      if (wanted.greatest) raise(extremes, 2 * row + 1, greatest);
    };

    const length = Math.min(k.RUN, labels.shape[axis] - origin[axis]);
    for (let step = 0; step < length; step++) {
      const here = labels[start + step * stride] + 0;
      if (here === 0) continue;
      const value =
        wanted.sum || wanted.moments || wanted.least || wanted.greatest ? intensity[start + step * stride] : 0;
      const key = k.cast(
        extremes.dtype,
        k.orderKey(value, wanted.least || wanted.greatest ? intensity.dtype : "int32"),
      );
      if (here !== label) {
        if (count > 0) flush();
        [label, count, stepSum, firstStep, sum, moment, least, greatest] = [here, 0, 0, step, 0, 0, key, key];
        if (k.isScaled) scale = scales[k.rowOf(ids, label)];
      }
      count++;
      stepSum += step;
      lastStep = step;
      const term = k.isScaled ? value * scale * scale : k.cast(k.partial, value);
      sum += term;
      moment += term * step;
      least = Math.min(least, key);
      greatest = Math.max(greatest, key);
    }
    if (count > 0) flush();
  },
  {
    constants: { RUN, axis: 0, partial: "int32" as DType, wanted: {} as Wanted, isScaled: false },
    helpers: { ...ROW_HELPERS, orderKey, ravelIndex },
  },
);

/** Integer sums are exact. They turn to float64 only where 64 bits might not hold them. */
function accumulatorTypes({ dtype, shape, size }: NDArray): Record<"partial" | "sum" | "moment" | "key", DType> {
  if (isFloat(dtype))
    return { partial: dtype, sum: "float64", moment: "float64", key: dtype === "float32" ? "int32" : "int64" };
  const key = itemSize(dtype) < 4 ? "int32" : dtype;
  if (itemSize(dtype) === 8) return { partial: "float64", sum: "float64", moment: "float64", key };
  const greatestMoment = 2 ** (8 * itemSize(dtype)) * size * Math.max(...shape);
  return {
    partial: itemSize(dtype) <= 2 ? "int32" : "int64",
    sum: "int64",
    moment: greatestMoment < 2 ** 63 ? "int64" : "float64",
    key,
  };
}

const NOTHING: Wanted = {
  count: false,
  box: false,
  centroid: false,
  sum: false,
  moments: false,
  least: false,
  greatest: false,
};

/** `labels` is a volume without negative labels. */
export async function tallyLabels(
  labels: NDArray,
  rows: LabelRows,
  intensity: NDArray | undefined,
  wanted: Wanted,
): Promise<Tallies> {
  const types = accumulatorTypes(intensity ?? labels);
  const inexact = { sum: wanted.sum && types.sum === "float64", moments: wanted.moments && types.moment === "float64" };
  const lacksFloat64 = !labels.device.features.includes("float64") && types.partial !== "float64";
  if (!intensity || !lacksFloat64 || !(inexact.sum || inexact.moments))
    return tallyOnce(labels, rows, intensity, wanted);

  const exact = { ...wanted, sum: wanted.sum && !inexact.sum, moments: false, least: true, greatest: true };
  const first = await tallyOnce(labels, rows, intensity, exact);
  const fixed = new FixedPoint(first.counts, first.extremes, intensity.dtype, Math.max(...labels.shape));
  using scales = labels.device.array(fixed.scales);
  const { sums, moments } = await tallyOnce(labels, rows, intensity, { ...NOTHING, ...inexact }, scales);
  return {
    ...first,
    sums: inexact.sum ? fixed.sums(sums as BigInt64Array) : first.sums,
    moments: fixed.moments(moments as BigInt64Array),
  };
}

/** With `scales`, the sums are in fixed point. */
async function tallyOnce(
  labels: NDArray,
  rows: LabelRows,
  intensity: NDArray | undefined,
  wanted: Wanted,
  scales?: NDArray,
): Promise<Tallies> {
  using scratch = labels.device.scope();
  const types = accumulatorTypes(intensity ?? labels);
  const table = <D extends DType>(columns: number, dtype: D, isWanted: boolean): NDArray<D> =>
    scratch.zeros([isWanted ? rows.count : 0, columns], { dtype });
  const sumsOf = (columns: number, dtype: DType, isWanted: boolean): NDArray =>
    table(columns, scales || !isWanted ? "int64" : dtype, isWanted);
  const tables = [
    table(1, "int32", wanted.count),
    table(6, "int32", wanted.box),
    table(3, "int64", wanted.centroid),
    sumsOf(1, types.sum, wanted.sum),
    sumsOf(3, types.moment, wanted.moments),
    table(2, types.key, wanted.least || wanted.greatest),
  ] as const;
  resetExtremes.launch([tables[5].shape[0]], tables[5], ...integerRange(types.key));

  // GPU threads stand side by side along x, and a CPU thread walks along it.
  const axis = scratch.capabilities.wideGroups ? ([0, 1, 2].find((along) => labels.shape[along] >= RUN / 4) ?? 2) : 2;
  const grid = labels.shape.map((length, along) => (along === axis ? ceilDivide(length, RUN) : length));
  tallyRuns
    .with({
      axis,
      wanted,
      partial: scales ? "float32" : intensity ? types.partial : "int32",
      isScaled: scales !== undefined,
    })
    .launch(grid, labels, rows.ids, intensity ?? labels, scales ?? labels, ...tables);
  const [counts, boxes, coordinateSums, sums, moments, extremes] = await Promise.all(
    tables.map((array) => array.read()),
  );
  return { counts, boxes, coordinateSums, sums, moments, extremes } as Tallies;
}
