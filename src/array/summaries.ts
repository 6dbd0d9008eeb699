/** NumPy's reductions, running sums, selections and statistics. */
export { type CumsumOptions, cumsum } from "./reduce/cumsum.js";
export { argmax, argmin, max, min } from "./reduce/extremes.js";
export { mean, std, type VarianceOptions, variance, variance as var } from "./reduce/moments.js";
export type { AxisOptions, ReduceOptions } from "./reduce/reduction.js";
export { all, any, countNonzero, prod, type SumOptions, sum } from "./reduce/sums.js";
export type { IndexMode, Indices } from "./select/indices.js";
export { argwhere, type CompressOptions, compress, flatnonzero, nonzero } from "./select/nonzero.js";
export { type PutOptions, put } from "./select/put.js";
export { type TakeOptions, take } from "./select/take.js";
export { type BincountOptions, bincount } from "./statistics/bincount.js";
export { type HistogramOptions, type HistogramResult, histogram } from "./statistics/histogram.js";
export { median, percentile, type QuantileMethod, type QuantileOptions, quantile } from "./statistics/quantile.js";
export { type UniqueOptions, type UniqueResult, unique } from "./statistics/unique.js";
