// The surface of each label, one voxel at a time.
import { coordinatesOf, neighbourIndex, neighbourOffsets } from "../grid.js";
import { fromList } from "../host-arrays.js";
import { voxelsByLabel } from "./components.js";

export function modelSurfacePoints(labels, { label, axis } = {}) {
  const { shape, data } = labels;
  const faces = neighbourOffsets(shape.length, 1).filter((offset) => axis === undefined || offset.at(axis) !== 0);
  const isExposed = (index) =>
    faces.some((offset) => data[neighbourIndex(coordinatesOf(index, shape), offset, shape)] !== data[index]);
  const groups = voxelsByLabel(labels).filter(([id]) => label === undefined || Number(id) === label);
  const [points, offsets] = [[], [0]];
  for (const [, voxels] of groups) {
    for (const index of voxels.filter(isExposed)) points.push(coordinatesOf(index, shape));
    offsets.push(points.length);
  }
  const ids = groups.map(([id]) => id);
  return {
    points: { ...fromList(points.flat(), "int32"), shape: [points.length, shape.length] },
    labels: fromList(ids, "int32"),
    offsets: fromList(offsets, "int32"),
  };
}
