/**
 * A binary tree of boxes over sorted points. Its leaves are runs of places, and its inner nodes the seams between
 * leaves: seam s lies before leaf s, and its children are the nodes 2s and 2s + 1. The root is node 1.
 */
import type { NDArray } from "../../array/ndarray.js";
import type { In, Thread, Vec3 } from "../../compiler/language.js";
import type { FloatType } from "../../dtype.js";
import type { SortedPoints } from "./order.js";

export interface Tree<F extends FloatType = FloatType> extends SortedPoints<F> {
  /** A row for each node: its low corner, and from column 4 on its high one. */
  readonly boxes: NDArray<F>;
  /** A row for each node: the fields of `Links`, in their order. */
  readonly links: NDArray<"int32">;
  /** No leaf lies deeper than this. */
  readonly depth: number;
}

/** Rows of this length can be loaded four elements at a time. */
export const NODE_COLUMNS = 8;

/** What stands for the seam of a node without children. The points of a pile are identical, and may be any number. */
const LEAF = 0;
const PILE = -1;

export interface Links {
  readonly seam: number;
  /** The places of its points. */
  readonly begin: number;
  readonly end: number;
  /** The seams around it. */
  readonly after: number;
  readonly before: number;
  readonly lowestIndex: number;
}

/** A tree as a kernel sees it. */
export interface TreeArrays {
  /** The type of distances, which is that of the queries. */
  readonly dtype: FloatType;
  readonly coordinates: In<FloatType, 2>;
  readonly boxes: In<FloatType, 2>;
  readonly links: In<"int32", 2>;
}

type Reader = Thread & { readonly NODE_COLUMNS: number };

export function pointAt(_k: Thread, coordinates: In<FloatType, 2>, place: number): Vec3 {
  return [coordinates.get(0, place), coordinates.get(1, place), coordinates.get(2, place)];
}

function boxOf(k: Reader, boxes: In<FloatType, 2>, node: number): { low: number[]; high: number[] } {
  const [low, high] = [0, 4].map((column) => k.load4(boxes, node * k.NODE_COLUMNS + column).slice(0, 3));
  return { low, high };
}

function linksOf(k: Reader, links: In<"int32", 2>, node: number): Links {
  const [seam, begin, end, after] = k.load4(links, node * k.NODE_COLUMNS);
  return { seam, begin, end, after, before: links.get(node, 4), lowestIndex: links.get(node, 5) };
}

export const LAYOUT = { constants: { NODE_COLUMNS, LEAF, PILE }, helpers: { pointAt, boxOf, linksOf } };
