/**
 * Crofton's formula: a surface's area follows from how often lines of all directions cross it (Lehmann and Legland,
 * "Efficient N-dimensional surface estimation using Crofton formula and run-length encoding", Insight Journal, 2012).
 */
import { libraryKernel } from "../../array/kernel.js";
import type { NDArray } from "../../array/ndarray.js";
import type { In, Int, Out } from "../../compiler/language.js";
import type { DType } from "../../dtype.js";
import { padTo3D, sizeOf } from "../../shape.js";
import { forwardOffsets, type Offsets } from "../connectivity.js";
import type { LabelRows } from "../label-rows.js";
import { asVolume } from "../volume.js";
import { directionShares } from "./direction-shares.js";
import { toFloats } from "./host-tables.js";
import { RUN_KERNEL, tallyTables } from "./runs.js";

/** By the number of axes: the surface of a convex body over the mean size of its shadows. */
const SURFACE_PER_SHADOW = [0, 2, Math.PI, 4];

/** Counts, for each direction, the voxels at which a line leaves the label. */
const tallyExits = libraryKernel(
  function tallyExits(k, labels: In<DType, 3>, ids: In, around: In<DType, 3>, corner: readonly Int[], table: Out) {
    const exits = k.local("int32", k.offsets.length);
    k.walkRuns(labels, ids, [table], {
      load: () => 0,
      begin: () => {
        for (const direction of k.offsets.keys()) exits[direction] = 0;
      },
      add: (_, step, origin) => {
        const point = origin.map((at, along) => corner[along] + (along === k.axis ? at + step : at));
        const index = k.ravelIndex(point, around.shape);
        const label = around[index];
        for (const [direction, offset] of k.offsets.entries()) {
          const isInside = offset.every(
            (move, along) => move === 0 || point[along] !== (move < 0 ? 0 : around.shape[along] - 1),
          );
          const other = around[isInside ? index + k.ravelIndex(offset, around.shape) : index];
          exits[direction] += k.int32(!isInside || other !== label);
        }
      },
      totals: () => [k.offsets.map((_, direction) => exits[direction])],
    });
  },
  { ...RUN_KERNEL, constants: { ...RUN_KERNEL.constants, offsets: [] as Offsets } },
);

/** Labels that hold the measured ones from `corner` on, with a voxel more wherever the volume goes on. */
export interface Surroundings {
  readonly labels: NDArray;
  readonly corner: readonly number[];
}

/** Per row, one for each of the `forwardOffsets` of the surroundings' rank. `labels` is a volume. */
export async function countExits(labels: NDArray, rows: LabelRows, surroundings: Surroundings): Promise<Float64Array> {
  const offsets = forwardOffsets(surroundings.labels.ndim);
  using around = asVolume(surroundings.labels);
  const [exits] = await tallyTables(
    labels,
    rows.count,
    [{ dtype: "int32", width: offsets.length }],
    (walk, grid, [table]) =>
      tallyExits.with({ ...walk, offsets }).launch(grid, labels, rows.ids, around, surroundings.corner, table),
  );
  return toFloats(exits);
}

/** Per row. `spacing` has the image's own number of axes. */
export function surfaceAreas(exits: Float64Array, spacing: readonly number[]): Float64Array {
  if (exits.length === 0) return exits;
  const ndim = spacing.length;
  const offsets = forwardOffsets(ndim);
  const width = offsets.length;
  const steps = padTo3D(spacing, 1);
  const vectors = offsets.map((offset) => offset.map((move, axis) => move * steps[axis]));
  const areas = new Float64Array(exits.length / width);
  for (const [direction, share] of directionShares(vectors, ndim).entries()) {
    const shadowPerLine = sizeOf(spacing) / Math.hypot(...vectors[direction]);
    const weight = SURFACE_PER_SHADOW[ndim] * share * shadowPerLine;
    for (let row = 0; row < areas.length; row++) areas[row] += weight * exits[width * row + direction];
  }
  return areas;
}
