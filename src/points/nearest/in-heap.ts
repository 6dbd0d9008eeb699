import { libraryKernel } from "../../array/kernel.js";
import { SEARCH, type SearchParameters } from "./common.js";

/** Keeps the neighbours as a heap in their row of the result, which has room for any number. */
export const searchInHeap = libraryKernel(function searchInHeap(
  k,
  ...[coordinates, order, boxes, links, queries, queryOrder, batch, limit, indices, distances]: SearchParameters
) {
  const [first, , present] = batch;
  const place = first + k.index[0];
  const tree = { dtype: queries.dtype, coordinates, boxes, links };
  const query = k.queryAt(queries, place);
  const wanted = indices.shape[1];
  const row = k.rowOf([indices, distances], queryOrder, batch, place);
  let worst = { index: order.length, distance: k.cast(tree.dtype, limit) };
  for (let column = 0; column < wanted; column++) k.putNeighbor(row, column, worst);

  if (place < present) {
    k.walkNearest(
      tree,
      query,
      () => worst,
      (leaf) => {
        const end = k.usefulEnd(leaf, wanted);
        for (let i = leaf.begin; i < end; i++) {
          const found = { index: order[i], distance: k.squaredDistance(tree, i, query) };
          if (!k.isNearer(found, worst)) continue;
          k.sink(row, wanted, 0, found);
          worst = k.neighborAt(row, 0);
        }
      },
    );
  }

  k.sortHeap(row, wanted);
  for (let column = 0; column < wanted; column++) k.writeOut(row, column, k.neighborAt(row, column), order.length);
}, SEARCH);
