/**
 * Raises each voxel to the level at which the flood reaches it: the lowest, over all paths from a seed, of the highest
 * voxel on the path. A voxel that can run downhill to a seed is there already. Every other basin fills up to its lowest
 * pass and joins the basin behind it, which at least halves their number per round (Borůvka), however long the paths.
 * With leaks in place of seeds, this is grey-scale reconstruction.
 */
import { keepFlagged, placesOfNonzero } from "../../array/compact.js";
import { countUp } from "../../array/index-lists.js";
import { libraryKernel } from "../../array/kernel.js";
import type { NDArray } from "../../array/ndarray.js";
import type { Bound, In, Out, Thread } from "../../compiler/language.js";
import type { Offsets } from "../connectivity.js";
import { findRoot, unite } from "../union-find.js";
import { pathFollower } from "./follow.js";
import { LEAK_HELPERS, type Leaks } from "./leaks.js";
import {
  type Levels,
  type LevelType,
  type LINKS,
  TERRAIN,
  type TerrainThread,
  type WritableLevels,
} from "./terrain.js";

const LEAKY_TERRAIN = { constants: TERRAIN.constants, helpers: { ...TERRAIN.helpers, ...LEAK_HELPERS } };

/** Basin 0 is all that drains to a seed; the minima number the others as they come. The result does not depend on it. */
const linkDownhill = libraryKernel(function linkDownhill(
  k,
  levels: Levels,
  links: Out<"int32">,
  minima: Out<"int32">,
  ...leaks: In[]
) {
  const i = k.ravelIndex(k.index, levels.shape);
  const level = levels[i];
  let link = k.NOWHERE;
  if (level !== k.ceilingOf(levels)) {
    let lowest = level;
    link = i;
    for (const neighbour of k.neighboursAt(i, k.index, levels.shape)) {
      // Level ground drains towards lower indices, so that a plateau makes few basins.
      const height = levels[neighbour];
      if (height < lowest || (height === lowest && neighbour < link)) [lowest, link] = [height, neighbour];
    }
    if (link === i) link = k.FIRST_END - 1 - k.atomicAdd(minima, 0, 1);
    else if (leaks.length > 0 && k.leakAt(link, levels, ...leaks) <= level) link = k.FIRST_END;
  }
  links[i] = link;
}, LEAKY_TERRAIN);

const drainSeeds = libraryKernel(function drainSeeds(k, seeds: In<"int32">, links: Out<"int32">) {
  const voxel = seeds[k.index[0]];
  if (links[voxel] !== k.NOWHERE) links[voxel] = k.FIRST_END;
}, TERRAIN);

const flagUndrained = pathFollower(function flagIfUndrained(
  k: Thread & typeof LINKS,
  voxel: number,
  end: number,
  flags: Out<"bool">,
) {
  if (end < k.FIRST_END) flags[voxel] = 1;
});

/** The lowest way from a voxel into another basin: its height, and that basin. */
function lowestCrossing(
  k: TerrainThread & Bound<typeof LEAK_HELPERS>,
  levels: Levels,
  links: In<"int32">,
  voxel: number,
  ...leaks: In[]
): [number, number] {
  let lowest = leaks.length > 0 ? k.leakAt(voxel, levels, ...leaks) : k.ceilingOf(levels);
  let end = k.FIRST_END;
  for (const neighbour of k.neighboursOf(voxel, levels)) {
    const beyond = links[neighbour];
    if (beyond !== links[voxel] && levels[neighbour] < lowest) [lowest, end] = [levels[neighbour], beyond];
  }
  return [Math.max(lowest, levels[voxel]), k.FIRST_END - end];
}

const options = {
  constants: TERRAIN.constants,
  helpers: { ...LEAKY_TERRAIN.helpers, lowestCrossing, findRoot, unite },
};

const resetPasses = libraryKernel(function resetPasses(k, passes: Out<LevelType>) {
  passes[k.index[0]] = k.ceilingOf(passes);
}, options);

const findPasses = libraryKernel(function findPasses(
  k,
  levels: Levels,
  links: In<"int32">,
  voxels: In<"int32">,
  passes: Out<LevelType>,
  ...leaks: In[]
) {
  const voxel = voxels[k.index[0]];
  const basin = k.FIRST_END - links[voxel];
  if (levels[voxel] >= passes[basin]) return;
  const [height] = k.lowestCrossing(levels, links, voxel, ...leaks);
  if (height < passes[basin]) k.atomicMin(passes, basin, height);
}, options);

