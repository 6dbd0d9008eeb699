/**
 * The first half of a merge. Two solved halves and the entry that coupled them are `diag(poles) + rho z zᵀ` in the basis
 * of their eigenvectors. Poles whose weight in z is negligible, or can be rotated into a neighbour's, are solved already.
 */
import type { In, Int } from "../../compiler/language.js";
import type { FloatType } from "../../dtype.js";
import { matrixKernel } from "../matrix.js";
import type { Matrices, Reals } from "../scalars.js";

/** For each merge: a row of `length` entries for each field. */
export interface Fields {
  readonly dtype: FloatType | "int32";
  readonly shape: readonly [merges: number, fields: number, length: number];
  get(merge: number, field: number, place: number): number;
  set(merge: number, field: number, place: number, value: number): void;
}

function numbered<const Names extends readonly string[]>(names: Names): Record<Names[number], number> {
  return Object.fromEntries(names.map((name, row) => [name, row])) as Record<Names[number], number>;
}

/** A root is kept as an offset from the nearer pole, its base, since their difference must be exact. */
export const REAL = numbered([
  "sortedPole",
  "sortedWeight",
  "pole",
  "weight",
  "cosine",
  "sine",
  "base",
  "offset",
  "exactWeight",
  "scale",
  "rho",
]);
/** `source` is the half's eigenvector behind a pole. `tally` holds the numbers of poles that are left, and of rotations. */
export const WHOLE = numbered(["sortedSource", "source", "rotated", "rotatedInto", "rootAt", "tally"]);

/** `coupling` has the entry after each leaf, and `leaves` of them make a half. */
export const sortPoles = matrixKernel(
  function sortPoles(
    k,
    values: Reals,
    vectors: Matrices,
    coupling: In<FloatType>,
    leaves: Int,
    reals: Fields,
    wholes: Fields,
  ) {
    const [merge, source] = k.index;
    const half = values.shape[1];
    const side = k.int32(source >= half);
    const own = source - side * half;
    const pole = values.get(2 * merge + side, own);
    let [low, high] = [0, half];
    while (low < high) {
      const middle = (low + high) >> 1;
      const rival = values.get(2 * merge + 1 - side, middle);
      if (rival < pole || (rival === pole && side === 1)) low = middle + 1;
      else high = middle;
    }
    const entry = coupling[(2 * merge + 1) * leaves - 1];
    const edge = k.realOf(vectors.get(2 * merge + side, own, side === 0 ? half - 1 : 0));
    reals.set(merge, k.REAL.sortedPole, own + low, pole);
    reals.set(merge, k.REAL.sortedWeight, own + low, (side === 1 && entry < 0 ? -edge : edge) * Math.SQRT1_2);
    wholes.set(merge, k.WHOLE.sortedSource, own + low, source);
    if (source === 0) reals.set(merge, k.REAL.rho, 0, 2 * Math.abs(entry));
  },
  { constants: { REAL, WHOLE } },
);

/** Lists the poles that are left from the front, in ascending order, and the solved ones from the back. */
export const deflate = matrixKernel(
  function deflate(k, reals: Fields, wholes: Fields) {
    const [merge] = k.index;
    const { REAL, WHOLE } = k;
    const length = reals.shape[2];
    const [rho, tolerance] = [reals.get(merge, REAL.rho, 0), k.epsilon(reals.dtype)];
    const entryAt = (place: number) => ({
      pole: reals.get(merge, REAL.sortedPole, place),
      weight: reals.get(merge, REAL.sortedWeight, place),
      source: wholes.get(merge, WHOLE.sortedSource, place),
    });
    const put = (place: number, { pole, weight, source }: ReturnType<typeof entryAt>): void => {
      reals.set(merge, REAL.pole, place, pole);
      reals.set(merge, REAL.weight, place, weight);
      wholes.set(merge, WHOLE.source, place, source);
    };

    let [left, solved, rotations, isHolding] = [0, 0, 0, false];
    let held = entryAt(0);
    for (let place = 0; place < length; place++) {
      const next = entryAt(place);
      if (rho * Math.abs(next.weight) <= tolerance) {
        put(length - ++solved, next);
        continue;
      }
      const squared = held.weight * held.weight + next.weight * next.weight;
      const gap = next.pole - held.pole;
      if (isHolding && Math.abs(gap * held.weight * next.weight) <= tolerance * squared) {
        const weight = Math.sqrt(squared);
        const [cosine, sine] = [next.weight / weight, held.weight / weight];
        reals.set(merge, REAL.cosine, rotations, cosine);
        reals.set(merge, REAL.sine, rotations, sine);
        wholes.set(merge, WHOLE.rotated, rotations, held.source);
        wholes.set(merge, WHOLE.rotatedInto, rotations++, next.source);
        put(length - ++solved, { ...held, pole: held.pole + sine * sine * gap });
        held = { pole: Math.max(next.pole - sine * sine * gap, held.pole), weight, source: next.source };
      } else {
        if (isHolding) put(left++, held);
        [held, isHolding] = [next, true];
      }
    }
    if (isHolding) put(left++, held);
    wholes.set(merge, WHOLE.tally, 0, left);
    wholes.set(merge, WHOLE.tally, 1, rotations);
  },
  { constants: { REAL, WHOLE } },
);
