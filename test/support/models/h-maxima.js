import { coordinatesOf, neighbourIndex, neighbourOffsets } from "../grid.js";
import { filled } from "../host-arrays.js";

/** By the definition, with a search from every voxel. For whole numbers, where nothing rounds. */
export function modelHMaxima({ data, shape }, { h, connectivity = shape.length, onePerBasin = false }) {
  const mask = filled(shape, "bool", 0);
  const offsets = neighbourOffsets(shape.length, connectivity);
  const sorted = data.toSorted();
  if (h > sorted.at(-1) - sorted[0]) return mask;

  const isMaximum = (start) => {
    const reached = new Set([start]);
    for (const voxel of reached) {
      if (data[voxel] > data[start] || (onePerBasin && data[voxel] === data[start] && voxel < start)) return false;
      const point = coordinatesOf(voxel, shape);
      for (const offset of offsets) {
        const next = neighbourIndex(point, offset, shape);
        if (next >= 0 && data[start] - data[next] < h) reached.add(next);
      }
    }
    return true;
  };
  for (const voxel of data.keys()) mask.data[voxel] = Number(isMaximum(voxel));
  return mask;
}
