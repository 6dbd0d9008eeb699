/**
 * Kernel helpers for the mean and covariance of a point's neighbours. They sum offsets from that point, which are small
 * whatever the coordinates, so that float32 loses nothing to cancellation.
 */
import type { Bound, Thread, Vector } from "../compiler/language.js";
import type { FloatType } from "../dtype.js";
import type { TreeArrays } from "./tree/layout.js";
import { type Query, WALKING, type Walker } from "./tree/walk.js";

/** The count, the sums of x, y and z, and those of their products in the order of `Symmetric`. */
type Sums = number[];

/** A symmetric matrix: xx, xy, xz, yy, yz, zz. */
export type Symmetric = readonly number[];

export interface Moments {
  readonly count: number;
  /** As an offset from the point. */
  readonly mean: Vector;
  /** Divided by `count - 1`. */
  readonly covariance: Symmetric;
}

function products(_k: Thread, [x, y, z]: Vector): Symmetric {
  return [x * x, x * y, x * z, y * y, y * z, z * z];
}

type Multiplying = Thread & Bound<{ products: typeof products }>;

function noSums(k: Thread, dtype: FloatType): Sums {
  return k.unroll(10).map(() => k.cast(dtype, 0));
}

function termsOf(k: Multiplying, offset: Vector, count = 1): Sums {
  return [count, ...offset, ...k.products(offset)];
}

function momentsOf(k: Multiplying, sums: Sums): Moments {
  const [count] = sums;
  const mean = k.scale(sums.slice(1, 4), 1 / Math.max(count, 1));
  const scatter = k.subtract(sums.slice(4), k.scale(k.products(mean), count));
  return { count, mean, covariance: k.scale(scatter, 1 / Math.max(count - 1, 1)) };
}

const SUMMING = { products, noSums, termsOf, momentsOf };

function momentsWithin(k: Walker & Bound<typeof SUMMING>, tree: TreeArrays, query: Query, limit: number): Moments {
  const offsetAt = (place: number): Vector => k.subtract(k.pointAt(tree.coordinates, place), query.point);
  let sums = k.noSums(tree.dtype);
  k.walkWithin(tree, query, limit, ({ seam, begin, end }) => {
    if (seam === k.PILE) {
      sums = k.add(sums, k.scale(k.termsOf(offsetAt(begin)), end - begin));
      return;
    }
    for (const place of k.spread(begin, k.wholeLanes(begin, end))) {
      const offset = offsetAt(place);
      const isNear = k.squaredLength(offset, query.far) <= limit && place < end;
      const counted = offset.map((part) => (isNear ? part : 0));
      sums = k.add(sums, k.termsOf(counted, isNear ? 1 : 0));
    }
  });
  return k.momentsOf(sums);
}

export const MOMENTS = { constants: WALKING.constants, helpers: { ...WALKING.helpers, ...SUMMING, momentsWithin } };
