/** Jacobi's rotations for small matrices, one to a thread. Those of up to four rows stay in its registers. */
import type { NDArray } from "../../array/ndarray.js";
import { realTypeOf } from "../../array/promotion.js";
import type { Workspace } from "../../array/workspace.js";
import type { Bound, Int, Out } from "../../compiler/language.js";
import type { DType, FloatType } from "../../dtype.js";
import { Matrix, matrixKernel } from "../matrix.js";
import type { Arithmetic, Matrices, Reals, Scalar } from "../scalars.js";
import { FAULT, noteFault, type Verdict } from "../verdict.js";

export const MOST_JACOBI = 16;
const MOST_UNROLLED = 4;
/** Ten are the most that are seen. */
const MOST_SWEEPS = 40;

const constants = { capacity: 1, MOST_UNROLLED, MOST_SWEEPS, FAULT };
type Rotating = Arithmetic & typeof constants;

/** A loop that is unrolled for the smallest matrices, which keeps their entries in registers. */
function repeat(k: Rotating, begin: number, end: number, body: (i: number) => void): void {
  if (k.capacity <= k.MOST_UNROLLED) for (const i of k.unroll(end).slice(begin)) body(i);
  else for (let i = begin; i < end; i++) body(i);
}

type Repeating = Rotating & Bound<{ repeat: typeof repeat }>;

interface Rotation {
  readonly cosine: number;
  readonly sine: Scalar;
  /** What it moves from the first diagonal entry to the second. */
  readonly shift: number;
}

/** The smaller rotation that clears the off-diagonal entry of a Hermitian matrix of two rows. */
function rotationFor(k: Rotating, first: number, second: number, entry: Scalar): Rotation {
  const [half, squared] = [(second - first) / 2, k.squaredSize(entry)];
  const hypotenuse = Math.sqrt(half * half + squared);
  const inverse = 1 / (half + (half < 0 ? -hypotenuse : hypotenuse));
  const shift = squared * inverse;
  const cosine = 1 / Math.sqrt(1 + shift * inverse);
  return { cosine, sine: k.times(entry, cosine * inverse), shift };
}

/** A thread's own square matrix. */
function square(k: Repeating, dtype: DType, size: number, at: (row: number, column: number) => Scalar) {
  const entries = k.local(dtype, k.capacity * k.capacity) as unknown as Scalar[];
  const get = (row: number, column: number): Scalar => entries[row * k.capacity + column];
  const set = (row: number, column: number, value: Scalar): void => {
    entries[row * k.capacity + column] = value;
  };
  k.repeat(0, size, (row) => k.repeat(0, size, (column) => set(row, column, at(row, column))));
  const rotateRows = (p: number, q: number, { cosine, sine }: Rotation): void =>
    k.repeat(0, size, (column) => {
      const [upper, lower] = [get(p, column), get(q, column)];
      set(p, column, k.minus(k.times(upper, cosine), k.times(sine, lower)));
      set(q, column, k.plus(k.times(lower, cosine), k.times(k.conj(sine), upper)));
    });
  return { get, set, rotateRows };
}

/** Offers every pair to `rotate`, until it has declined them all. False if that does not happen. */
function sweep(k: Repeating, size: number, rotate: (p: number, q: number) => boolean): boolean {
  let isSettled = false;
  for (let done = 0; done < k.MOST_SWEEPS && !isSettled; done++) {
    isSettled = true;
    k.repeat(0, size, (p) =>
      k.repeat(p + 1, size, (q) => {
        if (rotate(p, q)) isSettled = false;
      }),
    );
  }
  return isSettled;
}

function rankOf(k: Repeating, size: number, own: number, keyAt: (i: number) => number): number {
  let rank = 0;
  k.repeat(0, size, (rival) => {
    rank += k.int32(keyAt(rival) < keyAt(own) || (keyAt(rival) === keyAt(own) && rival < own));
  });
  return rank;
}

const options = { constants, helpers: { repeat, rotationFor, square, sweep, rankOf, noteFault } };

