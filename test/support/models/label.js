import { coordinatesOf, neighbourIndex, neighbourOffsets } from "../grid.js";
import { filled } from "../host-arrays.js";

/** Floods from each voxel that has no label yet, in C order. */
export function modelLabel({ data, shape }, { connectivity = shape.length, background = 0 } = {}) {
  const offsets = neighbourOffsets(shape.length, connectivity);
  const labels = filled(shape, "int32", 0);
  let count = 0;
  for (const [start, value] of data.entries()) {
    if (Number(value) === background || labels.data[start] > 0) continue;
    labels.data[start] = ++count;
    for (const pending = [start]; pending.length > 0; ) {
      const point = coordinatesOf(pending.pop(), shape);
      for (const neighbour of offsets.map((offset) => neighbourIndex(point, offset, shape))) {
        if (neighbour < 0 || data[neighbour] !== value || labels.data[neighbour] > 0) continue;
        labels.data[neighbour] = count;
        pending.push(neighbour);
      }
    }
  }
  return { labels, count };
}
