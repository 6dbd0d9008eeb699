/** What the watershed's kernels share: levels, links and neighbours. */
import type { Bound, In, Out, Thread } from "../../compiler/language.js";
import type { Offsets } from "../connectivity.js";
import { ravelIndex, unravel } from "../volume.js";

/** Heights as integers that sort like the image's values. The type's greatest marks the voxels that are left out. */
export type LevelType = "int32" | "int64";
export type Levels = In<LevelType, 3>;
export type WritableLevels = Out<LevelType, 3>;

/**
 * A link of 0 or more is the flat index of the next voxel on the way to a source. A path ends at a negative link:
 * `NOWHERE`, or `FIRST_END - n` for end number n, which is a basin or a seed.
 */
export const LINKS = { NOWHERE: -1, FIRST_END: -2 };

export function ceilingOf(k: Thread, levels: In<LevelType>): number {
  return levels.dtype === "int32" ? 0x7fffffff : k.int64(k.uint64(-1) >>> 1);
}

type TerrainBase = Thread & typeof LINKS & { offsets: Offsets };

/** The flat indices of a voxel's neighbours. The voxel itself stands in for those past the edge. */
function neighboursAt(k: TerrainBase, i: number, position: readonly number[], shape: readonly number[]): number[] {
  const [, height, width] = shape;
  return k.offsets.map((offset) => {
    const exists = (axis: number): boolean =>
      offset[axis] === 0 || (offset[axis] < 0 ? position[axis] > 0 : position[axis] < shape[axis] - 1);
    return i + (exists(0) && exists(1) && exists(2) ? (offset[0] * height + offset[1]) * width + offset[2] : 0);
  });
}

function neighboursOf(
  k: TerrainBase & Bound<{ neighboursAt: typeof neighboursAt; unravel: typeof unravel }>,
  i: number,
  levels: Levels,
): number[] {
  return k.neighboursAt(i, k.unravel(i, levels.shape), levels.shape);
}

/** For a long `visit`. Many neighbours get a real loop, since 26 copies of it take a shader compiler minutes. */
function forEachNeighbour(
  k: TerrainBase & Bound<{ neighboursOf: typeof neighboursOf }>,
  i: number,
  levels: Levels,
  visit: (neighbour: number) => void,
): void {
  const neighbours = k.neighboursOf(i, levels);
  if (neighbours.length <= 6) {
    for (const neighbour of neighbours) visit(neighbour);
    return;
  }
  const list = k.local("int32", neighbours.length);
  for (const side of k.unroll(neighbours.length)) list[side] = neighbours[side];
  for (let side = 0; side < list.length; side++) visit(list[side]);
}

export const TERRAIN = {
  constants: { ...LINKS, offsets: [] as Offsets },
  helpers: { ceilingOf, neighboursAt, neighboursOf, forEachNeighbour, unravel, ravelIndex },
};

export type TerrainThread = TerrainBase & Bound<typeof TERRAIN.helpers>;
