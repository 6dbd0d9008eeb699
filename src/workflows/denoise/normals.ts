import type { NDArray } from "../../array/ndarray.js";
import type { PointCloud } from "../../io/point-cloud.js";
import { bulkOf } from "../../points/bulk.js";
import { fitNormals, type NormalsOptions } from "../../points/normals/normals.js";
import type { Centered, Origin } from "../../points/origin.js";
import type { Warn } from "../../points/workload.js";

/** No scanner stands further from its scan than this many times the scan's width. */
const MOST_WIDTHS_AWAY = 30;
/** Scanners write 0, 0, 0 for each pulse without an echo, which must not widen a map to there. */
const STRAY_SHARE = 0.1;

/** The file's viewpoint, else 0, 0, 0. If that is far off, as in map coordinates, a place high above the points. */
function defaultViewpoint({ header, positions }: PointCloud): Origin {
  const [x = 0, y = 0, z = 0] = header?.viewpoint ?? [];
  const { middle, extents } = bulkOf(positions, STRAY_SHARE);
  const reach = MOST_WIDTHS_AWAY * Math.max(...extents);
  const isNear = Math.hypot(middle[0] - x, middle[1] - y) <= reach;
  return isNear ? [x, y, z] : [middle[0], middle[1], middle[2] + reach];
}

async function readFloat32(array: NDArray): Promise<Float32Array> {
  using narrow = array.astype("float32");
  return await narrow.read();
}

/** The cloud with `nx`, `ny`, `nz` and `curvature`, and the viewpoint that the normals face. */
export async function addNormals(
  cloud: PointCloud,
  centered: Centered,
  options: NormalsOptions,
  warn: Warn,
): Promise<{ cloud: PointCloud; viewpoint: readonly number[] }> {
  const viewpoint = Array.from(options.viewpoint ?? defaultViewpoint(cloud));
  const relative = viewpoint.map((value, axis) => value - centered.origin[axis]);
  const { normals, curvature } = await fitNormals(centered.points, { ...options, viewpoint: relative }, warn);
  const columns = [normals.slice(":", 0), normals.slice(":", 1), normals.slice(":", 2), curvature];
  const [nx, ny, nz, bend] = await Promise.all(columns.map(readFloat32));
  return { cloud: { ...cloud, attributes: { ...cloud.attributes, nx, ny, nz, curvature: bend } }, viewpoint };
}
