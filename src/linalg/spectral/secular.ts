/**
 * The second half of a merge: the eigenvalues are the roots of `1 / rho + sum(weight² / (pole - x))`, one after each
 * pole. The eigenvectors come from the weights for which those roots are exact, which keeps them orthogonal however close
 * the roots lie (Gu and Eisenstat, SIAM J. Matrix Anal. Appl. 16(1), 1995).
 */
import type { Int, Thread } from "../../compiler/language.js";
import { matrixKernel } from "../matrix.js";
import type { Matrices, Reals } from "../scalars.js";
import { type Fields, REAL, WHOLE } from "./deflate.js";

/** Five are usual. Even plain bisection would end within this many. */
const MOST_STEPS = 100;
/** Long sums are made in runs of this many, which rounds less. */
const RUN = 256;

const constants = { REAL, WHOLE, MOST_STEPS, RUN };
type Merging = Thread & typeof constants;

/** A pole less a root. */
function gapTo(k: Merging, reals: Fields, merge: number, pole: number, root: number): number {
  return (
    reals.get(merge, k.REAL.pole, pole) - reals.get(merge, k.REAL.base, root) - reals.get(merge, k.REAL.offset, root)
  );
}

/** The sums of `weight² / gap` and of its derivative over some poles. */
function sumTerms(
  k: Merging,
  reals: Fields,
  [merge, begin, end]: readonly number[],
  base: number,
  offset: number,
): number[] {
  let totals = [k.cast(reals.dtype, 0), k.cast(reals.dtype, 0)];
  for (let first = begin; first < end; first += k.RUN) {
    let [value, slope] = [k.cast(reals.dtype, 0), k.cast(reals.dtype, 0)];
    for (const place of k.spread(first, Math.min(first + k.RUN, end))) {
      const weight = reals.get(merge, k.REAL.weight, place);
      const ratio = weight / (reals.get(merge, k.REAL.pole, place) - base - offset);
      value += weight * ratio;
      slope += ratio * ratio;
    }
    totals = k.add(totals, [value, slope]);
  }
  return totals;
}

const options = { constants, helpers: { gapTo, sumTerms } };

/** Each step fits a pole to either side's sum, and solves that model, within a bracket that only shrinks. */
export const findRoots = matrixKernel(function findRoots(k, reals: Fields, wholes: Fields) {
  const [merge, root] = k.index;
  const count = wholes.get(merge, k.WHOLE.tally, 0);
  const [rho, epsilon] = [reals.get(merge, k.REAL.rho, 0), k.epsilon(reals.dtype)];
  let base = reals.get(merge, k.REAL.pole, root);
  // The root is `distance` from its base, to the right or to the left.
  let [direction, distance] = [k.cast(reals.dtype, 1), k.cast(reals.dtype, 0)];
  if (root < count) {
    const isLast = root === count - 1;
    const next = reals.get(merge, k.REAL.pole, Math.min(root + 1, count - 1));
    const width = isLast ? 4 * rho : next - base;
    distance = width / 2;
    let [low, high] = [distance * epsilon ** 4, distance];
    for (let step = 0; step < k.MOST_STEPS; step++) {
      const [before, after] = [
        [0, root + 1],
        [root + 1, count],
      ].map((range) => k.sumTerms(reals, [merge, ...range], base, direction * distance));
      const value = 1 / rho + before[0] + after[0];
      if (step === 0 && value < 0 && !isLast) [base, direction] = [next, -1];
      if (direction * value < 0) low = distance;
      else high = distance;

      const [nearSlope, farSlope] = direction > 0 ? [before[1], after[1]] : [after[1], before[1]];
      const [near, far] = [distance * nearSlope, (width - distance) * farSlope];
      const rest = direction * value + near - far;
      const [nearWeight, farWeight, restWeight] = [near * distance, far * (width - distance), rest * width];
      const sum = restWeight + nearWeight + farWeight;
      const radical = Math.sqrt((restWeight - nearWeight + farWeight) ** 2 + 4 * nearWeight * farWeight);
      const modelled = sum > 0 ? width * ((2 * nearWeight) / (sum + radical)) : (sum - radical) / (2 * rest);
      const isInside = modelled >= low && modelled <= high;
      const isClose =
        Math.abs(value) <= 4 * epsilon * (1 / rho + after[0] - before[0]) || high - low <= 2 * epsilon * high;
      if (isInside) distance = modelled;
      else if (!isClose) distance = Math.sqrt(low) * Math.sqrt(high);
      if (isClose) break;
    }
  }
  reals.set(merge, k.REAL.base, root, base);
  reals.set(merge, k.REAL.offset, root, direction * distance);
}, options);

