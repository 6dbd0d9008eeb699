/** From the device's sums to the table that callers get. */
import type { NDArray } from "../../array/ndarray.js";
import { fromOrderKey } from "../../array/ordering.js";
import { sizeOf } from "../../shape.js";
import type { LabelRows } from "../label-rows.js";
import { asVolume, axisNames } from "../volume.js";
import { toFloat64 } from "./fixed-point.js";
import { tallyLabels } from "./tally.js";

export const SHAPE_PROPERTIES = ["label", "voxel_count", "volume", "bbox", "centroid"] as const;
export const INTENSITY_PROPERTIES = [
  "weighted_centroid",
  "intensity_mean",
  "intensity_min",
  "intensity_max",
  "intensity_sum",
] as const;
export type RegionProperty = (typeof SHAPE_PROPERTIES)[number] | (typeof INTENSITY_PROPERTIES)[number];

type PerAxis<Name extends string, Column> = { [Axis in "z" | "y" | "x" as `${Name}_${Axis}`]?: Column };

/** One row per label that is present, ascending. A column is there if its property was asked for and its axis exists. */
export interface RegionTable
  extends PerAxis<"bbox_min" | "bbox_max", Int32Array>,
    PerAxis<"centroid" | "weighted_centroid", Float64Array> {
  label: Int32Array;
  voxel_count?: Int32Array;
  volume?: Float64Array;
  intensity_mean?: Float64Array;
  intensity_min?: Float64Array;
  intensity_max?: Float64Array;
  /** Exact for integer intensities of up to 32 bits. */
  intensity_sum?: BigInt64Array | Float64Array;
}

export interface Measuring {
  readonly intensity: NDArray | undefined;
  /** One per axis of the labels. */
  readonly spacing: readonly number[];
  readonly properties: readonly RegionProperty[];
}

export async function measureRegions(
  labels: NDArray,
  rows: LabelRows,
  { intensity, spacing, properties }: Measuring,
): Promise<RegionTable> {
  const wants = (...names: RegionProperty[]): boolean => names.some((name) => properties.includes(name));
  using volume = asVolume(labels);
  const [ids, { counts, boxes, coordinateSums, sums, moments, extremes }] = await Promise.all([
    rows.ids.read(),
    tallyLabels(volume, rows, intensity, {
      count: true,
      box: wants("bbox"),
      centroid: wants("centroid"),
      sum: wants("intensity_sum", "intensity_mean", "weighted_centroid"),
      moments: wants("weighted_centroid"),
      // A NaN shows in one of the two, depending on its sign bit.
      least: wants("intensity_min") || (wants("intensity_max") && intensity?.dtype.startsWith("float") === true),
      greatest: wants("intensity_min", "intensity_max"),
    }),
  ]);

  const [coordinateTotals, totals, weightedTotals] = [coordinateSums, sums, moments].map(toFloat64);
  const present: number[] = [];
  for (let row = 0; row < counts.length; row++) if (counts[row] > 0) present.push(row);
  const column = <Column extends Int32Array | Float64Array>(
    kind: new (length: number) => Column,
    valueAt: (row: number) => number,
  ): Column => {
    const values = new kind(present.length);
    for (let place = 0; place < present.length; place++) values[place] = valueAt(present[place]);
    return values;
  };
  const perAxis = (name: string, make: (axis: number, size: number) => Int32Array | Float64Array): object =>
    Object.fromEntries(
      axisNames(labels.ndim).map((axis, place) => [`${name}_${axis}`, make(3 - labels.ndim + place, spacing[place])]),
    );
  const extreme = (side: number): Float64Array =>
    column(Float64Array, (row) => {
      const dtype = (intensity as NDArray).dtype;
      const [own, other] = [
        fromOrderKey(extremes[2 * row + side], dtype),
        fromOrderKey(extremes[2 * row + 1 - side], dtype),
      ];
      return Number.isNaN(other) ? other : own;
    });
  const voxelVolume = sizeOf(spacing);

  const columns: Record<RegionProperty, () => object> = {
    label: () => ({ label: column(Int32Array, (row) => (ids.length > 0 ? Number(ids[row]) : row + 1)) }),
    voxel_count: () => ({ voxel_count: column(Int32Array, (row) => counts[row]) }),
    volume: () => ({ volume: column(Float64Array, (row) => counts[row] * voxelVolume) }),
    bbox: () => ({
      ...perAxis("bbox_min", (axis) => column(Int32Array, (row) => volume.shape[axis] - boxes[6 * row + axis])),
      ...perAxis("bbox_max", (axis) => column(Int32Array, (row) => boxes[6 * row + 3 + axis])),
    }),
    centroid: () =>
      perAxis("centroid", (axis, size) =>
        column(Float64Array, (row) => (coordinateTotals[3 * row + axis] / counts[row]) * size),
      ),
    weighted_centroid: () =>
      perAxis("weighted_centroid", (axis, size) =>
        column(Float64Array, (row) => (weightedTotals[3 * row + axis] / totals[row]) * size),
      ),
    intensity_mean: () => ({ intensity_mean: column(Float64Array, (row) => totals[row] / counts[row]) }),
    intensity_min: () => ({ intensity_min: extreme(0) }),
    intensity_max: () => ({ intensity_max: extreme(1) }),
    intensity_sum: () => ({
      intensity_sum: present.length === sums.length ? sums : sums.filter((_: unknown, row: number) => counts[row] > 0),
    }),
  };
  return Object.assign(
    {},
    columns.label(),
    ...properties.filter((name) => name !== "label").map((name) => columns[name]()),
  );
}
