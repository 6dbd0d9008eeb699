/** Which voxel each point falls in. */
import { libraryKernel } from "../../array/kernel.js";
import type { NDArray } from "../../array/ndarray.js";
import type { Float, In, Int, Out } from "../../compiler/language.js";
import type { FloatType } from "../../dtype.js";
import { ArgumentError } from "../../errors.js";
import { type Bounds, longestSide } from "../bounds.js";
import { isPresent } from "../cloud.js";

const MOST_VOXELS_PER_SIDE = 2 ** 31 - 4;
/** Fixed-point coordinates stay below 2 to this power, so that their differences fit int64. */
const FIXED_POINT_BITS = 60;

export interface Grid {
  /** The voxel of each point along x, y and z, each in a row. */
  readonly voxels: NDArray<"int32">;
  /** For each axis, a number above every voxel's, which missing points get. */
  readonly beyond: readonly number[];
}

const locateInFloat64 = libraryKernel(
  function locateInFloat64(
    k,
    points: In<FloatType, 2>,
    origin: readonly Float[],
    size: Float,
    beyond: readonly Int[],
    voxels: Out<"int32", 2>,
  ) {
    const [i] = k.index;
    const point = points.vec3(i);
    const isPresent = k.isPresent(point, points.dtype);
    for (const [axis, value] of point.entries()) {
      voxels.set(axis, i, isPresent ? k.int32((value - origin[axis]) / size) : beyond[axis]);
    }
  },
  { helpers: { isPresent } },
);

/** A float32 quotient would put some points in the next voxel, and not the same ones on every device. */
const locateInFixedPoint = libraryKernel(
  function locateInFixedPoint(
    k,
    points: In<FloatType, 2>,
    scale: Float,
    originAndSize: In<"int64">,
    beyond: readonly Int[],
    voxels: Out<"int32", 2>,
  ) {
    const [i] = k.index;
    const point = points.vec3(i);
    const isPresent = k.isPresent(point, points.dtype);
    for (const [axis, value] of point.entries()) {
      const offset = k.int64(Math.floor(value * scale)) - originAndSize[axis];
      voxels.set(axis, i, isPresent ? k.int32(Math.floor(offset / originAndSize[3])) : beyond[axis]);
    }
  },
  { helpers: { isPresent } },
);

/** As in Open3D, the first voxel is centred on the low corner of the bounds. */
export function layGrid(operation: string, points: NDArray<FloatType>, bounds: Bounds, voxelSize: number): Grid {
  const { device } = points;
  const extent = longestSide(bounds);
  if (extent / voxelSize > MOST_VOXELS_PER_SIDE) {
    throw new ArgumentError(operation, {
      argument: "voxelSize",
      expected: `at least ${(extent / 2e9).toPrecision(2)}, for points that spread over ${extent}`,
      received: String(voxelSize),
      remedy: "If a few lie far from the rest, drop them first with removeOutliers().",
    });
  }
  const origin = bounds.low.map((side) => side - voxelSize / 2);
  const beyond = bounds.high.map((side, axis) => Math.floor((side - origin[axis]) / voxelSize) + 2);
  const voxels = device.allocate(operation, [3, points.shape[0]], "int32");
  if (points.dtype === "float64") {
    locateInFloat64.launch([points.shape[0]], points, origin, voxelSize, beyond, voxels);
    return { voxels, beyond };
  }
  const magnitude = Math.max(...[...bounds.low, ...bounds.high].map(Math.abs), 2 ** -60);
  // A larger voxel would hold all points as well.
  const size = Math.min(voxelSize, 8 * magnitude);
  const scale = 2 ** (FIXED_POINT_BITS - Math.ceil(Math.log2(magnitude + size)));
  const fixed = (value: number): bigint => BigInt(Math.round(value * scale));
  const step = fixed(size) || 1n;
  using originAndSize = device.array(BigInt64Array.of(...bounds.low.map((side) => fixed(side) - step / 2n), step));
  locateInFixedPoint.launch([points.shape[0]], points, scale, originAndSize, beyond, voxels);
  return { voxels, beyond };
}
