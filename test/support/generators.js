// Seeded images. test/fixtures/image_fixtures/generators.py repeats them bit for bit, so fixtures need not store them.
import { squaredDistance } from "./grid.js";
import { fromIndices, fromPoints, mapped } from "./host-arrays.js";
import { correlateAxis } from "./models/gaussian.js";
import { greatest, least } from "./reductions.js";

/** MurmurHash3's finaliser. */
function hash(index, seed) {
  let bits = index + Math.imul(seed, 0x9e3779b9);
  bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return (bits ^ (bits >>> 16)) >>> 0;
}

/** A number in [0, 1) that depends only on its arguments. */
export function randomFraction(index, seed) {
  return hash(index, seed) / 2 ** 32;
}

function stretched(shape, { dtype = "float32", low = 0, high = 1 }, fractionAt) {
  const round = dtype.startsWith("float") ? Number : Math.floor;
  return fromIndices(shape, dtype, (index) => round(low + (high - low) * fractionAt(index)));
}

/** Independent values from `low` up to, but without, `high`. */
export function uniformNoise(shape, { seed, ...range }) {
  return stretched(shape, range, (index) => randomFraction(index, seed));
}

/** Noise after three box filters per axis, which are nearly a Gaussian but exact, spanning `low` to `high`. */
export function smoothNoise(shape, { seed, radius = 2, ...range }) {
  const weights = new Array(2 * radius + 1).fill(1);
  let sums = fromIndices(shape, "float64", (index) => hash(index, seed) >>> 16);
  for (let pass = 0; pass < 3 * shape.length; pass++) {
    sums = correlateAxis(sums, { axis: pass % shape.length, weights, mode: "wrap" });
  }
  const [lowest, highest] = [least(sums.data), greatest(sums.data)];
  return stretched(shape, range, (index) => (sums.data[index] - lowest) / (highest - lowest));
}

/** Twelve uniform bytes add up to nearly a normal deviate, with no function that libraries round differently. */
export function normalDeviate(index, seed) {
  let sum = 0;
  for (let draw = 0; draw < 3; draw++) {
    const word = hash(index, 3 * seed + draw);
    sum += (word & 255) + ((word >>> 8) & 255) + ((word >>> 16) & 255) + (word >>> 24);
  }
  return (sum - 1530) / 256;
}

/** A uint16 camera image of bell-shaped `spots`, each { centre, radius, height }. `noise` is a deviation. */
export function spotsInNoise(shape, { seed, spots, background, noise }) {
  let index = 0;
  return fromPoints(shape, "uint16", (point) => {
    let value = background + noise * normalDeviate(index++, seed);
    for (const { centre, radius, height } of spots) {
      const falloff = Math.max(0, 1 - squaredDistance(point, centre) / radius ** 2);
      value += height * falloff * falloff;
    }
    return Math.min(Math.max(Math.floor(value), 0), 65535);
  });
}

/** A copy with about the given share of its voxels set to `value`. */
export function withScattered(image, value, { share, seed }) {
  return mapped(image, image.dtype, (own, index) => (randomFraction(index, seed) < share ? value : own));
}
