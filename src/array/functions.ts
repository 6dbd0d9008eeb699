/** NumPy's elementwise, creation and shape functions. */

export type { CreateOptions } from "./create/create.js";
export type { EyeOptions } from "./create/eye.js";
export { emptyLike, fullLike, type LikeOptions, onesLike, zerosLike } from "./create/like.js";
export type { NormalOptions, RandomGenerator, UniformOptions } from "./create/random.js";
export type { LinspaceOptions } from "./create/ranges.js";
export type { HostScalar } from "./elementwise/align.js";
export * from "./elementwise/arithmetic.js";
export * from "./elementwise/bitwise.js";
export * from "./elementwise/comparison.js";
export * from "./elementwise/complex-parts.js";
export { isfinite, isinf, isnan, logicalAnd, logicalNot, logicalOr, logicalXor } from "./elementwise/logic.js";
export * from "./elementwise/rounding.js";
export { remainder as mod } from "./elementwise/rounding.js";
export * from "./elementwise/selection.js";
export type { ArrayOrScalar, ElementwiseOptions } from "./elementwise/signatures.js";
export * from "./elementwise/transcendental.js";
export { broadcastTo, expandDims, flip, moveaxis, squeeze, swapaxes, type ViewAxesOptions } from "./shapes/axes.js";
export * from "./shapes/join.js";
export * from "./shapes/pad.js";
