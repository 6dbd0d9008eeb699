/** Filling mends hollow particles, but welds a dense pack into one lump, for its pores are closed too. */
import type { NDArray } from "../../array/ndarray.js";
import { fillHoles } from "../../image/label/edges.js";
import type { Labeling } from "../../image/label/label.js";
import { regionProps } from "../../image/regions/region-props.js";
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

/** The mean over the voxels, so that specks count for little. */
async function meanSphericity({ labels }: Labeling, spacing: readonly number[]): Promise<number> {
  using squeezed = labels.reshape(withoutSliceAxis(labels.shape, labels));
  const options = { spacing: withoutSliceAxis(spacing, labels), properties: ["voxel_count", "sphericity"] } as const;
  const { voxel_count: sizes = [], sphericity = [] } = await regionProps(squeezed, options);
  let [sum, voxels] = [0, 0];
  for (const [row, size] of sizes.entries()) {
    sum += size * sphericity[row];
    voxels += size;
  }
  return sum / voxels;
}

/** Whether the holes lie between particles: then these come out rounder without the filling, and otherwise in shards. */
export async function holesArePores(
  filled: Labeling,
  unfilled: Labeling,
  spacing: readonly number[],
): Promise<boolean> {
  return (await meanSphericity(unfilled, spacing)) > (await meanSphericity(filled, spacing)) + LEAST_GAIN;
}
