/** From the device's sums to the table that callers get. */
import type { NDArray } from "../../array/ndarray.js";
import { sizeOf } from "../../shape.js";
import type { LabelRows } from "../label-rows.js";
import { asVolume, axisNames } from "../volume.js";
import { divideAndScale, PresentRows } from "./present-rows.js";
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
      // Either extreme needs the other, to notice a NaN.
      least: wants("intensity_min") || (wants("intensity_max") && intensity?.dtype.startsWith("float") === true),
      greatest: wants("intensity_min", "intensity_max"),
    }),
  ]);

  const present = new PresentRows(counts);
  const voxelCounts = present.integers(counts);
  const divisors = new Float64Array(voxelCounts);
  const totals = sums.length > 0 ? present.floats(sums) : divisors;
  const perAxis = (name: string, make: (axis: number, size: number) => Int32Array | Float64Array): object =>
    Object.fromEntries(
      axisNames(labels.ndim).map((axis, place) => [`${name}_${axis}`, make(3 - labels.ndim + place, spacing[place])]),
    );
  const extreme = (side: number): Float64Array => present.extremes(extremes, side, (intensity as NDArray).dtype);
  const voxelVolume = sizeOf(spacing);

  const columns: Record<RegionProperty, () => object> = {
    label: () => ({ label: present.rows.map((row) => (ids.length > 0 ? Number(ids[row]) : row + 1)) }),
    voxel_count: () => ({ voxel_count: voxelCounts }),
    volume: () => ({ volume: divisors.map((count) => count * voxelVolume) }),
    bbox: () => ({
      ...perAxis("bbox_min", (axis) => present.integers(boxes, 6, axis, volume.shape[axis], -1)),
      ...perAxis("bbox_max", (axis) => present.integers(boxes, 6, 3 + axis)),
    }),
    centroid: () =>
      perAxis("centroid", (axis, size) => divideAndScale(present.floats(coordinateSums, 3, axis), divisors, size)),
    weighted_centroid: () =>
      perAxis("weighted_centroid", (axis, size) => divideAndScale(present.floats(moments, 3, axis), totals, size)),
    intensity_mean: () => ({ intensity_mean: divideAndScale(totals.slice(), divisors) }),
    intensity_min: () => ({ intensity_min: extreme(0) }),
    intensity_max: () => ({ intensity_max: extreme(1) }),
    intensity_sum: () => ({
      intensity_sum: totals.length === sums.length ? sums : sums.filter((_: unknown, row: number) => counts[row] > 0),
    }),
  };
  return Object.assign(
    {},
    columns.label(),
    ...properties.filter((name) => name !== "label").map((name) => columns[name]()),
  );
}
