import { COUNT, NOT_NEGATIVE, POSITIVE, requireNumber, requireOptions, wholeFrom } from "../array/arguments.js";
import { placesOfNonzero } from "../array/compact.js";
import { libraryKernel } from "../array/kernel.js";
import type { NDArray } from "../array/ndarray.js";
import { mean, std } from "../array/reduce/moments.js";
import { take } from "../array/select/take.js";
import { Workspace } from "../array/workspace.js";
import type { Float, In, Int, Out } from "../compiler/language.js";
import type { DType, FloatType } from "../dtype.js";
import { ArgumentError } from "../errors.js";
import { MAX_ELEMENTS } from "../shape.js";
import { borrowCloud, type Coordinate } from "./cloud.js";
import { forNearestInBatches } from "./nearest/search.js";
import { countInto } from "./radius-search.js";
import { buildTree } from "./tree/build.js";
import type { Tree } from "./tree/layout.js";
import { workloadOf } from "./workload.js";

/** With `radius`, points are judged by how many neighbours they have, and else by how far their nearest ones are. */
export interface OutlierOptions {
  /** The mean distance is taken over this many nearest points, the point itself included. Default 20. */
  k?: number;
  /** A point goes if its mean distance is more than this many standard deviations above the average. Default 2. */
  stdRatio?: number;
  /** Judges each point by how many others lie within this distance. */
  radius?: number;
  /** A point goes if fewer other points than this lie within `radius`. Default 2. */
  minNeighbors?: number;
}

/** What `removeOutliers` gives. */
export interface Inliers<F extends FloatType = FloatType> {
  /** The points that stay, in their order. */
  readonly points: NDArray<F>;
  /** Their indices, with which `take` picks their attributes. */
  readonly indices: NDArray<"int32">;
}

interface Statistical {
  readonly k: number;
  readonly stdRatio: number;
}

interface ByRadius {
  readonly radius: number;
  readonly minNeighbors: number;
}

export type OutlierSettings = Statistical | ByRadius;

const averageRows = libraryKernel(function averageRows(k, distances: In<FloatType, 2>, first: Int, means: Out) {
  const [row] = k.index;
  let sum = 0;
  for (let column = 0; column < distances.shape[1]; column++) sum += distances.get(row, column);
  means[first + row] = sum / distances.shape[1];
});

const flagClose = libraryKernel(function flagClose(
  k,
  means: In<FloatType>,
  order: In<"int32">,
  threshold: Float,
  stays: Out<"int32">,
) {
  const [place] = k.index;
  stays[order[place]] = k.int32(place >= means.length || means[place] <= threshold);
});

/** A point counts itself, so only a missing one has a count of 0. */
const flagSupported = libraryKernel(function flagSupported(k, minNeighbors: Int, counts: Out<"int32">) {
  const [i] = k.index;
  counts[i] = k.int32(counts[i] === 0 || counts[i] > minNeighbors);
});

async function judgeByDistance(work: Workspace, tree: Tree, { k, stdRatio }: Statistical): Promise<NDArray<"int32">> {
  const { dtype } = tree.coordinates;
  const means = work.empty([tree.present], dtype);
  forNearestInBatches(work.operation, tree, { count: k }, ({ distances }, first, count) =>
    averageRows.launch([count], distances, first, means),
  );
  const [average, deviation] =
    tree.present < 2 ? [0, 0] : await Promise.all([mean(means), std(means, { ddof: 1 })].map((one) => one.item()));
  // Where all lie equally far apart, rounding alone must not part them.
  const margin = Math.max(stdRatio * deviation, average * (dtype === "float32" ? 1e-6 : 1e-14));
  const stays = work.empty(tree.order.shape, "int32");
  flagClose.launch(stays.shape, means, tree.order, average + margin, stays);
  return stays;
}

async function judgeByCount(
  work: Workspace,
  tree: Tree,
  { radius, minNeighbors }: ByRadius,
): Promise<NDArray<"int32">> {
  const counts = work.zeros(tree.order.shape, "int32");
  countInto(counts, tree, tree, radius, await workloadOf(work.operation, tree, tree, radius));
  flagSupported.launch(counts.shape, Math.min(minNeighbors, MAX_ELEMENTS), counts);
  return counts;
}

export function outlierSettings(operation: string, options: OutlierOptions): OutlierSettings {
  requireOptions(operation, options, ["k", "stdRatio", "radius", "minNeighbors"]);
  const hasRadius = options.radius !== undefined;
  for (const argument of hasRadius ? (["k", "stdRatio"] as const) : (["minNeighbors"] as const)) {
    if (options[argument] === undefined) continue;
    throw new ArgumentError(operation, {
      argument,
      expected: `left out ${hasRadius ? "with" : "without"} a radius`,
      received: String(options[argument]),
      remedy: "Pass k and stdRatio, or else radius and minNeighbors.",
    });
  }
  if (hasRadius) {
    return {
      radius: requireNumber(operation, "radius", options.radius, POSITIVE),
      minNeighbors: requireNumber(operation, "minNeighbors", options.minNeighbors ?? 2, COUNT),
    };
  }
  return {
    k: requireNumber(operation, "k", options.k ?? 20, wholeFrom(2, MAX_ELEMENTS)),
    stdRatio: requireNumber(operation, "stdRatio", options.stdRatio ?? 2, NOT_NEGATIVE),
  };
}

/**
 * Drops stray points, by the rule of Open3D's `remove_statistical_outlier` or, with `radius`, of its
 * `remove_radius_outlier`. Missing points are not judged, and stay.
 */
export async function removeOutliers<D extends DType>(
  points: NDArray<D>,
  options: OutlierOptions = {},
): Promise<Inliers<Coordinate<D>>> {
  using work = new Workspace("removeOutliers");
  const cloud = borrowCloud(work, "points", points);
  const settings = outlierSettings(work.operation, options);
  const tree = await buildTree(work.operation, cloud);
  const stays = await ("radius" in settings
    ? judgeByCount(work, tree, settings)
    : judgeByDistance(work, tree, settings));
  const indices = await placesOfNonzero(stays);
  return { points: work.result(take(cloud, indices, { axis: 0 })), indices: work.result(indices) };
}
