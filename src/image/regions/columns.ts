/** From the device's sums to the table that callers get. */
import type { NDArray } from "../../array/ndarray.js";
import { MAX_ELEMENTS, padTo3D, type Shape, sizeOf } from "../../shape.js";
import type { LabelRows } from "../label-rows.js";
import { axisNames } from "../volume.js";
import { covariancesOf } from "./covariances.js";
import { divideAndScale, PresentRows, toFloats } from "./host-tables.js";
import { gatherMeasures, type Measures } from "./measures.js";
import { principalAxes } from "./principal-axes.js";
import type { RegionProperty } from "./properties.js";
import { surfaceAreas } from "./surface-area.js";

/** By the number of axes: the volume and the surface of a ball whose diameter is 1. */
const BALL_VOLUME = [0, 1, Math.PI / 4, Math.PI / 6];
const BALL_SURFACE = [0, 2, Math.PI, Math.PI];

type AxisName = "major" | "intermediate" | "minor";
type PerAxis<Name extends string, Column> = { [Axis in "z" | "y" | "x" as `${Name}_${Axis}`]?: Column };

/** One row per label that is present, ascending. A column is there if its property was asked for and its axis exists. */
export interface RegionTable
  extends PerAxis<"bbox_min" | "bbox_max", Int32Array>,
    PerAxis<"centroid" | "weighted_centroid" | `axis_${AxisName}_direction`, Float64Array> {
  label: Int32Array;
  /** Floats only if a count is beyond int32, which takes a volume in blocks. */
  voxel_count?: Int32Array | Float64Array;
  volume?: Float64Array;
  intensity_mean?: Float64Array;
  intensity_min?: Float64Array;
  intensity_max?: Float64Array;
  /** Exact for integer intensities of up to 32 bits. */
  intensity_sum?: BigInt64Array | Float64Array;
  intensity_std?: Float64Array;
  /** Of the ball, or disc, that has the same volume. */
  equivalent_diameter?: Float64Array;
  axis_major_length?: Float64Array;
  axis_intermediate_length?: Float64Array;
  axis_minor_length?: Float64Array;
  /** The perimeter in 2D, and the number of ends in 1D. */
  surface_area?: Float64Array;
  /** In 2D the circularity, 4 pi area / perimeter^2. Either is 1 for a ball, and may be more for a few voxels. */
  sphericity?: Float64Array;
}

export interface Measuring {
  readonly intensity: NDArray | undefined;
  /** One per axis of the labels. */
  readonly spacing: readonly number[];
  readonly properties: readonly RegionProperty[];
}

export async function measureRegions(labels: NDArray, rows: LabelRows, measuring: Measuring): Promise<RegionTable> {
  const [ids, measures] = await Promise.all([
    rows.ids.read(),
    gatherMeasures(labels, rows, measuring.intensity, measuring.properties),
  ]);
  return tabulate(measures, ids, labels.shape, measuring);
}

/** `ids` are the labels of the rows, or empty if row n has the label n + 1. Rows without voxels are left out. */
export function tabulate(
  measures: Measures,
  ids: ArrayLike<number | bigint>,
  shape: Shape,
  { spacing, properties }: Omit<Measuring, "intensity">,
): RegionTable {
  const ndim = shape.length;
  const areas = surfaceAreas(measures.exits, spacing);
  const { counts, boxes, coordinateSums, sums, moments, extremes, deviations, scatters } = measures;
  const present = new PresentRows(counts);
  const divisors = present.floats(counts);
  const totals = sums.length > 0 ? present.floats(toFloats(sums)) : divisors;
  const perAxis = (name: string, make: (axis: number, size: number) => Int32Array | Float64Array): object =>
    Object.fromEntries(
      axisNames(ndim).map((axis, place) => [`${name}_${axis}`, make(3 - ndim + place, spacing[place])]),
    );
  const voxelVolume = sizeOf(spacing);
  const diameters = (): Float64Array =>
    divisors.map((count) => ((count * voxelVolume) / BALL_VOLUME[ndim]) ** (1 / ndim));
  const found =
    scatters.length > 0 || counts.length === 0 ? principalAxes(covariancesOf(measures), present.rows, spacing) : [];
  const axes = { major: found[0], intermediate: ndim === 3 && found[1], minor: ndim > 1 && found[ndim - 1] };
  const lengthOf = (name: AxisName, axis = axes[name]): object =>
    axis ? { [`axis_${name}_length`]: axis.lengths } : {};
  const directionOf = (name: AxisName, axis = axes[name]): object =>
    axis ? perAxis(`axis_${name}_direction`, (along) => axis.directions[along + ndim - 3]) : {};

  const columns: Record<RegionProperty, () => object> = {
    label: () => ({ label: present.rows.map((row) => (ids.length > 0 ? Number(ids[row]) : row + 1)) }),
    voxel_count: () => ({
      voxel_count: divisors.some((count) => count > MAX_ELEMENTS) ? divisors : new Int32Array(divisors),
    }),
    volume: () => ({ volume: divisors.map((count) => count * voxelVolume) }),
    bbox: () => ({
      ...perAxis("bbox_min", (axis) => present.integers(boxes, 6, axis, padTo3D(shape, 1)[axis], -1)),
      ...perAxis("bbox_max", (axis) => present.integers(boxes, 6, 3 + axis)),
    }),
    centroid: () =>
      perAxis("centroid", (axis, size) => divideAndScale(present.floats(coordinateSums, 3, axis), divisors, size)),
    weighted_centroid: () =>
      perAxis("weighted_centroid", (axis, size) => divideAndScale(present.floats(moments, 3, axis), totals, size)),
    intensity_mean: () => ({ intensity_mean: divideAndScale(totals.slice(), divisors) }),
    intensity_min: () => ({ intensity_min: present.floats(extremes, 2, 0) }),
    intensity_max: () => ({ intensity_max: present.floats(extremes, 2, 1) }),
    intensity_sum: () => ({
      intensity_sum: totals.length === sums.length ? sums : sums.filter((_: unknown, row: number) => counts[row] > 0),
    }),
    intensity_std: () => ({ intensity_std: present.floats(deviations) }),
    equivalent_diameter: () => ({ equivalent_diameter: diameters() }),
    axis_major_length: () => lengthOf("major"),
    axis_intermediate_length: () => lengthOf("intermediate"),
    axis_minor_length: () => lengthOf("minor"),
    axis_major_direction: () => directionOf("major"),
    axis_intermediate_direction: () => directionOf("intermediate"),
    axis_minor_direction: () => directionOf("minor"),
    surface_area: () => ({ surface_area: present.floats(areas) }),
    sphericity: () => ({
      sphericity: diameters().map((diameter, place) => {
        const ratio = (BALL_SURFACE[ndim] * diameter ** (ndim - 1)) / areas[present.rows[place]];
        return ndim === 2 ? ratio ** 2 : ratio;
      }),
    }),
  };
  return Object.assign(
    {},
    columns.label(),
    ...properties.filter((name) => name !== "label").map((name) => columns[name]()),
  );
}
