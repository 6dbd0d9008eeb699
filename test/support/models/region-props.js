// scikit-image's regionprops under the names of objects.csv, one label at a time.
import { axisNames, coordinatesOf, perAxis } from "../grid.js";
import { greatest, least, sum } from "../reductions.js";
import { voxelsByLabel } from "./components.js";

export function modelRegionProps(labels, { intensity, spacing = perAxis(1, labels.shape.length) } = {}) {
  const regions = voxelsByLabel(labels);
  const column = (Type, measure) => Type.from(regions, ([, voxels]) => measure(voxels));
  const valuesAt = (voxels) => voxels.map((index) => intensity.data[index]);
  const voxelVolume = spacing.reduce((volume, step) => volume * step);

  const columns = {
    label: Int32Array.from(regions, ([label]) => label),
    voxel_count: column(Int32Array, (voxels) => voxels.length),
    volume: column(Float64Array, (voxels) => voxels.length * voxelVolume),
  };
  for (const [axis, name] of axisNames(labels.shape.length).entries()) {
    const along = (voxels) => voxels.map((index) => coordinatesOf(index, labels.shape)[axis]);
    const moment = (voxels) => sum(along(voxels).map((at, row) => at * intensity.data[voxels[row]]));
    const centroid = (voxels) => (spacing[axis] * sum(along(voxels))) / voxels.length;
    const weightedCentroid = (voxels) => (spacing[axis] * moment(voxels)) / sum(valuesAt(voxels));
    columns[`bbox_min_${name}`] = column(Int32Array, (voxels) => least(along(voxels)));
    columns[`bbox_max_${name}`] = column(Int32Array, (voxels) => greatest(along(voxels)) + 1);
    columns[`centroid_${name}`] = column(Float64Array, centroid);
    if (intensity) columns[`weighted_centroid_${name}`] = column(Float64Array, weightedCentroid);
  }
  if (!intensity) return columns;
  return {
    ...columns,
    intensity_mean: column(Float64Array, (voxels) => sum(valuesAt(voxels)) / voxels.length),
    intensity_min: column(Float64Array, (voxels) => least(valuesAt(voxels))),
    intensity_max: column(Float64Array, (voxels) => greatest(valuesAt(voxels))),
    intensity_sum: intensity.dtype.startsWith("float")
      ? column(Float64Array, (voxels) => sum(valuesAt(voxels)))
      : column(BigInt64Array, (voxels) => sum(valuesAt(voxels).map(BigInt))),
  };
}
