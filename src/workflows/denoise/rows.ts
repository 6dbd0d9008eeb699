/** Drops and merges the points of a cloud on the host, along with their attributes. */

import { type DType, dtypeOf, isFloat, type TypedArray } from "../../dtype.js";
import type { NumberArray } from "../../io/columns.js";
import type { PointCloud } from "../../io/point-cloud.js";
import { allocate } from "../../io/stored-image.js";

/** Any other attribute may be a class, a count or a time, whose mean would say nothing. */
const AVERAGED = ["red", "green", "blue", "alpha", "intensity"];

function pick<Values extends TypedArray>(values: Values, count: number, rows: Int32Array): Values {
  const width = count && values.length / count;
  const picked = allocate(dtypeOf(values) as DType, rows.length * width);
  for (let row = 0; row < rows.length; row++) {
    for (let part = 0; part < width; part++) picked[row * width + part] = values[rows[row] * width + part];
  }
  return picked as Values;
}

/** `rows` ascend. Faces and other elements go if any point does, since they refer to points by index. */
export function keepRows(cloud: PointCloud, rows: Int32Array): PointCloud {
  const { positions, count, attributes, header } = cloud;
  if (rows.length === count) return cloud;
  const picked = Object.entries(attributes).map(([name, values]) => [name, pick(values, count, rows)]);
  return {
    positions: pick(positions, count, rows),
    count: rows.length,
    attributes: Object.fromEntries(picked),
    ...(header && { header }),
  };
}

/**
 * One point for each voxel, in the order of their first points, at the mean position and with the mean colour and
 * intensity. Its other attributes are those of the first. `voxelOf` is -1 for a point that goes.
 */
export function mergeRows(cloud: PointCloud, voxelOf: Int32Array, firsts: Int32Array): PointCloud {
  const rows = firsts.slice().sort();
  const merged = keepRows(cloud, rows);
  if (merged === cloud) return cloud;
  const sizes = new Int32Array(rows.length);
  for (const voxel of voxelOf) if (voxel >= 0) sizes[voxel]++;

  const average = (values: NumberArray, means: NumberArray): void => {
    const width = values.length / cloud.count;
    const isWhole = !isFloat(dtypeOf(values) as DType);
    for (let part = 0; part < width; part++) {
      const sums = new Float64Array(rows.length);
      for (let point = 0; point < voxelOf.length; point++) {
        if (voxelOf[point] >= 0) sums[voxelOf[point]] += values[point * width + part];
      }
      for (let row = 0; row < rows.length; row++) {
        const mean = sums[voxelOf[rows[row]]] / sizes[voxelOf[rows[row]]];
        means[row * width + part] = isWhole ? Math.round(mean) : mean;
      }
    }
  };
  average(cloud.positions, merged.positions);
  for (const name of AVERAGED.filter((name) => typeof cloud.attributes[name]?.[0] === "number")) {
    average(cloud.attributes[name] as NumberArray, merged.attributes[name] as NumberArray);
  }
  return merged;
}
