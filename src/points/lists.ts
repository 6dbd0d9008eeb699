/** Kernels that list the points within a radius, by ascending index. */
import { libraryKernel } from "../array/kernel.js";
import type { Float, In, Int, Out } from "../compiler/language.js";
import type { FloatType } from "../dtype.js";
import { ROWS, type Row } from "./rows.js";
import { WALKING } from "./tree/walk.js";

/** Up to this length, comparing every pair of a list takes less time than the branches of a sort. */
const MOST_RANKED = 128;

/** The start and the length of the list of the query at each place. */
export const locateRows = libraryKernel(function locateRows(
  k,
  offsets: In<"int32">,
  queryOrder: In<"int32">,
  rows: Out<"int32", 2>,
) {
  const query = queryOrder[k.index[0]];
  rows.set(k.index[0], [offsets[query], offsets[query + 1] - offsets[query]]);
});

export const listAround = libraryKernel(
  function listAround(
    k,
    coordinates: In<FloatType, 2>,
    order: In<"int32">,
    boxes: In<FloatType, 2>,
    links: In<"int32", 2>,
    queries: In<FloatType, 2>,
    rows: In<"int32", 2>,
    first: Int,
    limit: Float,
    indices: Out<"int32">,
    distances: Out<FloatType>,
  ) {
    const place = first + k.index[0];
    const tree = { dtype: queries.dtype, coordinates, boxes, links };
    const query = k.queryAt(queries, place);
    const length = rows.get(place, 1);
    const isShort = length <= k.MOST_RANKED;
    const precedes: Row["precedes"] = (a, b) => a.index < b.index;
    const row = { indices, distances, first: rows.get(place, 0), precedes };
    const aside = {
      indices: k.local("int32", k.MOST_RANKED),
      distances: k.local(tree.dtype, k.MOST_RANKED),
      first: 0,
      precedes,
    };

    let found = 0;
    k.walkWithin(tree, query, limit, ({ begin, end }) => {
      for (let i = begin; i < end; i++) {
        const squared = k.squaredDistance(tree, i, query);
        if (squared > limit) continue;
        const neighbor = { index: order[i], distance: Math.sqrt(squared) };
        if (isShort) k.putNeighbor(aside, found, neighbor);
        else k.putNeighbor(row, found, neighbor);
        found++;
      }
    });

    if (isShort) {
      const ranks = k.local("int32", k.MOST_RANKED);
      k.rankRow(aside, length, ranks);
      for (let column = 0; column < length; column++) k.putNeighbor(row, ranks[column], k.neighborAt(aside, column));
    } else {
      for (let top = (length >> 1) - 1; top >= 0; top--) k.sink(row, length, top, k.neighborAt(row, top));
      k.sortHeap(row, length);
    }
  },
  { constants: { ...WALKING.constants, MOST_RANKED }, helpers: { ...WALKING.helpers, ...ROWS } },
);
