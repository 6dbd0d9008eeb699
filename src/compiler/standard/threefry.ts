import type { Thread } from "../language.js";

/** Two uint32. */
export type Words = readonly [number, number];

/**
 * Threefry-2x32 with 20 rounds: 64 random bits for each key and counter. From Salmon, Moraes, Dror and Shaw, "Parallel
 * random numbers: as easy as 1, 2, 3" (2011).
 */
export function threefry(k: Thread, key: Words, counter: Words): Words {
  let [first, second] = key.map((word) => k.uint32(word));
  let third = first ^ second ^ 0x1bd11bda;
  let a = k.uint32(counter[0]) + first;
  let b = k.uint32(counter[1]) + second;
  const mix = (rotations: readonly number[], injection: number): void => {
    for (const rotation of rotations) {
      a += b;
      b = ((b << rotation) | (b >>> (32 - rotation))) ^ a;
    }
    [first, second, third] = [second, third, first];
    a += first;
    b += second + injection;
  };
  // With all rounds unrolled inside a branch, SwiftShader's compiler does not finish.
  for (let injection = 1; injection < 5; injection += 2) {
    mix([13, 15, 26, 6], injection);
    mix([17, 29, 16, 24], injection + 1);
  }
  mix([13, 15, 26, 6], 5);
  return [a, b];
}
