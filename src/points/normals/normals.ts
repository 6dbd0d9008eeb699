import { POSITIVE, requireNumber, requireOptions, wholeFrom } from "../../array/arguments.js";
import { libraryKernel } from "../../array/kernel.js";
import type { NDArray } from "../../array/ndarray.js";
import { Workspace } from "../../array/workspace.js";
import type { Float, In, Int, Out, Thread } from "../../compiler/language.js";
import type { DType, FloatType } from "../../dtype.js";
import { MAX_ELEMENTS } from "../../shape.js";
import { borrowCloud, type Coordinate, requirePosition, squaredLimit } from "../cloud.js";
import { MOMENTS, type Moments } from "../moments.js";
import { forNearestInBatches } from "../nearest/search.js";
import { buildTree } from "../tree/build.js";
import { pointAt, type Tree } from "../tree/layout.js";
import { type Warn, warnOfWideRadius, workloadOf } from "../workload.js";
import { flattestDirection } from "./eigen.js";

const DEFAULT_NEIGHBORS = 30;

/** The options of `estimateNormals`. */
export interface NormalsOptions {
  /** The plane is fitted to this many nearest points, the point itself included. Default 30, or all within `radius`. */
  k?: number;
  /** Only points within this distance count. By default there is no limit. */
  radius?: number;
  /** Normals face this position. Default `[0, 0, 0]`, where a scanner stands in its own coordinates. */
  viewpoint?: ArrayLike<number>;
}

/** What `estimateNormals` gives. */
export interface Normals<F extends FloatType = FloatType> {
  /** Unit vectors, `[n, 3]`. */
  readonly normals: NDArray<F>;
  /** The least eigenvalue of the neighbours' covariance over the sum of all three: 0 on a plane, and at most 1/3. */
  readonly curvature: NDArray<F>;
}

/** Fewer than three points span no plane. */
function storeCovariance(
  k: Thread,
  covariances: Out<FloatType, 2>,
  place: number,
  { count, covariance }: Moments,
): void {
  for (const entry of k.unroll(6)) covariances.set(entry, place, count < 3 ? 0 : covariance[entry]);
}

const COVARIANCE = { constants: MOMENTS.constants, helpers: { ...MOMENTS.helpers, storeCovariance } };

const covarianceWithin = libraryKernel(function covarianceWithin(
  k,
  coordinates: In<FloatType, 2>,
  boxes: In<FloatType, 2>,
  links: In<"int32", 2>,
  first: Int,
  limit: Float,
  covariances: Out<FloatType, 2>,
) {
  const place = first + k.index[0];
  const tree = { dtype: coordinates.dtype, coordinates, boxes, links };
  k.storeCovariance(covariances, place, k.momentsWithin(tree, k.queryAt(coordinates, place), limit));
}, COVARIANCE);

const covarianceOfNearest = libraryKernel(function covarianceOfNearest(
  k,
  points: In<FloatType, 2>,
  nearest: In<"int32", 2>,
  first: Int,
  covariances: Out<FloatType, 2>,
) {
  const [row] = k.index;
  const own = points.vec3(nearest.get(row, 0));
  let sums = k.noSums(points.dtype);
  for (let column = 0; column < nearest.shape[1]; column++) {
    const neighbor = nearest.get(row, column);
    if (neighbor < points.shape[0]) sums = k.add(sums, k.termsOf(k.subtract(points.vec3(neighbor), own)));
  }
  k.storeCovariance(covariances, first + row, k.momentsOf(sums));
}, COVARIANCE);

/** This is a kernel of its own so that a CPU runs it in SIMD lanes. */
const fitPlanes = libraryKernel(
  function fitPlanes(
    k,
    covariances: In<FloatType, 2>,
    coordinates: In<FloatType, 2>,
    order: In<"int32">,
    viewpoint: readonly Float[],
    normals: Out<FloatType, 2>,
    curvature: Out<FloatType>,
  ) {
    const [place] = k.index;
    const covariance = k.unroll(6).map((entry) => covariances.get(entry, place));
    const { direction, share } = k.flattestDirection(covariance, covariances.dtype);
    const facing = k.dot(direction, k.subtract(viewpoint, k.pointAt(coordinates, place)));
    normals.set(order[place], k.scale(direction, facing < 0 ? -1 : 1));
    curvature[order[place]] = share;
  },
  { helpers: { flattestDirection, pointAt } },
);

export interface NormalsSettings {
  readonly k: number | undefined;
  readonly radius: number | undefined;
  readonly viewpoint: readonly number[];
}

export function normalsSettings(operation: string, given: NormalsOptions): NormalsSettings {
  requireOptions(operation, given, ["k", "radius", "viewpoint"]);
  const { radius, k = radius === undefined ? DEFAULT_NEIGHBORS : undefined, viewpoint = [0, 0, 0] } = given;
  return {
    k: k === undefined ? k : requireNumber(operation, "k", k, wholeFrom(3, MAX_ELEMENTS)),
    radius: radius === undefined ? radius : requireNumber(operation, "radius", radius, POSITIVE),
    viewpoint: requirePosition(operation, "viewpoint", viewpoint),
  };
}

/** The six entries of each place's covariance, each in a row. */
async function covariancesOf(
  work: Workspace,
  cloud: NDArray<FloatType>,
  tree: Tree,
  { k, radius = Infinity }: NormalsSettings,
  warn?: Warn,
): Promise<NDArray<FloatType>> {
  const covariances = work.empty([6, tree.present], cloud.dtype);
  const limit = squaredLimit(radius, cloud.dtype);
  if (k !== undefined) {
    forNearestInBatches(work.operation, tree, { count: k, limit }, ({ indices }, first, count) =>
      covarianceOfNearest.launch([count], cloud, indices, first, covariances),
    );
    return covariances;
  }
  const workload = await workloadOf(work.operation, tree, tree, radius);
  await warnOfWideRadius(work.operation, tree, radius, workload, warn);
  for (const [first, count] of workload.batches) {
    covarianceWithin.launch([count], tree.coordinates, tree.boxes, tree.links, first, limit, covariances);
  }
  return covariances;
}

/**
 * The normal of the plane that fits each point's neighbours best. With fewer than three different neighbours it may be
 * any unit vector, and for a missing point it is NaN.
 */
export function estimateNormals<D extends DType>(
  points: NDArray<D>,
  options: NormalsOptions = {},
): Promise<Normals<Coordinate<D>>> {
  return fitNormals(points, options);
}

/** `estimateNormals`, for callers that take its warnings themselves. */
export async function fitNormals<D extends DType>(
  points: NDArray<D>,
  options: NormalsOptions,
  warn?: Warn,
): Promise<Normals<Coordinate<D>>> {
  using work = new Workspace("estimateNormals");
  const cloud = borrowCloud(work, "points", points);
  const settings = normalsSettings(work.operation, options);
  const tree = await buildTree(work.operation, cloud);
  const covariances = await covariancesOf(work, cloud, tree, settings, warn);
  const [normals, curvature] = [cloud.shape, tree.order.shape].map((shape) => work.empty(shape, cloud.dtype));
  if (tree.present < tree.order.size) for (const array of [normals, curvature]) array.assign(NaN);
  fitPlanes.launch([tree.present], covariances, tree.coordinates, tree.order, settings.viewpoint, normals, curvature);
  return { normals: work.result(normals), curvature: work.result(curvature) };
}