export const findExactWeights = matrixKernel(function findExactWeights(k, reals: Fields, wholes: Fields) {
  const [merge, pole] = k.index;
  const count = wholes.get(merge, k.WHOLE.tally, 0);
  if (pole >= count) return;
  const own = reals.get(merge, k.REAL.pole, pole);
  // Roots and poles interlace, so each of these ratios is below 1 and the product never overflows.
  let product = -k.gapTo(reals, merge, pole, count - 1) / reals.get(merge, k.REAL.rho, 0);
  for (let root = 0; root < count - 1; root++) {
    product *= k.gapTo(reals, merge, pole, root) / (own - reals.get(merge, k.REAL.pole, root < pole ? root : root + 1));
  }
  const size = Math.sqrt(Math.abs(product));
  reals.set(merge, k.REAL.exactWeight, pole, reals.get(merge, k.REAL.weight, pole) < 0 ? -size : size);
}, options);

/** Puts all eigenvalues in ascending order, and finds the length of each root's vector. */
export const rankRoots = matrixKernel(function rankRoots(k, reals: Fields, wholes: Fields, values: Reals) {
  const [merge, root] = k.index;
  const count = wholes.get(merge, k.WHOLE.tally, 0);
  const valueAt = (place: number): number =>
    reals.get(merge, k.REAL.base, place) + reals.get(merge, k.REAL.offset, place);
  const own = valueAt(root);
  let rank = 0;
  for (const rival of k.spread(root)) rank += k.int32(valueAt(rival) <= own);
  for (const rival of k.spread(root + 1, reals.shape[2])) rank += k.int32(valueAt(rival) < own);
  values.set(merge, rank, own);
  wholes.set(merge, k.WHOLE.rootAt, rank, root);

  let total = k.cast(reals.dtype, 0);
  for (let first = 0; first < count && root < count; first += k.RUN) {
    let squared = k.cast(reals.dtype, 0);
    for (const pole of k.spread(first, Math.min(first + k.RUN, count))) {
      squared += (reals.get(merge, k.REAL.exactWeight, pole) / k.gapTo(reals, merge, pole, root)) ** 2;
    }
    total += squared;
  }
  reals.set(merge, k.REAL.scale, root, root < count ? 1 / Math.sqrt(total) : 0);
}, options);

/** A row for each eigenvalue from the one at `first` on: how much of each half's eigenvectors its own takes. */
export const writeMixtures = matrixKernel(function writeMixtures(
  k,
  reals: Fields,
  wholes: Fields,
  first: Int,
  mixtures: Matrices,
) {
  const [merge, row, pole] = k.index;
  const count = wholes.get(merge, k.WHOLE.tally, 0);
  const root = wholes.get(merge, k.WHOLE.rootAt, first + row);
  let share = k.cast(reals.dtype, root === pole ? 1 : 0);
  if (root < count && pole < count) {
    share =
      (reals.get(merge, k.REAL.exactWeight, pole) / k.gapTo(reals, merge, pole, root)) *
      reals.get(merge, k.REAL.scale, root);
  }
  mixtures.set(merge, row, wholes.get(merge, k.WHOLE.source, pole), share);
}, options);

export const undoRotations = matrixKernel(function undoRotations(k, reals: Fields, wholes: Fields, mixtures: Matrices) {
  const [merge, row] = k.index;
  for (let turn = wholes.get(merge, k.WHOLE.tally, 1) - 1; turn >= 0; turn--) {
    const [cosine, sine] = [k.REAL.cosine, k.REAL.sine].map((field) => reals.get(merge, field, turn));
    const columns = [k.WHOLE.rotated, k.WHOLE.rotatedInto].map((field) => wholes.get(merge, field, turn));
    const [solved, kept] = columns.map((column) => k.realOf(mixtures.get(merge, row, column)));
    mixtures.set(merge, row, columns[0], cosine * solved + sine * kept);
    mixtures.set(merge, row, columns[1], cosine * kept - sine * solved);
  }
}, options);
