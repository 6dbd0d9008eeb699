import { coordinatesOf, neighbourIndex, neighbourOffsets } from "../grid.js";

/** Splits flat indices into fully connected sets of equal value. Each set starts with its earliest member. */
export function connectedSets(indices, { data, shape }) {
  const offsets = neighbourOffsets(shape.length, shape.length);
  const unvisited = new Set(indices);
  const sets = [];
  for (const start of indices) {
    if (!unvisited.delete(start)) continue;
    const members = [start];
    for (const member of members) {
      const point = coordinatesOf(member, shape);
      for (const offset of offsets) {
        const neighbour = neighbourIndex(point, offset, shape);
        if (data[neighbour] === data[start] && unvisited.delete(neighbour)) members.push(neighbour);
      }
    }
    sets.push(members);
  }
  return sets;
}

/** The flat indices of each non-zero label, as [label, indices] in ascending order of label. */
export function voxelsByLabel({ data }) {
  const groups = new Map();
  for (const [index, label] of data.entries()) {
    if (Number(label) === 0) continue;
    if (!groups.has(label)) groups.set(label, []);
    groups.get(label).push(index);
  }
  return [...groups].map(([label, indices]) => [Number(label), indices]).sort(([a], [b]) => a - b);
}
