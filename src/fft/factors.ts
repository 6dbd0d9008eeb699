/** How lengths are cut into the radices that have butterflies. */
import { requireBoolean, requireNumber, requireOptions, wholeFrom } from "../array/arguments.js";
import { MAX_ELEMENTS } from "../shape.js";

/** A kernel is compiled with the first of these sets that has all it needs. Each is in the order of preference. */
const RADIX_SETS = [
  [8, 4, 2],
  [8, 4, 2, 3, 5],
  [8, 4, 2, 3, 5, 7, 11, 13],
];
const RADICES = RADIX_SETS[RADIX_SETS.length - 1];
const PRIMES = [13, 11, 7, 5, 3, 2];

/** Takes each divisor out as often as it goes. Undefined if something is left. */
function factorInto(length: number, divisors: readonly number[]): number[] | undefined {
  const factors: number[] = [];
  let rest = length;
  for (const divisor of divisors) for (; rest % divisor === 0; rest /= divisor) factors.push(divisor);
  return rest === 1 ? factors : undefined;
}

export function hasButterflies(length: number): boolean {
  return factorInto(length, PRIMES) !== undefined;
}

/** The radix of each stage of a length that has butterflies. */
export function stagesOf(length: number): number[] {
  return factorInto(length, RADICES) as number[];
}

export function radixSetFor(length: number): readonly number[] {
  return RADIX_SETS.find((radices) => factorInto(length, radices)) as number[];
}

/** As few factors of at most `longest` as will do, about equal in size. */
export function splitIntoPasses(length: number, longest: number): number[] {
  for (let count = 2; ; count++) {
    const sizes = new Array<number>(count).fill(1);
    for (const prime of factorInto(length, PRIMES) as number[]) sizes[sizes.indexOf(Math.min(...sizes))] *= prime;
    if (Math.max(...sizes) <= longest) return sizes;
  }
}

/** The least product of these primes' powers that is at least `least`. */
function leastProduct(least: number, [prime, ...others]: readonly number[]): number {
  if (least <= 1) return 1;
  if (prime === undefined) return Infinity;
  return Math.min(leastProduct(least, others), prime * leastProduct(Math.ceil(least / prime), [prime, ...others]));
}

/** A length to pad to, for the library's own transforms. */
export function paddedLength(least: number): number {
  return leastProduct(least, [5, 3, 2]);
}

/** The options of `nextFastLen`. */
export interface NextFastLenOptions {
  /** Whether it is for a transform of real input. Default false. */
  real?: boolean;
}

/** The least length from `target` on that has no prime factor above 11, or above 5 with `real`, as in SciPy. */
export function nextFastLen(target: number, options: NextFastLenOptions = {}): number {
  requireNumber("nextFastLen", "target", target, wholeFrom(0, MAX_ELEMENTS));
  requireOptions("nextFastLen", options, ["real"]);
  const isReal = requireBoolean("nextFastLen", "real", options.real ?? false);
  return target === 0 ? 0 : leastProduct(target, isReal ? [5, 3, 2] : [11, 7, 5, 3, 2]);
}
