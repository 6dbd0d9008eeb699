import type { NDArray } from "../../array/ndarray.js";
import { type Inexact, inexactType, type RealOf, realTypeOf } from "../../array/promotion.js";
import { Workspace } from "../../array/workspace.js";
import type { DType, FloatType } from "../../dtype.js";
import { copyAsBatch, handOut, requireSquare, transposed } from "../arguments.js";
import { Matrix, matrixKernel } from "../matrix.js";
import { checkFinite } from "../normalize.js";
import type { Matrices, Reals, Vectors } from "../scalars.js";
import { Verdict } from "../verdict.js";
import { factorLu } from "./lu.js";

/** The running product is held within this many doublings of 1, with its powers of two counted aside. */
const RANGE = 32;

const multiplyPivots = matrixKernel(
  function multiplyPivots(
    k,
    columns: Matrices,
    pivots: Vectors<number>,
    gains: Reals,
    values: Vectors,
    logarithms: Reals,
  ) {
    const [matrix] = k.index;
    const step = k.cast(logarithms.dtype, 2 ** k.RANGE);
    let [product, steps] = [k.asElement(columns.dtype, 1), 0];
    const inRange = (given: typeof product): typeof product => {
      let value = given;
      for (; k.roughSize(value) > step && Number.isFinite(k.roughSize(value)); steps++)
        value = k.times(value, 1 / step);
      for (; k.roughSize(value) < 1 / step && k.roughSize(value) > 0; steps--) value = k.times(value, step);
      return value;
    };
    for (let turn = 0; turn < columns.shape[1]; turn++) {
      const pivot = k.times(columns.get(matrix, turn, turn), pivots.get(matrix, turn) === turn + 1 ? 1 : -1);
      product = inRange(k.times(product, inRange(pivot)));
      product = inRange(k.times(product, k.realOf(inRange(k.asElement(columns.dtype, 1 / gains.get(matrix, turn))))));
    }
    if (k.isLogarithm) {
      const size = Math.sqrt(k.squaredSize(product));
      logarithms.set(matrix, 0, Math.log(size) + steps * Math.log(step));
      if (size > 0) product = k.over(product, size);
    } else {
      for (let left = Math.abs(steps); left > 0; left--) product = k.times(product, steps > 0 ? step : 1 / step);
    }
    values.set(matrix, 0, k.fromParts(k.partsOf(product).map((part) => (part === 0 ? 0 : part))));
  },
  { constants: { RANGE, isLogarithm: false } },
);

async function determinants(work: Workspace, a: NDArray, isLogarithm: boolean): Promise<[NDArray, NDArray<FloatType>]> {
  const view = requireSquare(work, a);
  const batch = view.shape.slice(0, -2);
  const verdict = new Verdict(work, batch);
  const transposes = copyAsBatch(work, transposed(view), batch, inexactType(view.dtype));
  checkFinite(work, Matrix.of(transposes), verdict);
  const { columns, pivots, gains } = factorLu(work, transposes);
  const [values, logarithms] = [
    work.empty([columns.batch, 1], columns.dtype),
    work.empty([columns.batch, 1], realTypeOf(columns)),
  ];
  multiplyPivots.with({ isLogarithm }).launch([columns.batch], columns, pivots, gains, values, logarithms);
  await verdict.requireSound();
  return [values, logarithms];
}

/**
 * The determinant of each matrix. That of a large one may overflow, where `slogdet` does not. NaN or infinity rejects
 * with a `LinAlgError`.
 */
export async function det<A extends DType>(a: NDArray<A>): Promise<NDArray<Inexact<A>>> {
  using work = new Workspace("det");
  const [values] = await determinants(work, a, false);
  return handOut(work, values, a.shape.slice(0, -2));
}

/** What `slogdet` gives. */
export interface Slogdet<D extends DType = DType> {
  /** 1, -1 or 0, or for complex matrices a number of magnitude 1. */
  readonly sign: NDArray<D>;
  /** The natural logarithm of the determinant's absolute value. */
  readonly logabsdet: NDArray<RealOf<D>>;
}

/**
 * The sign of each determinant, which may be complex, and the natural logarithm of its absolute value. A determinant of
 * 0 gives 0 and -Infinity. NaN or infinity rejects with a `LinAlgError`.
 */
export async function slogdet<A extends DType>(a: NDArray<A>): Promise<Slogdet<Inexact<A>>> {
  using work = new Workspace("slogdet");
  const [sign, logabsdet] = await determinants(work, a, true);
  const batch = a.shape.slice(0, -2);
  return { sign: handOut(work, sign, batch), logabsdet: handOut(work, logabsdet, batch) };
}
