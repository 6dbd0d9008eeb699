/** What the three ways to keep a query's nearest points share. Until they are written out, distances are squared. */
import type { Bound, Float, In, Int, Out, Thread } from "../../compiler/language.js";
import type { FloatType } from "../../dtype.js";
import { type Neighbor, ROWS, type Row } from "../rows.js";
import type { Links } from "../tree/layout.js";
import { WALKING } from "../tree/walk.js";

/** A launch takes the queries at the places from `first` on, and `present` is the place of the first missing one. */
type Places = readonly [first: Int, count: Int, present: Int];

export type SearchParameters = [
  coordinates: In<FloatType, 2>,
  order: In<"int32">,
  boxes: In<FloatType, 2>,
  links: In<"int32", 2>,
  queries: In<FloatType, 2>,
  queryOrder: In<"int32">,
  batch: Places,
  limit: Float,
  indices: Out<"int32", 2>,
  distances: Out<FloatType, 2>,
];

const constants = {
  ...WALKING.constants,
  /** Whether a query's row is that of its index, and not that of its place in the batch. */
  isScattered: true,
  capacity: 0,
};

function isNearer(_k: Thread, a: Neighbor, b: Neighbor): boolean {
  return a.distance < b.distance || (a.distance === b.distance && a.index < b.index);
}

function rowOf(
  k: Thread & typeof constants & Bound<{ isNearer: typeof isNearer }>,
  [indices, distances]: readonly [Out<"int32", 2>, Out<FloatType, 2>],
  queryOrder: In<"int32">,
  [first]: Places,
  place: number,
): Row {
  const row = k.isScattered ? queryOrder[place] : place - first;
  return { indices, distances, first: row * indices.shape[1], precedes: (a, b) => k.isNearer(a, b) };
}

/** Of a pile only the first points can be wanted, since they have the lowest indices. */
function usefulEnd(k: Thread & typeof constants, { seam, begin, end }: Links, wanted: number): number {
  return seam === k.PILE ? begin + Math.min(end - begin, wanted) : end;
}

/** `absent` is the index that stands for no point. */
function writeOut(
  k: Thread & Bound<typeof ROWS>,
  row: Row,
  column: number,
  { index, distance }: Neighbor,
  absent: number,
): void {
  k.putNeighbor(row, column, { index, distance: index === absent ? Infinity : Math.sqrt(distance) });
}

export const SEARCH = { constants, helpers: { ...WALKING.helpers, ...ROWS, isNearer, rowOf, usefulEnd, writeOut } };
