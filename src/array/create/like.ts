/** New arrays with the shape, dtype and owner of another. They are in C order, whatever its own. */
import type { DType } from "../../dtype.js";
import type { Shape } from "../../shape.js";
import { requireOptions } from "../arguments.js";
import type { HostScalar } from "../elementwise/align.js";
import type { NDArray } from "../ndarray.js";
import { ANY_ARRAY, Workspace } from "../workspace.js";
import { createEmpty, createFull } from "./filled.js";

/** The options of `zerosLike` and its kin. */
export interface LikeOptions<D extends DType = DType> {
  /** Default: that of `a`. */
  dtype?: D;
  /** Default: that of `a`. */
  shape?: Shape;
}

function resolve(operation: string, a: NDArray, options: LikeOptions): Required<LikeOptions> {
  const { shape, dtype } = new Workspace(operation).view("a", a, ANY_ARRAY);
  requireOptions(operation, options, ["dtype", "shape"]);
  return { shape: options.shape ?? shape, dtype: options.dtype ?? dtype };
}

function filledLike<To extends DType>(
  operation: string,
  a: NDArray,
  value: HostScalar,
  options: LikeOptions<To>,
): NDArray<To> {
  const { shape, dtype } = resolve(operation, a, options);
  return createFull(operation, a.device, shape, value, { dtype }) as NDArray<To>;
}

/** An array with arbitrary contents in the shape and dtype of `a`, on its device. */
export function emptyLike<D extends DType, To extends DType = D>(
  a: NDArray<D>,
  options: LikeOptions<To> = {},
): NDArray<NoInfer<To>> {
  const { shape, dtype } = resolve("emptyLike", a, options);
  return createEmpty("emptyLike", a.device, shape, { dtype }) as NDArray<To>;
}

/** Zeros in the shape and dtype of `a`, on its device. */
export function zerosLike<D extends DType, To extends DType = D>(
  a: NDArray<D>,
  options: LikeOptions<To> = {},
): NDArray<NoInfer<To>> {
  return filledLike("zerosLike", a, 0, options);
}

/** Ones in the shape and dtype of `a`, on its device. */
export function onesLike<D extends DType, To extends DType = D>(
  a: NDArray<D>,
  options: LikeOptions<To> = {},
): NDArray<NoInfer<To>> {
  return filledLike("onesLike", a, 1, options);
}

/** One value throughout the shape of `a`, in its dtype and on its device. */
export function fullLike<D extends DType, To extends DType = D>(
  a: NDArray<D>,
  value: HostScalar,
  options: LikeOptions<To> = {},
): NDArray<NoInfer<To>> {
  return filledLike("fullLike", a, value, options);
}
