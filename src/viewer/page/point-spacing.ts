import type { Positions } from "../../points/origin.js";

const PROBES = 31;
const NEIGHBOURS = 6;

/** The usual distance to a point's sixth neighbour. Discs somewhat wider than this close a surface, even between scan lines. */
export function typicalSpacing(points: Positions): number {
  const count = points.length / 3;
  if (count <= NEIGHBOURS) return 0;
  const distances = Array.from({ length: PROBES }, (_, probe) => {
    const from = 3 * Math.floor(((probe + 0.5) * count) / PROBES);
    const [x, y, z] = points.subarray(from, from + 3);
    const nearest = new Float64Array(NEIGHBOURS).fill(Infinity);
    for (let at = 0; at < points.length; at += 3) {
      const square = (points[at] - x) ** 2 + (points[at + 1] - y) ** 2 + (points[at + 2] - z) ** 2;
      if (square === 0 || square >= nearest[NEIGHBOURS - 1]) continue;
      nearest[NEIGHBOURS - 1] = square;
      nearest.sort();
    }
    return Math.sqrt(nearest[NEIGHBOURS - 1]);
  });
  return distances.sort((a, b) => a - b)[PROBES >> 1];
}
