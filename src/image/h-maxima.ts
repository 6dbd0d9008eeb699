import { POSITIVE, requireBoolean, requireNumber, requireOptions } from "../array/arguments.js";
import { extrema } from "../array/extrema.js";
import { libraryKernel } from "../array/kernel.js";
import type { NDArray } from "../array/ndarray.js";
import { Workspace } from "../array/workspace.js";
import type { In, Out } from "../compiler/language.js";
import { itemSize } from "../dtype.js";
import { MAX_ELEMENTS, padTo3D } from "../shape.js";
import { neighbourOffsets, requireConnectivity } from "./connectivity.js";
import { findRoot, unite } from "./union-find.js";
import { IMAGE } from "./volume.js";
import { fillLeakyLakes } from "./watershed/lakes.js";
import { LEAK_HELPERS, scaleFor } from "./watershed/leaks.js";
import { type Levels, type LevelType, TERRAIN } from "./watershed/terrain.js";

export interface HMaximaOptions {
  /** The least height of a maximum above the saddles that lead to higher ones. Above 0. */
  h: number;
  /** Along how many axes a neighbour may differ. Default: the image's rank, so all that touch. */
  connectivity?: number;
  /** Marks only the first voxel, in C order, of maxima that touch or that saddles less than h deep join. Default false. */
  onePerBasin?: boolean;
}

const options = {
  constants: { ...TERRAIN.constants, NONE: MAX_ELEMENTS },
  helpers: { ...TERRAIN.helpers, ...LEAK_HELPERS, findRoot, unite },
};

const turnOver = libraryKernel(function turnOver(k, image: In, scale: In, levels: Out<LevelType>) {
  const [i] = k.index;
  levels[i] = k.levelOf(image[i], false, levels, scale);
}, options);

type Lakes = [voxels: In<"int32">, levels: Levels, image: In, scale: In];

const markDeep = libraryKernel(function markDeep(k, mask: Out<"bool">, ...[voxels, levels, image, scale]: Lakes) {
  const voxel = voxels[k.index[0]];
  if (k.depthAt(voxel, levels, image, scale)[0] >= scale[0]) mask[voxel] = 1;
}, options);

/** `members` is negative throughout. It gets the place in the list of each voxel that is under water. */
const enrolSubmerged = libraryKernel(function enrolSubmerged(
  k,
  members: Out<"int32">,
  parents: Out<"int32">,
  firsts: Out<"int32">,
  ...[voxels, levels, image, scale]: Lakes
) {
  const [place] = k.index;
  const [depth, slack] = k.depthAt(voxels[place], levels, image, scale);
  if (depth > slack || depth >= scale[0]) members[voxels[place]] = place;
  parents[place] = place;
  firsts[place] = k.NONE;
}, options);

const joinSubmerged = libraryKernel(function joinSubmerged(
  k,
  members: In<"int32", 3>,
  parents: Out<"int32">,
  voxels: In<"int32">,
) {
  const [place] = k.index;
  if (members[voxels[place]] < 0) return;
  k.forEachNeighbour(voxels[place], members, (neighbour) => {
    if (members[neighbour] >= 0) k.unite(parents, place, members[neighbour]);
  });
}, options);

const findFirstDeep = libraryKernel(function findFirstDeep(
  k,
  parents: Out<"int32">,
  firsts: Out<"int32">,
  ...[voxels, levels, image, scale]: Lakes
) {
  const [place] = k.index;
  const [depth] = k.depthAt(voxels[place], levels, image, scale);
  if (depth >= scale[0]) k.atomicMin(firsts, k.findRoot(parents, place), voxels[place]);
}, options);

const markFirsts = libraryKernel(function markFirsts(k, mask: Out<"bool">, firsts: In<"int32">) {
  const voxel = firsts[k.index[0]];
  if (voxel !== k.NONE) mask[voxel] = 1;
}, options);

/**
 * Marks the maxima from which every path to a higher voxel descends by `h` or more (Soille, Morphological Image
 * Analysis, chapter 6), as scikit-image's `h_maxima` does: all voxels of a flat top, all of several equally high tops,
 * and nothing if `h` exceeds the image's range. Floats within 2e-6 of each other (2e-15 for float64) count as equally
 * high. NaN counts as the lowest ground and is never marked. No path leaves the image.
 */
export async function hMaxima(image: NDArray, options: HMaximaOptions): Promise<NDArray<"bool">> {
  using work = new Workspace("hMaxima");
  const source = work.borrow("image", image, IMAGE);
  const { shape, ndim, size } = source;
  requireOptions(work.operation, options, ["h", "connectivity", "onePerBasin"]);
  const h = requireNumber(work.operation, "h", options.h, POSITIVE);
  const offsets = neighbourOffsets(ndim, requireConnectivity(work.operation, options.connectivity ?? ndim, ndim));
  const onePerBasin = requireBoolean(work.operation, "onePerBasin", options.onePerBasin ?? false);

  const range = size > 0 && (await extrema(source));
  const scale = range && scaleFor(source, range, h);
  if (!scale) return work.result(work.zeros(shape, "bool"));

  const values = source.ravel();
  const levels = work.empty(padTo3D(shape, 1), itemSize(scale.dtype) === 8 ? "int64" : "int32");
  const links = work.empty([size], "int32");
  turnOver.launch([size], values, scale, levels);
  const voxels = await fillLeakyLakes(levels, links, [values, scale], offsets);
  const lakes = [voxels, levels, values, scale] as const;

  const mask = work.zeros([size], "bool");
  if (onePerBasin) {
    const [parents, firsts] = [work.empty(voxels.shape, "int32"), work.empty(voxels.shape, "int32")];
    const earlier = offsets.slice(0, offsets.length / 2);
    enrolSubmerged.launch(voxels.shape, links, parents, firsts, ...lakes);
    joinSubmerged.with({ offsets: earlier }).launch(voxels.shape, links.reshape(levels.shape), parents, voxels);
    findFirstDeep.launch(voxels.shape, parents, firsts, ...lakes);
    markFirsts.launch(voxels.shape, mask, firsts);
  } else markDeep.launch(voxels.shape, mask, ...lakes);
  return work.result(mask.reshape(shape));
}
