import { COUNT, POSITIVE, requireNumber, requireOptions } from "../array/arguments.js";
import { libraryKernel } from "../array/kernel.js";
import type { NDArray } from "../array/ndarray.js";
import { Workspace } from "../array/workspace.js";
import type { Float, In, Int, Out, Thread, Vec3, Vector } from "../compiler/language.js";
import type { DType, FloatType } from "../dtype.js";
import { borrowCloud, type Coordinate, squaredLimit } from "./cloud.js";
import { MOMENTS, type Symmetric } from "./moments.js";
import { SPACINGS_PER_RADIUS, spacingOf } from "./spacing.js";
import { arraysOf, buildTree } from "./tree/build.js";
import { type Warn, warnOfWideRadius, workloadOf } from "./workload.js";

const EPSILON_PER_SQUARED_RADIUS = 0.1;
const LEAST_NEIGHBORS = 3;
/** Of a covariance's trace: below this, a pivot is rounding error. */
const NOISE = { float32: 1e-7, float64: 2e-16 };
/** Further from 1, epsilon changes no result, and would underflow or overflow. */
const EPSILON_RANGE = { float32: 1e37, float64: 1e300 };

/** The options of `guidedFilter`. */
export interface GuidedFilterOptions {
  /** Points within this distance are neighbours. Default 4 median spacings. */
  radius?: number;
  /** A squared length. Directions in which the neighbours vary by less are smoothed. Default 0.1 times the radius squared. */
  epsilon?: number;
  /** How often the filter is applied, each time to the last result. Default 1. */
  iterations?: number;
}

export type GuidedFilterSettings = Readonly<Required<GuidedFilterOptions>>;

/**
 * `epsilon (S + epsilon I)^-1 b`, by LDL factors. No true pivot is below epsilon, so holding them above it, and above the
 * noise, keeps a flat or straight neighbourhood finite.
 */
function shrink(_k: Thread, [xx, xy, xz, yy, yz, zz]: Symmetric, epsilon: number, noise: number, b: Vector): Vec3 {
  const least = Math.max(epsilon, noise * (xx + yy + zz));
  const pivotX = Math.max(xx + epsilon, least);
  const [yFromX, zFromX] = [xy / pivotX, xz / pivotX];
  const pivotY = Math.max(yy + epsilon - yFromX * xy, least);
  const coupling = yz - zFromX * xy;
  const zFromY = coupling / pivotY;
  const pivotZ = Math.max(zz + epsilon - zFromX * xz - zFromY * coupling, least);
  const reducedY = b[1] - yFromX * b[0];
  const z = (epsilon / pivotZ) * (b[2] - zFromX * b[0] - zFromY * reducedY);
  const y = (epsilon / pivotY) * reducedY - zFromY * z;
  return [(epsilon / pivotX) * b[0] - yFromX * y - zFromX * z, y, z];
}

/** `m + S (S + epsilon I)^-1 (p - m)` is `p + epsilon (S + epsilon I)^-1 (m - p)`, which rounds p only once. */
const filterPoints = libraryKernel(
  function filterPoints(
    k,
    coordinates: In<FloatType, 2>,
    order: In<"int32">,
    boxes: In<FloatType, 2>,
    links: In<"int32", 2>,
    first: Int,
    [limit, epsilon]: readonly Float[],
    filtered: Out<FloatType, 2>,
  ) {
    const place = first + k.index[0];
    const tree = { dtype: coordinates.dtype, coordinates, boxes, links };
    const query = k.queryAt(coordinates, place);
    const { count, mean, covariance } = k.momentsWithin(tree, query, limit);
    const moved = k.add(query.point, k.shrink(covariance, epsilon, k.NOISE[tree.dtype], mean));
    if (count >= k.LEAST_NEIGHBORS) filtered.set(order[place], moved);
  },
  { constants: { ...MOMENTS.constants, LEAST_NEIGHBORS, NOISE }, helpers: { ...MOMENTS.helpers, shrink } },
);

export function checkFilterOptions(operation: string, { radius, epsilon, iterations }: GuidedFilterOptions): void {
  if (radius !== undefined) requireNumber(operation, "radius", radius, POSITIVE);
  if (epsilon !== undefined) requireNumber(operation, "epsilon", epsilon, POSITIVE);
  if (iterations !== undefined) requireNumber(operation, "iterations", iterations, COUNT);
}

/** The filtered points, in the scope of `points`, and the settings that were given or chosen. */
export async function filterCloud<F extends FloatType>(
  operation: string,
  points: NDArray<F>,
  options: GuidedFilterOptions,
  warn?: Warn,
): Promise<{ filtered: NDArray<F>; settings: GuidedFilterSettings }> {
  const { iterations = 1 } = options;
  let tree = await buildTree(operation, points);
  const radius = options.radius ?? SPACINGS_PER_RADIUS * (await spacingOf(operation, tree));
  const epsilon = options.epsilon ?? EPSILON_PER_SQUARED_RADIUS * radius * radius;
  const range = EPSILON_RANGE[points.dtype];
  const parameters = [squaredLimit(radius, points.dtype), Math.min(Math.max(epsilon, 1 / range), range)];
  const workload = await workloadOf(operation, tree, tree, radius);
  await warnOfWideRadius(operation, tree, radius, workload, warn);

  // The tree holds the old positions, so each pass can write over those of the last.
  const filtered = points.copy();
  for (let pass = 1; pass <= iterations; pass++) {
    if (pass > 1) tree = await buildTree(operation, filtered);
    for (const [first, count] of workload.batches) {
      filterPoints.launch([count], tree.coordinates, tree.order, tree.boxes, tree.links, first, parameters, filtered);
    }
    for (const array of arraysOf(tree)) array.dispose();
  }
  return { filtered, settings: { radius, epsilon, iterations } };
}

/**
 * Moves each of `[n, 3]` points p to `m + S (S + epsilon I)^-1 (p - m)`, where m and S are the mean and the sample
 * covariance of the points within `radius`, p included. A point with fewer than three of them stays, and so does a
 * missing one: one with a coordinate that is NaN, infinite or too large to square.
 */
export async function guidedFilter<D extends DType>(
  points: NDArray<D>,
  options: GuidedFilterOptions = {},
): Promise<NDArray<Coordinate<D>>> {
  using work = new Workspace("guidedFilter");
  const cloud = borrowCloud(work, "points", points);
  requireOptions(work.operation, options, ["radius", "epsilon", "iterations"]);
  checkFilterOptions(work.operation, options);
  return work.result((await filterCloud(work.operation, cloud, { ...options })).filtered);
}
