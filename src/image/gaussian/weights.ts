/** SciPy's sampled Gaussian from its centre outwards, scaled so that both sides together sum to 1. */
export function gaussianWeights(sigma: number, truncate: number): Float64Array {
  const radius = gaussianRadius(sigma, truncate);
  if (radius === 0) return Float64Array.of(1);
  const weights = Float64Array.from({ length: radius + 1 }, (_, distance) => Math.exp(-0.5 * (distance / sigma) ** 2));
  const total = 2 * weights.reduceRight((sum, weight) => sum + weight, 0) - weights[0];
  return weights.map((weight) => weight / total);
}

export function gaussianRadius(sigma: number, truncate: number): number {
  return Math.floor(truncate * sigma + 0.5);
}
