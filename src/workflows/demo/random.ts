export type Random = () => number;

/** Numbers from 0 up to 1, by xorshift. */
export function seededRandom(seed: number): Random {
  let state = seed;
  return () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  };
}

/** Three uniform draws are near enough to a standard normal one. */
export function nearlyNormal(random: Random): number {
  return 2 * (random() + random() + random() - 1.5);
}
