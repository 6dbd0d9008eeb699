// Seeded clouds, made on the device. Their points come in no order, and one to a unit of volume or area.
import { existsSync } from "node:fs";
import { kernel } from "voxkiln";
import { readPoints } from "voxkiln/io";
import { SAMPLE_DATA } from "../../test/support/sample-data.js";
import { randomFraction } from "./noise.js";

const BUNNY = `${SAMPLE_DATA}/clouds/stanford-bunny.ply`;
export const whyNoBunny = existsSync(BUNNY) ? undefined : `there is no ${BUNNY}`;

/** `place(k, fractions, count, index)` gives a point. */
function generator(place) {
  const scatter = kernel(
    function scatter(k, points, seed) {
      const [i] = k.index;
      const fractions = [0, 1, 2].map((axis) => k.randomFraction(i, k.int32(seed) + axis));
      points.set(i, k.place(fractions, points.shape[0], i));
    },
    { helpers: { randomFraction, place } },
  );
  return (scope, shape, seed = 0) => {
    const points = scope.zeros(shape);
    scatter.launch([shape[0]], points, seed);
    return points;
  };
}

const inBox = generator((_k, fractions, count) => fractions.map((fraction) => fraction * Math.cbrt(count)));

const onHills = generator((_k, [u, v, noise], count) => {
  const [x, y] = [u, v].map((fraction) => (fraction - 0.5) * Math.sqrt(count));
  return [x, y, 12 * Math.sin(x / 40) * Math.cos(y / 50) + noise];
});

const aroundScanner = generator((_k, [u, v, noise], _count, i) => {
  const [reach, angle] = [1000 ** u, 2 * Math.PI * v];
  return i === 0 ? [1e9, 0, 0] : [reach * Math.cos(angle), reach * Math.sin(angle), 0.001 * reach * noise];
});

export const uniformCloud = (scope, shape) => inBox(scope, shape);
export const hills = (scope, shape) => onHills(scope, shape);
export const otherHills = (scope, shape) => onHills(scope, shape, 3);
/** A million times denser at its middle than at its rim, with one point far away. */
export const unevenScan = (scope, shape) => aroundScanner(scope, shape);

export async function bunny(scope) {
  const { positions, count } = await readPoints(BUNNY);
  return scope.array(positions, { shape: [count, 3], dtype: "float32" });
}
