/** Functions that pick each element from one of several operands. */
import { type DType, integerRange, isInexact } from "../../dtype.js";
import type { NDArray } from "../ndarray.js";
import type { Common } from "../promotion.js";
import { Workspace } from "../workspace.js";
import { truthOf } from "./logic.js";
import type { ArrayOrScalar, ElementwiseOptions, Result } from "./signatures.js";
import { type Elements, Ufunc } from "./ufunc.js";

function pick<Value>(_: Elements, condition: boolean, x: Value, y: Value): Value {
  return condition ? x : y;
}

const picker = /* @__PURE__ */ new Ufunc("where", ["condition", "x", "y"], {
  rule: "same",
  flags: 1,
  real: pick,
  complex: pick,
});

/** `x` where the condition is not zero, and `y` elsewhere. */
export function where<
  X extends ArrayOrScalar,
  Y extends ArrayOrScalar,
  Out extends DType = never,
  Asked extends DType = never,
>(condition: ArrayOrScalar, x: X, y: Y, options?: ElementwiseOptions<Out, Asked>): Result<Out, Asked, Common<X, Y>> {
  using work = new Workspace("where");
  const operands = picker.operands(work, [condition, x, y], options);
  operands[0] = truthOf(work, operands[0]);
  const dtype = picker.typeFor(operands, options);
  return picker.run(work, operands, dtype, options?.out) as Result<Out, Asked, Common<X, Y>>;
}

const clipper = /* @__PURE__ */ new Ufunc("clip", ["a", "min", "max"], {
  rule: "same",
  real: (_: Elements, a: number, min: number, max: number) => Math.min(Math.max(a, min), max),
});

type Bounded<A, Limit> = Limit extends null ? Common<A, A> : Common<A, Limit>;
type Clipped<A, Min, Max> = Bounded<NDArray<Bounded<A, Min>>, Max>;

/** `minimum(maximum(a, min), max)`. A bound of `null` is none. */
export function clip<
  A extends ArrayOrScalar,
  Min extends ArrayOrScalar | null,
  Max extends ArrayOrScalar | null,
  Out extends DType = never,
  Asked extends DType = never,
>(a: A, min: Min, max: Max, options?: ElementwiseOptions<Out, Asked>): Result<Out, Asked, Clipped<A, Min, Max>> {
  using work = new Workspace("clip");
  // A boolean has no say in the dtype, so it stands in for a missing bound until that is known.
  const operands = clipper.operands(work, [a, min === null || min, max === null || max], options);
  const dtype = clipper.typeFor(operands, options);
  const [least, greatest] = isInexact(dtype) ? [-Infinity, Infinity] : integerRange(dtype);
  const isNumber = (bound: unknown): bound is number => typeof bound === "number" || typeof bound === "bigint";
  // As in NumPy, a bound need not fit the dtype if it clips nothing.
  if (min === null || (isNumber(min) && min < least)) operands[1] = least;
  if (max === null || (isNumber(max) && max > greatest)) operands[2] = greatest;
  return clipper.run(work, operands, dtype, options?.out) as Result<Out, Asked, Clipped<A, Min, Max>>;
}
