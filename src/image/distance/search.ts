/**
 * The nearest site along one axis. Its place never moves backwards along a line, so it is found for a few voxels first,
 * and those between them search only between their answers. Unlike a lower envelope, that gives a line many threads.
 */
import { libraryKernel } from "../../array/kernel.js";
import type { Bound, Float, In, Int, Out, Thread } from "../../compiler/language.js";
import type { DType, FloatType } from "../../dtype.js";
import { ravelIndex } from "../volume.js";

/** Each round searches from this many times more voxels than the one before. */
export const REFINEMENT = 8;
/** The cost where there is no site. It is finite, since WebGPU need not compute with infinities. */
export const FAR = 1e37;

const constants = {
  REFINEMENT,
  FAR,
  axis: 0,
  /** What the source holds: the squared distances of earlier passes, or an image whose zeros or non-zeros are the sites. */
  sites: "costs" as "costs" | "zeros" | "labels",
  float: "float32" as FloatType,
  hasLabels: false,
  isLast: false,
  storesQuads: false,
};

type Volume = In<DType, 3>;
/** The places that the round before found, -1 on a line without sites. Empty in the first round. */
type Coarser = In<"int32", 3>;
type Walker = Thread & typeof constants & Bound<{ ravelIndex: typeof ravelIndex }>;
type Searcher = Walker & Bound<{ flatIndexAt: typeof flatIndexAt; costAt: typeof costAt; bracket: typeof bracket }>;

/** Of a place on this thread's line. */
function flatIndexAt(k: Walker, { shape }: Volume, place: number): number {
  const start = k.ravelIndex(
    k.index.map((own, axis) => (axis === k.axis ? 0 : own)),
    shape,
  );
  return start + place * [shape[1] * shape[2], shape[2], 1][k.axis];
}

function costAt(k: Walker & Bound<{ flatIndexAt: typeof flatIndexAt }>, source: Volume, place: number): number {
  const value = source[k.flatIndexAt(source, place)];
  return k.sites === "costs" ? value : k.cast(k.float, (value === 0) === (k.sites === "zeros") ? 0 : k.FAR);
}

/** The least and greatest place that can be nearest between two voxels of the round before. */
function bracket(
  k: Walker & Bound<{ flatIndexAt: typeof flatIndexAt }>,
  source: Volume,
  coarser: Coarser,
  before: number,
): [number, number] {
  if (coarser.length === 0) return [0, source.shape[k.axis] - 1];
  const after = Math.min(before + 1, coarser.shape[k.axis] - 1);
  const [first, second] = [before, after].map((place) => coarser[k.flatIndexAt(coarser, place)]);
  // Rounding may swap two answers that are all but equally good.
  return [Math.min(first, second), Math.max(first, second)];
}

/** The least cost from `position`, and the lowest place that gives it or -1. It stops once no site can be nearer. */
function searchOutwards(
  k: Searcher,
  source: Volume,
  coarser: Coarser,
  position: number,
  weight: number,
): [number, number] {
  if (k.costAt(source, position) === 0) return [0, position];
  const [low, high] = k.bracket(source, coarser, k.index[k.axis] >> Math.log2(k.REFINEMENT));
  if (low < 0) return [k.FAR, -1];

  let [least, nearest] = [k.cast(k.float, k.FAR / 2), -1];
  const farthest = Math.max(position - low, high - position);
  for (let reach = Math.max(low - position, position - high, 0); reach <= farthest; reach++) {
    const along = k.cast(k.float, reach) ** 2 * weight;
    if (along > least) break;
    const [left, right] = [position - reach, position + reach];
    const [leftCost, rightCost] = [Math.max(left, low), Math.min(right, high)].map(
      (place) => k.costAt(source, place) + along,
    );
    if (right <= high && rightCost < least) [least, nearest] = [rightCost, right];
    if (left >= low && leftCost <= least) [least, nearest] = [leftCost, left];
  }
  return [nearest < 0 ? k.FAR : least, nearest];
}

/** What a voxel's cost is stored as. */
function finished(k: Walker, cost: number, unit: number): number {
  return !k.isLast ? cost : cost < k.FAR / 2 ? Math.sqrt(cost) * unit : Infinity;
}

function labelAt(k: Searcher, labels: Volume, place: number, isNear: boolean): number {
  const label = labels[k.flatIndexAt(labels, Math.max(place, 0))];
  return isNear ? label : 0;
}

const options = { constants, helpers: { ravelIndex, flatIndexAt, costAt, bracket, searchOutwards, finished, labelAt } };

export const searchSparsely = libraryKernel(function searchSparsely(
  k,
  source: Volume,
  coarser: Coarser,
  weight: Float,
  step: Int,
  places: Out<"int32", 3>,
) {
  const index = k.index[k.axis];
  const position = index === places.shape[k.axis] - 1 ? source.shape[k.axis] - 1 : index * step;
  places[k.flatIndexAt(places, index)] = k.searchOutwards(source, coarser, position, weight)[1];
}, options);

/** The last round on a CPU, whose lanes pass over the sites together. */
export const searchEverywhere = libraryKernel(function searchEverywhere(
  k,
  source: Volume,
  coarser: Coarser,
  [weight, unit, limit]: readonly Float[],
  labels: Volume,
  costs: Out,
  nearestLabels: Out,
) {
  const i = k.flatIndexAt(source, k.index[k.axis]);
  const [cost, place] = k.searchOutwards(source, coarser, k.index[k.axis], weight);
  if (k.hasLabels) nearestLabels[i] = k.labelAt(labels, place, cost <= limit);
  if (!k.hasLabels || !k.isLast) costs[i] = k.finished(cost, unit);
}, options);

/** The last round on a GPU. A thread takes all the voxels of a bracket, so each load serves them all and none waits for another. */
export const searchByRuns = libraryKernel(function searchByRuns(
  k,
  source: Volume,
  coarser: Coarser,
  [weight, unit, limit]: readonly Float[],
  labels: Volume,
  costs: Out,
  nearestLabels: Out,
) {
  const run = k.unroll(k.REFINEMENT);
  const first = k.index[k.axis] * k.REFINEMENT;
  const [low, high] = k.bracket(source, coarser, k.index[k.axis]);
  const least = run.map(() => k.cast(k.float, k.FAR));
  const nearest = run.map(() => k.int32(-1));
  for (let start = Math.max(low, 0); start <= high; start += 4) {
    const places = k.unroll(4).map((ahead) => Math.min(start + ahead, high));
    const found = places.map((place) => k.costAt(source, place));
    for (const [ahead, place] of places.entries()) {
      for (const step of run) {
        const cost = found[ahead] + (k.cast(k.float, first - place) + step) ** 2 * weight;
        if (cost < least[step]) [least[step], nearest[step]] = [cost, place];
      }
    }
  }

  const results = least.map((cost) => k.finished(cost, unit));
  const storesCosts = !k.hasLabels || !k.isLast;
  if (storesCosts && k.storesQuads) {
    for (const step of [0, 4]) k.store4(costs, k.flatIndexAt(source, first + step), results.slice(step, step + 4));
  }
  for (const step of run) {
    if (first + step >= source.shape[k.axis]) continue;
    const i = k.flatIndexAt(source, first + step);
    if (k.hasLabels) nearestLabels[i] = k.labelAt(labels, nearest[step], least[step] <= limit);
    if (storesCosts && !k.storesQuads) costs[i] = results[step];
  }
}, options);
