// Checks of results on point clouds. Each gives { passed, detail }.
import { differsInAtMost, isWithin } from "./arrays.js";

const both = (a, b) => ({ passed: a.passed && b.passed, detail: `${a.detail}; ${b.detail}` });

/** Two neighbours whose distances agree to float32's last digit may change places. */
export function areNearest(ours, theirs) {
  const ratios = ours.distances.data.map((distance, i) => (distance + 1e-30) / (theirs.distances.data[i] + 1e-30));
  const { shape } = ours.distances;
  const ones = { data: new Float32Array(theirs.distances.data.length).fill(1), shape: theirs.distances.shape };
  return both(differsInAtMost(1e-4)(ours.indices, theirs.indices), isWithin(1e-6)({ data: ratios, shape }, ones));
}

/** The peer gives the `rows` that it filtered and that have no neighbour on the rim of the radius. */
export function isFilteredLike(radius) {
  return (ours, { rows, filtered }) => {
    const data = Float64Array.from(filtered.data, (_, i) => ours.data[3 * rows.data[Math.floor(i / 3)] + (i % 3)]);
    const { passed, detail } = isWithin(radius / 1e4)({ data, shape: filtered.shape }, filtered);
    return { passed, detail: `${detail} on ${rows.data.length} points` };
  };
}

/** A tie for the last neighbour may go either way, and tilts a normal. */
export function areParallel({ normals }, theirs) {
  const isParallel = (_, row) => {
    const cosine = [0, 1, 2].reduce((sum, axis) => sum + normals.data[3 * row + axis] * theirs.data[3 * row + axis], 0);
    return Math.abs(cosine) > 1 - 1e-6;
  };
  const agreed = new Uint8Array(normals.shape[0]).map(isParallel);
  return differsInAtMost(1e-4)(
    { data: agreed, shape: [agreed.length] },
    { data: agreed.map(() => 1), shape: [theirs.shape[0]] },
  );
}

export function keepsNearlyTheSame({ indices }, theirs) {
  const length = Math.max(indices.data.at(-1), theirs.data.at(-1)) + 1;
  const flags = [indices, theirs].map(({ data }) => {
    const isKept = new Uint8Array(length);
    for (const index of data) isKept[index] = 1;
    return { data: isKept, shape: [length] };
  });
  return differsInAtMost(1e-5)(...flags);
}

export const areSamePoints = ({ points }, theirs) => isWithin(1e-4)(points, theirs);
