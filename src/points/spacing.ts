import { libraryKernel } from "../array/kernel.js";
import { medianOf } from "../array/median.js";
import type { NDArray } from "../array/ndarray.js";
import { Workspace } from "../array/workspace.js";
import type { In, Int, Out, Thread } from "../compiler/language.js";
import type { FloatType } from "../dtype.js";
import { batchesOf, MOST_QUERIES } from "./batches.js";
import { borrowCloud } from "./cloud.js";
import { buildTree } from "./tree/build.js";
import type { Tree } from "./tree/layout.js";
import { stackLengthFor, WALKING } from "./tree/walk.js";

/** The radius that is taken when none is given. On a surface it holds 12 to 50 points, the more the evener they lie. */
export const SPACINGS_PER_RADIUS = 4;
const NONE = -1;

/**
 * The key of the squared distance to the nearest point that lies elsewhere: its leading 32 bits, which sort as it does.
 * Of identical points only the first gets one.
 */
const keyGaps = libraryKernel(
  function keyGaps(
    k,
    coordinates: In<FloatType, 2>,
    boxes: In<FloatType, 2>,
    links: In<"int32", 2>,
    first: Int,
    keys: Out<"int32">,
  ) {
    const place = first + k.index[0];
    const tree = { dtype: coordinates.dtype, coordinates, boxes, links };
    const query = k.queryAt(coordinates, place);
    let least = query.far;
    let isCopy = false;
    k.walkNearest(
      tree,
      query,
      () => ({ index: 0, distance: isCopy ? 0 : least }),
      ({ seam, begin, end }) => {
        const usefulEnd = seam === k.PILE ? begin + 1 : end;
        for (let i = begin; i < usefulEnd; i++) {
          const squared = k.squaredDistance(tree, i, query);
          if (squared > 0) least = Math.min(least, squared);
          else isCopy ||= i < place;
        }
      },
    );
    const key = tree.dtype === "float64" ? k.int32(k.bitcast("int64", least) >> 32) : k.bitcast("int32", least);
    keys[place] = isCopy || least === query.far ? k.NONE : key;
  },
  { ...WALKING, constants: { ...WALKING.constants, NONE } },
);

const medianKey = medianOf(function keyAt(_k: Thread, place: number, keys: In<"int32">): number {
  return keys[place];
});

function fromKey(key: number, dtype: FloatType): number {
  const bits = new DataView(new ArrayBuffer(8));
  bits.setInt32(0, key);
  return dtype === "float32" ? bits.getFloat32(0) : bits.getFloat64(0);
}

export async function spacingOf(operation: string, tree: Tree): Promise<number> {
  const { coordinates, boxes, links, present } = tree;
  using keys = coordinates.device.allocate(operation, [present], "int32");
  const search = keyGaps.with({ stackLength: stackLengthFor(tree) });
  for (const [first, count] of batchesOf(present, MOST_QUERIES)) {
    search.launch([count], coordinates, boxes, links, first, keys);
  }
  const median = await medianKey(keys.device, present, [0, 2 ** 31 - 1], keys);
  return median ? Math.sqrt(fromKey(median.key, coordinates.dtype)) : 0;
}

/**
 * The median distance from a point to the nearest other one, to six digits. Identical points count as one, and without
 * two different ones it is 0.
 */
export async function medianSpacing(points: NDArray): Promise<number> {
  using work = new Workspace("medianSpacing");
  return await spacingOf(work.operation, await buildTree(work.operation, borrowCloud(work, "points", points)));
}
