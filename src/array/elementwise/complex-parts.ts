import { type Complex, type DType, isComplex, partType } from "../../dtype.js";
import type { NDArray } from "../ndarray.js";
import { View } from "../view.js";
import { ANY_ARRAY, Workspace } from "../workspace.js";
import type { Part } from "./signatures.js";
import { type Elements, unary } from "./ufunc.js";

function partOf({ storage, dtype, shape, strides, offset }: View, part: 0 | 1): View {
  const doubled = strides.map((stride) => 2 * stride);
  return new View(storage, partType(dtype), shape, doubled, 2 * offset + part);
}

/** A view of the real parts. */
export function real<D extends DType>(a: NDArray<D>): NDArray<Part<D>> {
  const view = new Workspace("real").view("a", a, ANY_ARRAY);
  return a.viewing(isComplex(view.dtype) ? partOf(view, 0) : view) as NDArray<Part<D>>;
}

/** A view of the imaginary parts, or new zeros for a real array. */
export function imag<D extends DType>(a: NDArray<D>): NDArray<Part<D>> {
  using work = new Workspace("imag");
  const view = work.view("a", a, ANY_ARRAY);
  const parts = isComplex(view.dtype) ? a.viewing(partOf(view, 1)) : work.result(work.zeros(view.shape, view.dtype));
  return parts as NDArray<Part<D>>;
}

/** The complex conjugate. Real numbers keep their value. */
export const conj = /* @__PURE__ */ unary("conj", {
  rule: "numeric",
  real: (_: Elements, a: number) => a,
  complex: (_: Elements, a: Complex) => ({ re: a.re, im: -a.im }),
});

/** The argument of a complex number, in radians from -π to π. */
export const angle = /* @__PURE__ */ unary("angle", {
  rule: "inexactPart",
  real: (_: Elements, a: number) => Math.atan2(0, a),
  complex: (_: Elements, a: Complex) => Math.atan2(a.im, a.re),
});
