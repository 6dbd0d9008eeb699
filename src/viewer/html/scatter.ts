const GOLDEN_FRACTION = (Math.sqrt(5) - 1) / 2;

/** From 0 to 1. Consecutive indices lie far apart, fill the range evenly, and fall in line with no period. */
export function scatter(index: number): number {
  return (index * GOLDEN_FRACTION) % 1;
}
