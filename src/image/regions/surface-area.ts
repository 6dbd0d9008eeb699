/**
 * Crofton's formula: a surface's area follows from how often lines of all directions cross it (Lehmann and Legland,
 * "Efficient N-dimensional surface estimation using Crofton formula and run-length encoding", Insight Journal, 2012).
 */
import { libraryKernel } from "../../array/kernel.js";
import type { NDArray } from "../../array/ndarray.js";
import type { In, Out } from "../../compiler/language.js";
import type { DType } from "../../dtype.js";
import { padTo3D, sizeOf } from "../../shape.js";
import type { LabelRows } from "../label-rows.js";
import { directionShares } from "./direction-shares.js";
import { RUN_KERNEL, tallyTables } from "./runs.js";

/** By the number of axes: the surface of a convex body over the mean size of its shadows. */
const SURFACE_PER_SHADOW = [0, 2, Math.PI, 4];

/** Counts, for each direction, the voxels at which a line leaves the label. */
const tallyExits = libraryKernel(
  function tallyExits(k, labels: In<DType, 3>, ids: In, table: Out) {
    const exits = k.local("int32", k.offsets.length);
    k.walkRuns(labels, ids, [table], {
      load: () => 0,
      begin: () => {
        for (const direction of k.offsets.keys()) exits[direction] = 0;
      },
      add: (_, step, origin) => {
        const point = origin.map((at, along) => (along === k.axis ? at + step : at));
        const index = k.ravelIndex(point, labels.shape);
        const label = labels[index];
        for (const [direction, offset] of k.offsets.entries()) {
          const isInside = offset.every(
            (move, along) => move === 0 || point[along] !== (move < 0 ? 0 : labels.shape[along] - 1),
          );
          const other = labels[isInside ? index + k.ravelIndex(offset, labels.shape) : index];
          exits[direction] += k.int32(!isInside || other !== label);
        }
      },
      totals: () => [k.offsets.map((_, direction) => exits[direction])],
    });
  },
  { ...RUN_KERNEL, constants: { ...RUN_KERNEL.constants, offsets: [] as number[][] } },
);

/** The z, y and x of the neighbours that come after a voxel in C order: 13 in a volume, 4 in a plane, 1 on a line. */
function forwardOffsets(ndim: number): number[][] {
  return Array.from({ length: (3 ** ndim - 1) / 2 }, (_, place) =>
    [9, 3, 1].map((stride) => (Math.floor((14 + place) / stride) % 3) - 1),
  );
}

/** Per row. `labels` is a volume, and `spacing` has the image's own number of axes. */
export async function surfaceAreas(
  labels: NDArray,
  rows: LabelRows,
  spacing: readonly number[],
): Promise<Float64Array> {
  const ndim = spacing.length;
  const offsets = forwardOffsets(ndim);
  const width = offsets.length;
  const [exits] = (await tallyTables(labels, rows.count, [{ dtype: "int32", width }], (walk, grid, [table]) =>
    tallyExits.with({ ...walk, offsets }).launch(grid, labels, rows.ids, table),
  )) as Int32Array[];

  const steps = padTo3D(spacing, 1);
  const vectors = offsets.map((offset) => offset.map((move, axis) => move * steps[axis]));
  const areas = new Float64Array(rows.count);
  for (const [direction, share] of directionShares(vectors, ndim).entries()) {
    const shadowPerLine = sizeOf(spacing) / Math.hypot(...vectors[direction]);
    const weight = SURFACE_PER_SHADOW[ndim] * share * shadowPerLine;
    for (let row = 0; row < areas.length; row++) areas[row] += weight * exits[width * row + direction];
  }
  return areas;
}
