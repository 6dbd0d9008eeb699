import { requireAxis, requireBoolean, requireNumber, requireOptions, wholeFrom } from "../array/arguments.js";
import { placesOfNonzero } from "../array/compact.js";
import { gather } from "../array/index-lists.js";
import { libraryKernel } from "../array/kernel.js";
import type { NDArray } from "../array/ndarray.js";
import { sortRows } from "../array/order/radix.js";
import { Workspace } from "../array/workspace.js";
import type { In, Int, Out } from "../compiler/language.js";
import type { DType } from "../dtype.js";
import { MAX_ELEMENTS } from "../shape.js";
import { flagFirsts, greatestLabel } from "./label-rows.js";
import { asVolume, IMAGE, ravelIndex, unravel } from "./volume.js";

export interface SurfaceOptions {
  /** Only the points of this label, which is above 0. Default: those of all labels. */
  label?: number;
  /** Only the ends of the runs along this axis. */
  axis?: number;
  /** Gives `{ points, labels, offsets }`. */
  returnGroups?: boolean;
}

/** The points of `labels[i]` are the rows from `offsets[i]` up to `offsets[i + 1]`. */
export interface SurfaceGroups {
  /** `[n, ndim]`, in voxels. */
  readonly points: NDArray<"int32">;
  /** The labels that have points, ascending. */
  readonly labels: NDArray<"int32">;
  /** One more than there are labels. */
  readonly offsets: NDArray<"int32">;
}

const OPERATION = "surfacePoints";

/** Labels out of range are flagged even if `only` another is wanted, so that the points show them. */
const flagSurface = libraryKernel(
  function flagSurface(k, labels: In<DType, 3>, only: Int, flags: Out<"bool">) {
    const index = k.ravelIndex(k.index, labels.shape);
    const label = labels[index] + 0;
    let differences = 0;
    for (const axis of k.axes) {
      const stride = [labels.shape[1] * labels.shape[2], labels.shape[2], 1][axis];
      // Beyond the edge lies background.
      const before = k.index[axis] === 0 ? 0 : labels[index - stride] + 0;
      const after = k.index[axis] === labels.shape[axis] - 1 ? 0 : labels[index + stride] + 0;
      differences |= (before ^ label) | (after ^ label);
    }
    const isWanted = k.takesAll ? label !== 0 : label === only || label < 0 || label > k.MAX_ELEMENTS;
    const isPoint = isWanted && differences !== 0;
    if (isPoint || !k.isCleared) flags[index] = k.int32(isPoint);
  },
  { constants: { axes: [0], takesAll: true, isCleared: false, MAX_ELEMENTS }, helpers: { ravelIndex } },
);

const writePoints = libraryKernel(
  function writePoints(k, places: In<"int32">, shape: readonly Int[], points: Out<"int32">) {
    const [row] = k.index;
    const point = k.unravel(places[row], shape).slice(3 - k.ndim);
    for (const [axis, at] of point.entries()) points[k.ndim * row + axis] = at;
  },
  { constants: { ndim: 3 }, helpers: { unravel } },
);

const writeOffsets = libraryKernel(function writeOffsets(k, starts: In<"int32">, end: Int, offsets: Out<"int32">) {
  const [group] = k.index;
  offsets[group] = group < starts.length ? starts[group] : end;
});

/**
 * The voxels that have a face neighbour outside their label or lie on the image's edge, as int32 `[n, ndim]`. Each
 * comes once, by ascending label and then in C order. A label that is absent has no points, and a mask is label 1.
 */
export function surfacePoints(
  labels: NDArray,
  options: SurfaceOptions & { returnGroups: true },
): Promise<SurfaceGroups>;
export function surfacePoints(
  labels: NDArray,
  options?: SurfaceOptions & { returnGroups?: false },
): Promise<NDArray<"int32">>;
export function surfacePoints(labels: NDArray, options?: SurfaceOptions): Promise<NDArray<"int32"> | SurfaceGroups>;
export async function surfacePoints(
  labels: NDArray,
  options: SurfaceOptions = {},
): Promise<NDArray<"int32"> | SurfaceGroups> {
  using work = new Workspace(OPERATION);
  const source = work.borrow("labels", labels, { ...IMAGE, integer: true });
  const { ndim } = source;
  requireOptions(OPERATION, options, ["label", "axis", "returnGroups"]);
  const only =
    options.label === undefined ? 0 : requireNumber(OPERATION, "label", options.label, wholeFrom(1, MAX_ELEMENTS));
  const axes =
    options.axis === undefined ? [0, 1, 2].slice(-ndim) : [3 - ndim + requireAxis(OPERATION, options.axis, ndim)];
  const returnGroups = requireBoolean(OPERATION, "returnGroups", options.returnGroups ?? false);

  const volume = asVolume(source);
  const { places, owners } = await groupByLabel(source, await findSurface(work, volume, only, axes), only);
  const points = work.empty([places.size, ndim], "int32");
  writePoints.with({ ndim }).launch([places.size], places, volume.shape, points);
  if (!returnGroups) return work.result(points);

  const starts = await placesOfNonzero(flagFirsts(owners));
  const offsets = work.empty([starts.size + 1], "int32");
  writeOffsets.launch(offsets.shape, starts, places.size, offsets);
  const ids = gather(owners, starts);
  return { points: work.result(points), labels: work.result(ids), offsets: work.result(offsets) };
}

async function findSurface(work: Workspace, volume: NDArray, only: number, axes: number[]): Promise<NDArray<"int32">> {
  // Some GPUs store bytes slowly, whereas the CPU's lanes lose time at a branch.
  const isCleared = work.device.capabilities.wideGroups;
  using flags = isCleared ? work.zeros(volume.shape, "bool") : work.empty(volume.shape, "bool");
  flagSurface.with({ axes, takesAll: only === 0, isCleared }).launch(volume.shape, volume, only, flags);
  return await placesOfNonzero(flags);
}

/** The places in a stable order of their labels, and those labels. */
async function groupByLabel(
  labels: NDArray,
  places: NDArray<"int32">,
  only: number,
): Promise<Record<"places" | "owners", NDArray<"int32">>> {
  const found = gather(labels, places);
  // Any label that is out of range has a point, so these few are enough to check.
  const greatest = await greatestLabel(OPERATION, "labels", found);
  const owners = found.dtype === "int32" ? (found as NDArray<"int32">) : found.astype("int32");
  if (only > 0 || greatest <= 1) return { places, owners };
  const sorted = sortRows(OPERATION, { keys: owners, values: places, greatest }, places.size);
  for (const array of [found, owners, places]) array.dispose();
  return { places: sorted.values as NDArray<"int32">, owners: sorted.keys };
}
