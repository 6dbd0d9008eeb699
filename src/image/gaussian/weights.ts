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

/** The weights after the centre that give a derivative of the blur by `bell`: the bell times a Hermite polynomial. */
export function derivativeWeights(bell: Float64Array, order: number, sigma: number, spacing: number): Float64Array {
  if (order === 0) return bell;
  return bell.map((weight, distance) => {
    const x = (distance * spacing) / sigma;
    let [lower, hermite] = [1, x];
    for (let degree = 1; degree < order; degree++) [lower, hermite] = [hermite, x * hermite - degree * lower];
    return (weight * hermite) / sigma ** order;
  });
}
