/** The counts, boxes, sums and extremes of all labels, which one pass gives. */
import { libraryKernel } from "../../array/kernel.js";
import type { NDArray } from "../../array/ndarray.js";
import { fromOrderKey, orderKey } from "../../array/ordering.js";
import type { In, Out } from "../../compiler/language.js";
import { type DType, isFloat, itemSize, type TypedArray } from "../../dtype.js";
import type { LabelRows } from "../label-rows.js";
import { FixedPoint } from "./fixed-point.js";
import { toFloats } from "./host-tables.js";
import { RUN_KERNEL, tallyTables } from "./runs.js";

export interface Wanted {
  readonly count?: boolean;
  readonly box?: boolean;
  readonly centroid?: boolean;
  readonly sum?: boolean;
  readonly moments?: boolean;
  readonly extremes?: boolean;
}

/** Per row. Coordinates come in threes, for z, y and x. */
export interface Tallies {
  readonly counts: Float64Array;
  /** The distances from the far edge of the volume to the box's near side, then the box's ends; so both only grow. */
  readonly boxes: Int32Array;
  readonly coordinateSums: Float64Array;
  readonly sums: BigInt64Array | Float64Array;
  readonly moments: Float64Array;
  /** The least and the greatest intensity. */
  readonly extremes: Float64Array;
}

const tallyRuns = libraryKernel(
  function tallyRuns(
    k,
    labels: In<DType, 3>,
    ids: In,
    intensity: In,
    scales: In,
    counts: Out,
    boxes: Out,
    coordinateSums: Out,
    sums: Out,
    moments: Out,
    extremes: Out,
  ) {
    const keyOf = (value: number): number => (k.hasValues ? k.orderKey(value, intensity.dtype) : 0);
    let [sum, moment] = [k.cast(k.partial, 0), k.cast(k.partial, 0)];
    let [least, greatest] = [0, 0];
    let scale = k.float32(1);

    k.walkRuns(labels, ids, [counts, boxes, coordinateSums, sums, moments, extremes], {
      load: (index) => (k.hasValues ? intensity[index] : 0),
      begin: (row, value) => {
        [sum, moment, least, greatest] = [0, 0, keyOf(value), keyOf(value)];
        if (k.isScaled) scale = scales[row];
      },
      add: (value, step) => {
        const term = k.isScaled ? value * scale * scale : k.cast(k.partial, value);
        sum += term;
        moment += term * step;
        least = Math.min(least, keyOf(value));
        greatest = Math.max(greatest, keyOf(value));
      },
      totals: ({ origin, count, stepSum, firstStep, lastStep }) => {
        const ifAlong = (along: number, value: number): number => (along === k.axis ? value : 0);
        const [wideSum, wideMoment] = [sum, moment].map((value) => k.cast(moments.dtype, value));
        const unsigned = (key: number): number =>
          k.cast(extremes.dtype, key) ^ (k.cast(extremes.dtype, k.hasSignedKeys) << (k.keyBits - 1));
        return [
          [count],
          [
            ...origin.map((at, along) => labels.shape[along] - at - ifAlong(along, firstStep)),
            ...origin.map((at, along) => at + ifAlong(along, lastStep) + 1),
          ],
          origin.map((at, along) => k.int64(count) * at + ifAlong(along, stepSum)),
          [sum],
          origin.map((at, along) => wideSum * at + ifAlong(along, wideMoment)),
          // Like the boxes, both of these only grow from 0.
          [~unsigned(least), unsigned(greatest)],
        ];
      },
    });
  },
  {
    ...RUN_KERNEL,
    constants: {
      ...RUN_KERNEL.constants,
      partial: "int32" as DType,
      hasValues: false,
      isScaled: false,
      hasSignedKeys: true,
      keyBits: 32,
    },
    helpers: { ...RUN_KERNEL.helpers, orderKey },
  },
);

/** Integer sums are exact. They turn to float64 only where 64 bits might not hold them. */
function accumulatorTypes({ dtype, shape, size }: NDArray): Record<"partial" | "sum" | "moment", DType> {
  if (isFloat(dtype)) return { partial: dtype, sum: "float64", moment: "float64" };
  if (itemSize(dtype) === 8) return { partial: "float64", sum: "float64", moment: "float64" };
  const greatestMoment = 2 ** (8 * itemSize(dtype)) * size * Math.max(...shape);
  return {
    partial: itemSize(dtype) <= 2 ? "int32" : "int64",
    sum: "int64",
    moment: greatestMoment < 2 ** 63 ? "int64" : "float64",
  };
}

