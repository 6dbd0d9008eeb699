/** A float copy of a volume with its border written out, so that a filter can read it without any tests. */
import { distantBorderIndex } from "../../array/border.js";
import { libraryKernel } from "../../array/kernel.js";
import type { NDArray } from "../../array/ndarray.js";
import type { Workspace } from "../../array/workspace.js";
import type { Float, In, Int, Out } from "../../compiler/language.js";
import type { DType, FloatType } from "../../dtype.js";
import { ceilDivide, type Shape } from "../../shape.js";
import { type Border, type BorderMode, borderIndex, orFill } from "../border.js";

import { filteredType } from "./filter.js";

/** Rows per thread. They share the work on the column's border, and their loads are in flight together. */
const ROWS = 4;

const extendVolume = libraryKernel(
  function extendVolume(k, source: In<DType, 3>, target: Out<DType, 3>, leads: readonly Int[], cval: Float) {
    const [z, run, x] = k.index;
    const [plane, column] = [z - leads[0], x - leads[2]];
    const [depth, height, width] = source.shape;
    const [fromZ, fromX] = [k.distantBorderIndex(plane, depth), k.distantBorderIndex(column, width)];
    const ys = k.unroll(k.ROWS).map((step) => Math.min(run * k.ROWS + step, target.shape[1] - 1));
    const fromYs = ys.map((y) => k.distantBorderIndex(y - leads[1], height));
    const samples = fromYs.map((fromY) => k.cast(target.dtype, source.get(fromZ, fromY, fromX)));
    for (const [step, y] of ys.entries()) {
      const inPlane = k.orFill(k.orFill(samples[step], column, width, cval), y - leads[1], height, cval);
      target.set(z, y, x, k.orFill(inPlane, plane, depth, cval));
    }
  },
  { constants: { ROWS, mode: "reflect" as BorderMode }, helpers: { borderIndex, distantBorderIndex, orFill } },
);

/** The volume starts at `leads` in the result. */
export function extend(
  work: Workspace,
  volume: NDArray,
  shape: Shape,
  leads: readonly number[],
  { mode, cval }: Border,
): NDArray<FloatType> {
  const extended = work.empty(shape, filteredType(volume));
  extendVolume.with({ mode }).launch(shape.with(1, ceilDivide(shape[1], ROWS)), volume, extended, leads, cval);
  return extended;
}
