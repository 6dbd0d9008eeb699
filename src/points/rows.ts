/** Kernel helpers that order a row of neighbours: by ranks, or as a heap in place, with the last in order at its top. */
import type { Bound, Out, Thread } from "../compiler/language.js";

export interface Neighbor {
  readonly index: number;
  readonly distance: number;
}

export interface Row {
  readonly indices: Out<"int32">;
  readonly distances: Out;
  readonly first: number;
  readonly precedes: (a: Neighbor, b: Neighbor) => boolean;
}

function neighborAt(_k: Thread, { indices, distances, first }: Row, column: number): Neighbor {
  return { index: indices[first + column], distance: distances[first + column] };
}

function putNeighbor(_k: Thread, { indices, distances, first }: Row, column: number, neighbor: Neighbor): void {
  indices[first + column] = neighbor.index;
  distances[first + column] = neighbor.distance;
}

type Accessing = Thread & Bound<{ neighborAt: typeof neighborAt; putNeighbor: typeof putNeighbor }>;

/** Puts `neighbor` in the place of the one in column `top`, or further down if the heap needs it there. */
function sink(k: Accessing, row: Row, length: number, top: number, neighbor: Neighbor): void {
  let hole = top;
  while (hole < length >> 1) {
    const left = 2 * hole + 1;
    const right = Math.min(left + 1, length - 1);
    const child = left + k.int32(row.precedes(k.neighborAt(row, left), k.neighborAt(row, right)));
    const later = k.neighborAt(row, child);
    if (!row.precedes(neighbor, later)) break;
    k.putNeighbor(row, hole, later);
    hole = child;
  }
  k.putNeighbor(row, hole, neighbor);
}

function sortHeap(k: Accessing & Bound<{ sink: typeof sink }>, row: Row, length: number): void {
  for (let last = length - 1; last > 0; last--) {
    const displaced = k.neighborAt(row, last);
    k.putNeighbor(row, last, k.neighborAt(row, 0));
    k.sink(row, last, 0, displaced);
  }
}

/** Counts for each column how many precede it, in SIMD lanes. The row and `ranks` need room for a multiple of four. */
function rankRow(k: Accessing, row: Row, length: number, ranks: Out<"int32">): void {
  for (const column of k.spread((length + 3) & -4)) {
    const own = k.neighborAt(row, column);
    let before = 0;
    for (let rival = 0; rival < length; rival++) before += k.int32(row.precedes(k.neighborAt(row, rival), own));
    ranks[column] = before;
  }
}

export const ROWS = { neighborAt, rankRow, putNeighbor, sink, sortHeap };