const rotateHermitian = matrixKernel(function rotateHermitian(
  k,
  a: Matrices,
  values: Reals,
  vectors: Matrices,
  parts: Int,
  faults: Out<"int32">,
) {
  const [matrix] = k.index;
  const size = k.capacity <= k.MOST_UNROLLED ? k.capacity : a.shape[1];
  const own = k.square(a.dtype, size, (row, column) => a.get(matrix, row, column));
  const basis = k.square(a.dtype, size, (row, column) => (row === column ? 1 : 0));
  const valueAt = (i: number): number => k.realOf(own.get(i, i));
  const isSettled = k.sweep(size, (p, q) => {
    const [first, second, entry] = [valueAt(p), valueAt(q), own.get(p, q)];
    // The floor is far below the rounding of a normalised matrix, and keeps squares from underflowing.
    const epsilon = k.epsilon(a.dtype);
    if (k.squaredSize(entry) <= (epsilon * epsilon * Math.max(Math.abs(first * second), epsilon * epsilon)) / 4)
      return false;
    const rotation = k.rotationFor(first, second, entry);
    own.rotateRows(p, q, rotation);
    basis.rotateRows(p, q, rotation);
    for (const turned of [p, q]) k.repeat(0, size, (row) => own.set(row, turned, k.conj(own.get(turned, row))));
    own.set(p, p, first - rotation.shift);
    own.set(q, q, second + rotation.shift);
    own.set(p, q, 0);
    own.set(q, p, 0);
    return true;
  });
  if (!isSettled) k.noteFault(faults, k.FAULT.unconverged, (matrix / parts) | 0);
  k.repeat(0, size, (row) => {
    const rank = k.rankOf(size, row, valueAt);
    values.set(matrix, rank, valueAt(row));
    k.repeat(0, size, (column) => vectors.set(matrix, rank, column, basis.get(row, column)));
  });
}, options);

const rotateRows = matrixKernel(function rotateRows(
  k,
  a: Matrices,
  values: Reals,
  left: Matrices,
  right: Matrices,
  faults: Out<"int32">,
) {
  const [matrix] = k.index;
  const size = k.capacity <= k.MOST_UNROLLED ? k.capacity : a.shape[1];
  const own = k.square(a.dtype, size, (row, column) => a.get(matrix, row, column));
  const basis = k.square(a.dtype, size, (row, column) => (row === column ? 1 : 0));
  const overlap = (p: number, q: number): Scalar => {
    let sum = k.asElement(a.dtype, 0);
    k.repeat(0, size, (column) => {
      sum = k.plus(sum, k.times(own.get(p, column), k.conj(own.get(q, column))));
    });
    return sum;
  };
  const isSettled = k.sweep(size, (p, q) => {
    const [first, second, entry] = [k.realOf(overlap(p, p)), k.realOf(overlap(q, q)), overlap(p, q)];
    const epsilon = k.epsilon(a.dtype);
    const isNothing = Math.min(first, second) < epsilon * epsilon * 1e-2;
    if (isNothing || k.roughSize(entry) <= 2 * epsilon * Math.sqrt(size * first) * Math.sqrt(second)) return false;
    const unit = 1 / (first + second);
    const rotation = k.rotationFor(first * unit, second * unit, k.times(entry, unit));
    own.rotateRows(p, q, rotation);
    basis.rotateRows(p, q, rotation);
    return true;
  });
  if (!isSettled) k.noteFault(faults, k.FAULT.unconverged, matrix);
  const lengths = k.local(k.realType(a.dtype), k.capacity);
  k.repeat(0, size, (row) => {
    lengths[row] = Math.sqrt(k.realOf(overlap(row, row)));
  });
  k.repeat(0, size, (row) => {
    const rank = k.rankOf(size, row, (i) => -lengths[i]);
    values.set(matrix, rank, lengths[row]);
    k.repeat(0, size, (column) => {
      left.set(matrix, rank, column, basis.get(row, column));
      right.set(matrix, rank, column, own.get(row, column));
    });
  });
}, options);

function capacityFor({ rows }: Matrix): number {
  return rows <= MOST_UNROLLED ? rows : rows <= 8 ? 8 : MOST_JACOBI;
}

/** `a = vectorsᴴ diag(values) vectors`, with the values ascending. */
export interface Spectrum {
  readonly values: NDArray<FloatType>;
  readonly vectors: NDArray;
}

/** Of normalised Hermitian matrices, each run of `parts` of which came from one matrix of the caller's. */
export function jacobiEigen(work: Workspace, a: Matrix, verdict: Verdict, parts = 1): Spectrum {
  const [values, vectors] = [work.empty([a.batch, a.rows], realTypeOf(a)), work.empty(a.shape, a.dtype)];
  rotateHermitian
    .with({ capacity: capacityFor(a) })
    .launch([a.batch], a, values, Matrix.of(vectors), parts, verdict.slots);
  return { values, vectors };
}

/** Of normalised square matrices: `a = leftᴴ right`, where the rows of `right` are orthogonal and as long as the values. */
export function jacobiSingular(
  work: Workspace,
  a: Matrix,
  verdict: Verdict,
): { values: NDArray<FloatType>; left: NDArray; right: NDArray } {
  const values = work.empty([a.batch, a.rows], realTypeOf(a));
  const [left, right] = [work.empty(a.shape, a.dtype), work.empty(a.shape, a.dtype)];
  rotateRows
    .with({ capacity: capacityFor(a) })
    .launch([a.batch], a, values, Matrix.of(left), Matrix.of(right), verdict.slots);
  return { values, left, right };
}
