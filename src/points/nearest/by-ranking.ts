/**
 * The CPU's shape, where a mispredicted branch for each insertion would cost more than all the arithmetic. A thread takes
 * a run of queries and guesses each one's reach from the one before. It collects what lies within that reach without a
 * branch, and ranks it in SIMD lanes. A guess that was too short is tried again.
 */
import { libraryKernel } from "../../array/kernel.js";
import type { Row } from "../rows.js";
import { SEARCH, type SearchParameters } from "./common.js";

export const QUERIES_PER_THREAD = 64;
/** No less than a leaf holds. */
export const MOST_RANKED = 96;
/** Squared distances: the first guess and each later one are this many times the last. */
const WIDENING = { first: 1.45, later: 2 };
const MOST_GUESSES = 3;

export const searchByRanking = libraryKernel(
  function searchByRanking(
    k,
    ...[coordinates, order, boxes, links, queries, queryOrder, batch, limit, indices, distances]: SearchParameters
  ) {
    const [first, count, present] = batch;
    const tree = { dtype: queries.dtype, coordinates, boxes, links };
    const wanted = indices.shape[1];
    // Fewer than twice as many as are wanted, and then a leaf.
    const room = 3 * k.MOST_RANKED + 4;
    const newList = (): Row => ({
      indices: k.local("int32", room),
      distances: k.local(tree.dtype, room),
      first: 0,
      precedes: (a, b) => k.isNearer(a, b),
    });
    const [found, sorted] = [newList(), newList()];
    const inLeaf = k.local(tree.dtype, room);
    const ranks = k.local("int32", room);
    let length = 0;
    let worst = { index: order.length, distance: k.cast(tree.dtype, limit) };

    const sortFound = (): void => {
      k.rankRow(found, length, ranks);
      for (let column = 0; column < length; column++) k.putNeighbor(sorted, ranks[column], k.neighborAt(found, column));
    };
    const keepBest = (): void => {
      sortFound();
      for (const column of k.spread((wanted + 3) & -4)) k.putNeighbor(found, column, k.neighborAt(sorted, column));
      length = wanted;
      worst = k.neighborAt(sorted, wanted - 1);
    };

    let lastReach = k.cast(tree.dtype, limit);
    const begin = k.index[0] * k.QUERIES_PER_THREAD;
    for (let place = first + begin; place < first + Math.min(begin + k.QUERIES_PER_THREAD, count); place++) {
      const query = k.queryAt(queries, place);
      let reach = lastReach * k.WIDENING.first;
      length = 0;
      for (let guess = 0; place < present; guess++) {
        const isLast = guess === k.MOST_GUESSES || reach >= limit;
        length = 0;
        worst = { index: order.length, distance: isLast ? limit : reach };
        k.walkNearest(
          tree,
          query,
          () => worst,
          (leaf) => {
            const size = k.usefulEnd(leaf, wanted) - leaf.begin;
            for (const i of k.spread((size + 3) & -4)) inLeaf[i] = k.squaredDistance(tree, leaf.begin + i, query);
            for (let i = 0; i < size; i++) {
              found.indices[length] = order[leaf.begin + i];
              found.distances[length] = inLeaf[i];
              length += k.int32(inLeaf[i] <= worst.distance);
            }
            if (length >= 2 * wanted) keepBest();
          },
        );
        if (isLast || length >= wanted) break;
        reach *= k.WIDENING.later;
      }

      sortFound();
      const row = k.rowOf([indices, distances], queryOrder, batch, place);
      for (const column of k.spread(wanted)) {
        const index = column < length ? sorted.indices[column] : order.length;
        k.writeOut(row, column, { index, distance: sorted.distances[column] }, order.length);
      }
      lastReach = length >= wanted ? sorted.distances[wanted - 1] : limit;
    }
  },
  {
    constants: { ...SEARCH.constants, QUERIES_PER_THREAD, MOST_RANKED, WIDENING, MOST_GUESSES },
    helpers: SEARCH.helpers,
  },
);