const hasSignedKeys = (dtype: DType): boolean => dtype !== "uint32" && dtype !== "uint64";

/** Undoes what the kernel did to the order keys. A NaN shows there as only one of the two, by its sign bit. */
function decodeExtremes(cells: TypedArray, dtype: DType): Float64Array {
  const wordsPerKey = cells.BYTES_PER_ELEMENT / 4;
  const words = new Int32Array(cells.buffer, cells.byteOffset, wordsPerKey * cells.length);
  const isSigned = hasSignedKeys(dtype);
  for (let word = 0; word < words.length; word++) {
    if ((word & wordsPerKey) === 0) words[word] = ~words[word];
    if (isSigned && (word + 1) % wordsPerKey === 0) words[word] ^= 1 << 31;
  }
  const signed = wordsPerKey === 1 ? words : new BigInt64Array(cells.buffer, cells.byteOffset, cells.length);
  const keys = isSigned ? signed : cells;
  const extremes = new Float64Array(keys.length);
  for (let cell = 0; cell < keys.length; cell += 2) {
    const least = fromOrderKey(keys[cell], dtype);
    const greatest = fromOrderKey(keys[cell + 1], dtype);
    extremes[cell] = Math.min(least, greatest);
    extremes[cell + 1] = Math.max(least, greatest);
  }
  return extremes;
}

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
  if (!intensity || !lacksFloat64) return tallyOnce(labels, rows, intensity, wanted);
  if (!inexact.sum && !inexact.moments) {
    if (!wanted.moments || rows.ids.size === 0) return tallyOnce(labels, rows, intensity, wanted);
    // With a list of ids, all the tables at once would be more arrays than such a device must bind.
    const others = await tallyOnce(labels, rows, intensity, { ...wanted, moments: false });
    return { ...others, moments: (await tallyOnce(labels, rows, intensity, { moments: true })).moments };
  }

  const exact = { ...wanted, sum: wanted.sum && !inexact.sum, moments: false, extremes: true };
  const first = await tallyOnce(labels, rows, intensity, exact);
  const fixed = new FixedPoint(first.counts, first.extremes, Math.max(...labels.shape));
  using scales = labels.device.array(fixed.scales);
  const { sums, moments } = await tallyOnce(labels, rows, intensity, inexact, scales);
  return { ...first, sums: inexact.sum ? fixed.sums(toFloats(sums)) : first.sums, moments: fixed.moments(moments) };
}

/** With `scales`, the sums are in fixed point. */
async function tallyOnce(
  labels: NDArray,
  rows: LabelRows,
  intensity: NDArray | undefined,
  wanted: Wanted,
  scales?: NDArray,
): Promise<Tallies> {
  const values = intensity ?? labels;
  const types = accumulatorTypes(values);
  const hasValues = Boolean(wanted.sum || wanted.moments || wanted.extremes);
  const keyBits = wanted.extremes && itemSize(values.dtype) === 8 ? 64 : 32;
  const constants = {
    partial: scales ? "float32" : hasValues ? types.partial : "int32",
    hasValues,
    isScaled: scales !== undefined,
    hasSignedKeys: hasSignedKeys(values.dtype),
    keyBits,
  } as const;
  const [counts, boxes, coordinateSums, sums, moments, extremes] = await tallyTables(
    labels,
    rows.count,
    [
      { dtype: "int32", width: wanted.count ? 1 : 0 },
      { dtype: "int32", width: wanted.box ? 6 : 0, isMaximum: true },
      { dtype: "int64", width: wanted.centroid ? 3 : 0 },
      { dtype: scales ? "int64" : types.sum, width: wanted.sum ? 1 : 0 },
      { dtype: scales ? "int64" : types.moment, width: wanted.moments ? 3 : 0 },
      { dtype: `uint${keyBits}`, width: wanted.extremes ? 2 : 0, isMaximum: true },
    ],
    (walk, grid, tables) =>
      tallyRuns
        .with({ ...walk, ...constants })
        .launch(grid, labels, rows.ids, values, scales ?? labels, ...(tables as SixTables)),
  );
  return {
    counts: toFloats(counts),
    boxes: boxes as Int32Array,
    coordinateSums: toFloats(coordinateSums),
    sums: sums as Tallies["sums"],
    moments: toFloats(moments),
    extremes: decodeExtremes(extremes, values.dtype),
  };
}

type SixTables = [NDArray, NDArray, NDArray, NDArray, NDArray, NDArray];
