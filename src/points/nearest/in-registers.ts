import { libraryKernel } from "../../array/kernel.js";
import { SEARCH, type SearchParameters } from "./common.js";

/** Keeps a sorted list of `capacity` neighbours in registers, where a new one passes along it without a branch. */
export const searchInRegisters = libraryKernel(function searchInRegisters(
  k,
  ...[coordinates, order, boxes, links, queries, queryOrder, batch, limit, indices, distances]: SearchParameters
) {
  const [first, , present] = batch;
  const place = first + k.index[0];
  const tree = { dtype: queries.dtype, coordinates, boxes, links };
  const query = k.queryAt(queries, place);
  const wanted = indices.shape[1];
  // Unused entries stand at the front, so that the worst is always the last.
  const unused = k.capacity - wanted;
  const best = k.unroll(k.capacity).map((entry) => ({
    index: order.length,
    distance: k.cast(tree.dtype, entry < unused ? -1 : k.cast(tree.dtype, limit)),
  }));
  const worst = () => best[k.capacity - 1];

  if (place < present) {
    k.walkNearest(tree, query, worst, (leaf) => {
      const end = k.usefulEnd(leaf, wanted);
      for (let i = leaf.begin; i < end; i++) {
        const distance = k.squaredDistance(tree, i, query);
        if (distance > worst().distance) continue;
        const found = { index: order[i], distance };
        const displaces = best.map((entry) => k.isNearer(found, entry));
        for (const entry of k.unroll(k.capacity).map((step) => k.capacity - 1 - step)) {
          for (const field of ["index", "distance"] as const) {
            const arriving = entry > 0 && displaces[entry - 1] ? best[entry - 1][field] : found[field];
            best[entry][field] = displaces[entry] ? arriving : best[entry][field];
          }
        }
      }
    });
  }

  const row = k.rowOf([indices, distances], queryOrder, batch, place);
  for (const [entry, neighbor] of best.entries()) {
    if (entry >= unused) k.writeOut(row, entry - unused, neighbor, order.length);
  }
}, SEARCH);
