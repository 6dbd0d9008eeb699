// A 3 x 3 solve per point: each moves to m + S (S + εI)⁻¹ (p - m), where m and S are its neighbours' mean and covariance.
// Run it with: node examples/point-covariance.js
import { fileURLToPath } from "node:url";
import { add, clip, emptyLike, kernel, openDevice, stack, std } from "voxkiln";

const moveTowardsNeighbours = kernel((k, points, neighbours, epsilon, moved) => {
  const [i] = k.index;
  const count = neighbours.shape[1];
  // Offsets from the point keep their digits, however far the cloud lies from the origin.
  const point = points.vec3(i);
  const offsetOf = (n) => k.subtract(points.vec3(neighbours.get(i, n)), point);

  let total = [0, 0, 0];
  for (let n = 0; n < count; n++) total = k.add(total, offsetOf(n));
  const mean = k.scale(total, 1 / count);

  let covariance = k.outer([0, 0, 0], [0, 0, 0]);
  for (let n = 0; n < count; n++) {
    const spread = k.subtract(offsetOf(n), mean);
    covariance = k.add(covariance, k.scale(k.outer(spread, spread), 1 / (count - 1)));
  }

  const damped = covariance.map((row, y) => row.map((item, x) => (x === y ? item + epsilon : item)));
  const kept = k.matmul(covariance, k.solve(damped, mean));
  moved.set(i, k.add(point, k.subtract(mean, kept)));
});

/** `points` is [n, 3], and `neighbours` has a row of indices for each point. */
export function smoothPoints(points, neighbours, epsilon) {
  const moved = emptyLike(points);
  moveTowardsNeighbours.launch([points.shape[0]], points, neighbours, epsilon, moved);
  return moved;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const device = await openDevice();
  const count = 10_000;
  const noise = device.random(1).normal([2, count], { scale: 0.2 });
  const line = stack([device.arange(count), noise.slice(0), noise.slice(1)], { axis: 1 });
  const own = device.arange(count, { dtype: "int32" }).slice(":, None");
  const neighbours = clip(add(own, device.arange(-8, 9, { dtype: "int32" })), 0, count - 1);
  for (const [title, points] of Object.entries({ before: line, after: smoothPoints(line, neighbours, 1) })) {
    console.log(`Scatter about the line ${title}: ${(await std(points.slice(":, 1:")).item()).toFixed(3)}`);
  }
}
