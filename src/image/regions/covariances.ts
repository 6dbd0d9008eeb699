/** The covariance of each label's coordinates, from exact integer moments about the voxel nearest to its centroid. */
import { libraryKernel } from "../../array/kernel.js";
import type { NDArray } from "../../array/ndarray.js";
import type { In, Out } from "../../compiler/language.js";
import type { DType } from "../../dtype.js";
import type { LabelRows } from "../label-rows.js";
import { toFloats } from "./host-tables.js";
import { RUN_KERNEL, tallyTables } from "./runs.js";
import type { Tallies } from "./tally.js";

/** The pairs of axes, in the order of a table's columns. */
export const PAIRS = [
  [0, 0],
  [1, 1],
  [2, 2],
  [0, 1],
  [0, 2],
  [1, 2],
];

const tallyMoments = libraryKernel(
  function tallyMoments(k, labels: In<DType, 3>, ids: In, centres: In<"int32">, seconds: Out) {
    let [ownRow, stepSquares] = [0, 0];
    k.walkRuns(labels, ids, [seconds], {
      load: () => 0,
      begin: (row) => {
        [ownRow, stepSquares] = [row, 0];
      },
      add: (_, step) => {
        stepSquares += step * step;
      },
      totals: ({ origin, count, stepSum }) => {
        // Along a run, each coordinate is an offset plus a slope times the step.
        const lines = origin.map((at, along) => [at - centres[3 * ownRow + along], along === k.axis ? 1 : 0]);
        const sumOf = ([offset, slope]: number[]): number => k.int64(count) * offset + slope * stepSum;
        const product = ([offset, slope]: number[], other: number[]): number =>
          sumOf(other) * offset + slope * (k.int64(stepSum) * other[0] + other[1] * stepSquares);
        const lows = lines.map(([offset, slope]) => [(offset << 16) >> 16, slope]);
        const highs = lines.map(([offset]) => [(offset >> 16) + ((offset >> 15) & 1), 0]);
        const products = k.isSplit
          ? [
              ...k.PAIRS.map(([a, b]) => product(lows[a], lows[b])),
              ...k.PAIRS.map(([a, b]) => product(lows[a], highs[b]) + product(highs[a], lows[b])),
              ...k.PAIRS.map(([a, b]) => product(highs[a], highs[b])),
            ]
          : k.PAIRS.map(([a, b]) => product(lines[a], lines[b]));
        return [products];
      },
    });
  },
  { ...RUN_KERNEL, constants: { ...RUN_KERNEL.constants, PAIRS, isSplit: false } },
);

/** Those moments: per row, one for each of the `PAIRS`. */
export async function coordinateScatters(
  labels: NDArray,
  rows: LabelRows,
  { counts, coordinateSums }: Tallies,
): Promise<Float64Array> {
  // Where 64 bits might not hold a moment, offsets are split into halves of 16 bits, whose products are summed apart.
  const isSplit = labels.size * Math.max(...labels.shape) ** 2 >= 2 ** 63;
  const width = (isSplit ? 3 : 1) * PAIRS.length;
  const nearest = new Int32Array(coordinateSums.length);
  for (let cell = 0; cell < nearest.length; cell++)
    nearest[cell] = Math.round(coordinateSums[cell] / counts[(cell / 3) | 0]);
  using centres = labels.device.array(nearest);
  const [table] = await tallyTables(labels, rows.count, [{ dtype: "int64", width }], (walk, grid, [seconds]) =>
    tallyMoments.with({ ...walk, isSplit }).launch(grid, labels, rows.ids, centres, seconds),
  );

  const seconds = toFloats(table);
  const scatters = new Float64Array(PAIRS.length * rows.count);
  for (let cell = 0; cell < scatters.length; cell++) {
    const [row, pair] = [Math.floor(cell / PAIRS.length), cell % PAIRS.length];
    for (let column = width - PAIRS.length + pair; column >= 0; column -= PAIRS.length)
      scatters[cell] = scatters[cell] * 2 ** 16 + seconds[width * row + column];
  }
  return scatters;
}

/** Likewise, in voxels and dividing by the count. */
export function covariancesOf({
  counts,
  coordinateSums,
  scatters,
}: Tallies & { scatters: Float64Array }): Float64Array {
  const covariances = new Float64Array(scatters.length);
  const offsetSum = (row: number, axis: number): number =>
    coordinateSums[3 * row + axis] - counts[row] * Math.round(coordinateSums[3 * row + axis] / counts[row]);
  for (const [pair, [a, b]] of PAIRS.entries()) {
    for (let row = 0, cell = pair; row < counts.length; row++, cell += PAIRS.length)
      covariances[cell] = (scatters[cell] - (offsetSum(row, a) * offsetSum(row, b)) / counts[row]) / counts[row];
  }
  return covariances;
}
