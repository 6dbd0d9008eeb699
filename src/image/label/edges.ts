/** The operations that ask which objects reach the edge of the image. */
import { COUNT, requireNumber, requireOptions, wholeFrom } from "../../array/arguments.js";
import { gather } from "../../array/index-lists.js";
import { libraryKernel } from "../../array/kernel.js";
import type { NDArray } from "../../array/ndarray.js";
import { Workspace } from "../../array/workspace.js";
import type { In, Int, Out } from "../../compiler/language.js";
import type { DType } from "../../dtype.js";
import { padTo3D } from "../../shape.js";
import { requireConnectivity } from "../connectivity.js";
import { greatestLabel } from "../label-rows.js";
import { elementOf } from "../rules.js";
import { IMAGE, ravelIndex } from "../volume.js";
import { connectRuns } from "./components.js";
import { replaceObjects } from "./paint.js";
import { findRuns, type Objects, type RunIndex, runAt } from "./runs.js";

export interface ClearBorderOptions {
  /** How many voxels inside the outermost ones still count as the border. Default 0. */
  bufferSize?: number;
  /** What the cleared voxels become. Default 0. */
  bgval?: number;
  /** The border is then wherever this is zero, and `bufferSize` is not used. */
  mask?: NDArray;
}

export interface FillHolesOptions {
  /** Along how many axes a step through the background may go: 1 for faces only. Default 1. */
  connectivity?: number;
}

/** The grid leaves out `gaps` voxels in the middle of each axis, after the first `thickness`. */
const flagAtFaces = libraryKernel(
  function flagAtFaces(
    k,
    shape: readonly Int[],
    gaps: readonly Int[],
    thickness: Int,
    owners: In<"int32">,
    flags: Out<"int32">,
    ...index: RunIndex
  ) {
    const point = k.index.map((at, axis) => (at < thickness ? at : at + gaps[axis]));
    flags[owners[k.runAt(k.ravelIndex(point, shape), ...index)]] = 1;
  },
  { helpers: { runAt, ravelIndex } },
);

const flagOutsideMask = libraryKernel(
  function flagOutsideMask(k, mask: In, owners: In<"int32">, flags: Out<"int32">, ...index: RunIndex) {
    const [voxel] = k.index;
    if (mask[voxel] !== 0) return;
    const object = owners[k.runAt(voxel, ...index)];
    if (flags[object] === 0) flags[object] = 1;
  },
  { helpers: { runAt } },
);

const invertFlags = libraryKernel(function invertFlags(k, flags: Out<"int32">) {
  flags[k.index[0]] ^= 1;
});

/** A flag for the background and for each object: whether it has a voxel in the outermost `thickness` layers. */
function flagAtEdge(work: Workspace, { image, index, owners, count }: Objects, thickness: number): NDArray<"int32"> {
  const flags = work.zeros([count + 1], "int32");
  const shape = padTo3D(image.shape, 1);
  for (let axis = 3 - image.ndim; axis < 3; axis++) {
    const gaps = [0, 0, 0].with(axis, Math.max(shape[axis] - 2 * thickness, 0));
    flagAtFaces.launch(
      shape.with(axis, shape[axis] - gaps[axis]),
      [...shape],
      gaps,
      thickness,
      owners,
      flags,
      ...index,
    );
  }
  return flags;
}

/**
 * Clears the objects that touch the border, as scikit-image's `clear_border` does. An object is a fully connected region
 * of one value, so other parts with the same label stay. If a zero lies on the border, all zeros become `bgval` too.
 */
export async function clearBorder<D extends DType>(
  labels: NDArray<D>,
  options: ClearBorderOptions = {},
): Promise<NDArray<D>> {
  using work = new Workspace("clearBorder");
  const source = work.borrow("labels", labels, { ...IMAGE, integer: true });
  const { shape, dtype } = source;
  requireOptions(work.operation, options, ["bufferSize", "bgval", "mask"]);
  const mask = options.mask === undefined ? undefined : work.borrow("mask", options.mask, { shape });
  const fitting = mask || source.size === 0 ? COUNT : wholeFrom(0, Math.min(...shape) - 1);
  const bufferSize = requireNumber(work.operation, "bufferSize", options.bufferSize ?? 0, fitting);
  const bgval = requireNumber(work.operation, "bgval", options.bgval ?? 0, elementOf(dtype));

  const runs = await findRuns(work, source);
  if (dtype !== "bool") await greatestLabel(work.operation, "labels", gather(source, runs.firsts));
  const objects = await connectRuns(work, runs, source.ndim);
  const flags = mask ? work.zeros([objects.count + 1], "int32") : flagAtEdge(work, objects, bufferSize + 1);
  if (mask) flagOutsideMask.launch([mask.size], mask.ravel(), objects.owners, flags, ...runs.index);
  return work.result(replaceObjects<D>(work, objects, flags, bgval));
}

/**
 * Sets the zeros from which no path of zeros leads to the edge, as SciPy's `binary_fill_holes` does. Every voxel of an
 * image with an axis of length 1 lies on the edge.
 */
export async function fillHoles(mask: NDArray, options: FillHolesOptions = {}): Promise<NDArray<"bool">> {
  using work = new Workspace("fillHoles");
  const source = work.borrow("mask", mask, IMAGE);
  requireOptions(work.operation, options, ["connectivity"]);
  const connectivity = requireConnectivity(work.operation, options.connectivity ?? 1, source.ndim);

  const runs = await findRuns(work, source.dtype === "bool" ? source : source.astype("bool"), 1);
  const gaps = await connectRuns(work, runs, connectivity);
  const flags = flagAtEdge(work, gaps, 1);
  invertFlags.launch(flags.shape, flags);
  return work.result(replaceObjects<"bool">(work, gaps, flags, 1));
}
