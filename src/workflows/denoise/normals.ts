import type { NDArray } from "../../array/ndarray.js";
import type { PointCloud } from "../../io/point-cloud.js";
import { boundsOf, longestSide } from "../../points/bounds.js";
import { estimateNormals, type NormalsOptions } from "../../points/normals/normals.js";
import type { Centered, Origin } from "../../points/origin.js";

/** No scanner stands further from its scan than this many times the scan's width. */
const MOST_WIDTHS_AWAY = 30;

/** The file's viewpoint, else 0, 0, 0. If that is far off, as in map coordinates, a place high above the points. */
async function defaultViewpoint({ header }: PointCloud, { points, origin }: Centered): Promise<Origin> {
  const [x = 0, y = 0, z = 0] = header?.viewpoint ?? [];
  const bounds = await boundsOf("denoise", points);
  const middle = origin.map((value, axis) => value + (bounds.low[axis] + bounds.high[axis]) / 2);
  const reach = MOST_WIDTHS_AWAY * longestSide(bounds);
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
): Promise<{ cloud: PointCloud; viewpoint: readonly number[] }> {
  const viewpoint = Array.from(options.viewpoint ?? (await defaultViewpoint(cloud, centered)));
  const relative = viewpoint.map((value, axis) => value - centered.origin[axis]);
  const { normals, curvature } = await estimateNormals(centered.points, { ...options, viewpoint: relative });
  const columns = [normals.slice(":", 0), normals.slice(":", 1), normals.slice(":", 2), curvature];
  const [nx, ny, nz, bend] = await Promise.all(columns.map(readFloat32));
  return { cloud: { ...cloud, attributes: { ...cloud.attributes, nx, ny, nz, curvature: bend } }, viewpoint };
}
