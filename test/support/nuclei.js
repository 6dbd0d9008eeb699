// Generated nuclei with known outlines, and the score of a segmentation.
import { randomFraction } from "./generators.js";
import { fromPoints } from "./host-arrays.js";

/** Up to `count` centres that are `gap` diameters apart or more. */
function scatter(shape, diameters, count, gap, seed) {
  const centres = [];
  for (let draw = 0; draw < 200 * count && centres.length < count; draw++) {
    const centre = shape.map(
      (length, axis) => diameters[axis] / 3 + (length - (2 * diameters[axis]) / 3) * randomFraction(draw, seed + axis),
    );
    if (centres.every((other) => distanceIn(diameters, centre, other) > gap)) centres.push(centre);
  }
  return centres;
}

const distanceIn = (diameters, a, b) => Math.hypot(...a.map((at, axis) => (at - b[axis]) / diameters[axis]));

/** Ellipsoids, which touch if `gap` is below 1. Each is 80 to 120 above a background of 100 in `image`. */
export function nuclei(shape, diameters, { count, gap = 0.9, seed = 1 }) {
  const centres = scatter(shape, diameters, count, gap, seed);
  const truth = fromPoints(shape, "int32", (point) => {
    let [owner, nearest] = [0, 0.5];
    for (const [place, centre] of centres.entries()) {
      const distance =
        Math.abs(point.at(-1) - centre.at(-1)) < diameters.at(-1) ? distanceIn(diameters, point, centre) : 1;
      if (distance < nearest) [owner, nearest] = [place + 1, distance];
    }
    return owner;
  });
  const data = Float32Array.from(truth.data, (label) => (label === 0 ? 100 : 180 + 40 * randomFraction(label, seed)));
  return { image: { data, shape, dtype: "float32" }, truth, count: centres.length };
}

/** F1, where two objects match at an intersection over union of 0.5 or more. */
export function f1Score(found, truth) {
  const [sizes, trueSizes, overlaps] = [new Map(), new Map(), new Map()];
  const tally = (counts, key) => counts.set(key, (counts.get(key) ?? 0) + 1);
  for (const [voxel, label] of found.entries()) {
    if (label) tally(sizes, label);
    if (truth[voxel]) tally(trueSizes, truth[voxel]);
    if (label && truth[voxel]) tally(overlaps, label * 2 ** 20 + truth[voxel]);
  }
  const matches = [...overlaps].filter(
    ([pair, both]) => 3 * both >= sizes.get(Math.floor(pair / 2 ** 20)) + trueSizes.get(pair % 2 ** 20),
  );
  return (2 * matches.length) / (sizes.size + trueSizes.size);
}
