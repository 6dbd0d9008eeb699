/** NumPy's reductions, running sums, selections and statistics. */
export { type CumsumOptions, cumsum } from "./reduce/cumsum.js";
export { argmax, argmin, max, min } from "./reduce/extremes.js";
export { mean, std, type VarianceOptions, variance, variance as var } from "./reduce/moments.js";
export type { ReduceOptions } from "./reduce/reduction.js";
export { all, any, countNonzero, prod, type SumOptions, sum } from "./reduce/sums.js";
export type { IndexMode, Indices } from "./select/indices.js";
export { argwhere, type CompressOptions, compress, flatnonzero, nonzero } from "./select/nonzero.js";
export { type PutOptions, put } from "./select/put.js";
export { type TakeOptions, take } from "./select/take.js";
