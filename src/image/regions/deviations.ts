/** The standard deviation of each label's intensities, from their distances to its mean, so that nothing cancels. */
import { libraryKernel } from "../../array/kernel.js";
import type { NDArray } from "../../array/ndarray.js";
import type { In, Out } from "../../compiler/language.js";
import { type DType, isFloat, itemSize } from "../../dtype.js";
import type { LabelRows } from "../label-rows.js";
import { halfScale } from "./fixed-point.js";
import { toFloats } from "./host-tables.js";
import { RUN_KERNEL, tallyTables } from "./runs.js";
import type { Tallies } from "./tally.js";

const tallyDeviations = libraryKernel(function tallyDeviations(
  k,
  labels: In<DType, 3>,
  ids: In,
  intensity: In,
  centres: In,
  scales: In,
  sums: Out,
) {
  let centre = k.cast(centres.dtype, 0);
  let [scale, sum, squares] = [0, 0, 0].map((zero) => k.cast(scales.dtype, zero));
  k.walkRuns(labels, ids, [sums], {
    load: (index) => k.cast(centres.dtype, intensity[index]),
    begin: (row) => {
      [centre, scale, sum, squares] = [centres[row], scales[row], 0, 0];
    },
    add: (value) => {
      // Integers lose digits if they are scaled first, and floats may overflow if they are not.
      const deviation =
        centres.dtype === "int64"
          ? k.cast(scales.dtype, value - centre) * scale * scale
          : (value * scale - centre * scale) * scale;
      sum += deviation;
      squares += deviation * deviation;
    },
    totals: () => [[sum, squares]],
  });
}, RUN_KERNEL);

/** Per row, dividing by the count. It is NaN if an intensity is not finite. The sums are in fixed point. */
export async function standardDeviations(
  labels: NDArray,
  rows: LabelRows,
  intensity: NDArray,
  { counts, sums, extremes }: Tallies,
): Promise<Float64Array> {
  const { dtype } = intensity;
  const centreType = isFloat(dtype) ? dtype : itemSize(dtype) === 8 ? "float64" : "int64";
  const scaleType = dtype !== "float32" && labels.device.features.includes("float64") ? "float64" : "float32";
  const rangeOf = (row: number): number => extremes[2 * row + 1] - extremes[2 * row];
  const centres = toFloats(sums).map((sum, row) => {
    // Rounding may have taken the mean out of the range.
    const mean = Math.min(Math.max(sum / counts[row] || 0, extremes[2 * row]), extremes[2 * row + 1]);
    return centreType === "int64" ? Math.round(mean) : mean;
  });
  const scales = centres.map((_, row) => halfScale(rangeOf(row) * Math.sqrt(counts[row]), 31));

  using scratch = labels.device.scope();
  const perRow = [scratch.array(centres, { dtype: centreType }), scratch.array(scales, { dtype: scaleType })] as const;
  const [table] = await tallyTables(labels, rows.count, [{ dtype: "int64", width: 2 }], (walk, grid, [sums]) =>
    tallyDeviations.with(walk).launch(grid, labels, rows.ids, intensity, ...perRow, sums),
  );
  const totals = toFloats(table);
  return scales.map((scale, row) => {
    const variance = totals[2 * row + 1] / counts[row] - (totals[2 * row] / counts[row]) ** 2;
    return Number.isFinite(rangeOf(row)) ? Math.sqrt(Math.max(variance, 0)) / scale / scale : Number.NaN;
  });
}
