/** Filling mends hollow particles, but welds a dense pack into one lump, for its pores are closed too. */

import { notEqual } from "../../array/elementwise/comparison.js";
import type { NDArray } from "../../array/ndarray.js";
import { any } from "../../array/reduce/sums.js";
import { fillHoles } from "../../image/label/edges.js";
import type { RegionTable } from "../../image/regions/columns.js";
import { regionProps } from "../../image/regions/region-props.js";
import type { Basins } from "../basins.js";
import { sliceAxis } from "./single-slice.js";

/** Pieces of an irregular particle can be a little rounder than the whole. */
const LEAST_GAIN = 0.02;

function withoutSliceAxis<T>(values: readonly T[], { shape }: NDArray): T[] {
  return values.filter((_, axis) => axis !== sliceAxis(shape));
}

export async function fillMask(mask: NDArray<"bool">): Promise<NDArray<"bool">> {
  using squeezed = mask.reshape(withoutSliceAxis(mask.shape, mask));
  using filled = await fillHoles(squeezed);
  return filled.reshape(mask.shape);
}

async function measureRoundness({ labels }: Basins, spacing: readonly number[]): Promise<RegionTable> {
  using squeezed = labels.reshape(withoutSliceAxis(labels.shape, labels));
  const options = { spacing: withoutSliceAxis(spacing, labels), properties: ["voxel_count", "sphericity"] } as const;
  return await regionProps(squeezed, options);
}

/** The mean over the voxels, so that specks count for little. */
function meanSphericity({
  voxel_count: sizes = new Int32Array(),
  sphericity = new Float64Array(),
}: RegionTable): number {
  let [sum, voxels] = [0, 0];
  for (const [row, size] of sizes.entries()) {
    sum += size * sphericity[row];
    voxels += size;
  }
  return sum / voxels;
}

/** Whether the holes lie between particles: then these come out rounder without the filling, and otherwise in shards. */
export function holesArePores(filled: RegionTable, unfilled: RegionTable): boolean {
  return meanSphericity(unfilled) > meanSphericity(filled) + LEAST_GAIN;
}

/** Splits a mask with its holes filled, unless they are pores. */
export async function splitEitherWay(
  solid: NDArray<"bool">,
  filled: NDArray<"bool">,
  spacing: readonly number[],
  split: (mask: NDArray<"bool">) => Promise<Basins>,
): Promise<Basins & { filled: boolean }> {
  const usual = { ...(await split(filled)), filled: true };
  using holes = notEqual(filled, solid);
  if (!(await any(holes).item())) return usual;
  const unfilled = { ...(await split(solid)), filled: false };
  const arePores = holesArePores(await measureRoundness(usual, spacing), await measureRoundness(unfilled, spacing));
  (arePores ? usual : unfilled).labels.dispose();
  return arePores ? unfilled : usual;
}
