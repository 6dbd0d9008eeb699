// A pack of touching balls, for particle analysis.
import { uniformNoise } from "./generators.js";
import { fromPoints, mapped } from "./host-arrays.js";

const distance = (a, b) => Math.sqrt((a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2 + (a[2] - b[2]) ** 2);

/**
 * `count` balls of radius 6 to 10. Each is laid against an earlier one, as near to the middle as its tries allow, and
 * overlaps none by more than 1.
 */
export function packBalls(count, seed) {
  const { data: draws } = uniformNoise([2 ** 21], { seed });
  let drawn = 0;
  const draw = () => draws[drawn++ % draws.length];
  const balls = [{ centre: [0, 0, 0], radius: 8 }];
  while (balls.length < count) {
    const radius = 6 + 4 * draw();
    let best;
    for (let tries = 0; tries < 400; tries++) {
      const host = balls[Math.floor(draw() * balls.length)];
      const direction = [draw() - 0.5, draw() - 0.5, draw() - 0.5];
      const reach = (host.radius + radius - draw()) / Math.hypot(...direction);
      const centre = host.centre.map((at, axis) => at + reach * direction[axis]);
      if (best && Math.hypot(...centre) >= Math.hypot(...best)) continue;
      if (balls.every((other) => distance(other.centre, centre) >= other.radius + radius - 1)) best = centre;
    }
    if (best) balls.push({ centre: best, radius });
  }
  const corner = [0, 1, 2].map((axis) => Math.min(...balls.map(({ centre, radius }) => centre[axis] - radius - 3)));
  return balls.map(({ centre, radius }) => ({ centre: centre.map((at, axis) => at - corner[axis]), radius }));
}

/** A uint16 scan of balls: 1000 inside and 200 outside, with noise spread evenly over `noise`. */
export function scanOf(balls, { spacing = [1, 1, 1], noise = 0, seed = 1 } = {}) {
  const shape = spacing.map((step, axis) =>
    Math.ceil(Math.max(...balls.map(({ centre, radius }) => centre[axis] + radius + 3)) / step),
  );
  const scan = mapped(uniformNoise(shape, { seed }), "uint16", (value) => 200 + noise * (value - 0.5));
  const isInside = new Uint8Array(scan.data.length);
  for (const { centre, radius } of balls) {
    const corner = centre.map((at, axis) => Math.ceil((at - radius) / spacing[axis]));
    fromPoints(
      spacing.map((step) => Math.floor((2 * radius) / step) + 1),
      "uint8",
      (offset) => {
        const [z, y, x] = offset.map((at, axis) => at + corner[axis]);
        if (distance([z * spacing[0], y * spacing[1], x * spacing[2]], centre) <= radius)
          isInside[(z * shape[1] + y) * shape[2] + x] = 1;
        return 0;
      },
    );
  }
  return mapped(scan, "uint16", (value, index) => value + 800 * isInside[index]);
}

/** The diameters of the objects that match a ball: the only one within half its radius of its centre. */
export function matchedDiameters(balls, objects) {
  const centroids = Array.from(objects.label, (_, row) =>
    ["z", "y", "x"].map((axis) => objects[`centroid_${axis}`][row]),
  );
  return balls.flatMap(({ centre, radius }) => {
    const rows = [...centroids.keys()].filter((row) => distance(centroids[row], centre) < radius / 2);
    return rows.length === 1 ? objects.equivalent_diameter[rows[0]] : [];
  });
}