/** Of several equally low passes any one will do, but only one: the basins behind the others may fill less high. */
const findOutlets = libraryKernel(function findOutlets(
  k,
  levels: Levels,
  links: In<"int32">,
  voxels: In<"int32">,
  passes: In<LevelType>,
  outlets: Out<"int32">,
  ...leaks: In[]
) {
  const voxel = voxels[k.index[0]];
  const basin = k.FIRST_END - links[voxel];
  if (levels[voxel] > passes[basin]) return;
  const [height, beyond] = k.lowestCrossing(levels, links, voxel, ...leaks);
  if (height === passes[basin]) outlets[basin] = beyond;
}, options);

const joinBasins = libraryKernel(function joinBasins(
  k,
  passes: In<LevelType>,
  outlets: In<"int32">,
  parents: Out<"int32">,
) {
  const [basin] = k.index;
  if (passes[basin] !== k.ceilingOf(passes)) k.unite(parents, basin, outlets[basin]);
}, options);

/** A basin without any pass is walled in. It rises to the ceiling, which leaves it out. */
const fillBasins = libraryKernel(function fillBasins(
  k,
  levels: WritableLevels,
  links: Out<"int32">,
  voxels: In<"int32">,
  passes: In<LevelType>,
  parents: Out<"int32">,
  undrained: Out<"bool">,
) {
  const voxel = voxels[k.index[0]];
  const basin = k.FIRST_END - links[voxel];
  const end = passes[basin] === k.ceilingOf(levels) ? k.NOWHERE : k.FIRST_END - k.findRoot(parents, basin);
  if (passes[basin] > levels[voxel]) levels[voxel] = passes[basin];
  links[voxel] = end;
  undrained[k.index[0]] = k.int32(end < k.FIRST_END);
}, options);

/** Changes `levels`, and leaves in `links` `FIRST_END` wherever the flood gets to and `NOWHERE` elsewhere. */
export async function fillLakes(
  levels: NDArray<LevelType>,
  links: NDArray<"int32">,
  seeds: NDArray<"int32">,
  offsets: Offsets,
): Promise<void> {
  using minima = levels.device.zeros([1], { dtype: "int32" });
  linkDownhill.with({ offsets }).launch(levels.shape, levels, links, minima);
  drainSeeds.launch(seeds.shape, seeds, links);
  const voxels = await listUndrained(links);
  await fillUndrained(levels, links, voxels, await minima.item(), offsets);
}

/** As `fillLakes`, for a terrain that drains through leaks. Resolves with a list of all voxels that may have risen. */
export async function fillLeakyLakes(
  levels: NDArray<LevelType>,
  links: NDArray<"int32">,
  leaks: Leaks,
  offsets: Offsets,
): Promise<NDArray<"int32">> {
  using minima = levels.device.zeros([1], { dtype: "int32" });
  linkDownhill.with({ offsets }).launch(levels.shape, levels, links, minima, ...leaks);
  const voxels = await listUndrained(links);
  await fillUndrained(levels, links, voxels.ravel(), await minima.item(), offsets, leaks);
  return voxels;
}

/** It disposes of `listed`. */
async function fillUndrained(
  levels: NDArray<LevelType>,
  links: NDArray<"int32">,
  listed: NDArray<"int32">,
  minima: number,
  offsets: Offsets,
  leaks: Leaks | [] = [],
): Promise<void> {
  const { device } = levels;
  const basins = minima + 1;
  let voxels = listed;
  using passes = device.allocate("watershed", [basins], levels.dtype);
  using outlets = device.allocate("watershed", [basins], "int32");
  using parents = countUp(device, 0, basins);
  while (voxels.size > 0) {
    using current = voxels;
    using undrained = device.allocate("watershed", current.shape, "bool");
    resetPasses.launch([basins], passes);
    findPasses.with({ offsets }).launch(current.shape, levels, links, current, passes, ...leaks);
    findOutlets.with({ offsets }).launch(current.shape, levels, links, current, passes, outlets, ...leaks);
    joinBasins.launch([basins], passes, outlets, parents);
    fillBasins.launch(current.shape, levels, links, current, passes, parents, undrained);
    voxels = await keepFlagged(current, undrained);
  }
  voxels.dispose();
}

async function listUndrained(links: NDArray<"int32">): Promise<NDArray<"int32">> {
  using flags = links.device.zeros(links.shape, { dtype: "bool" });
  await flagUndrained(links, flags);
  return await placesOfNonzero(flags);
}
