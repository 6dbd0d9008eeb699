/** Footprints on the host, for the rank filters and the morphology. */
import {
  NOT_NEGATIVE,
  POSITIVE,
  requireIndexable,
  requireNumber,
  requireOptions,
  requirePerAxis,
  wholeFrom,
} from "../array/arguments.js";
import type { HostArray } from "../array/host-data.js";
import { padTo3D, sizeOf } from "../shape.js";

export interface BallOptions {
  /** The voxel's size, for all axes or for each, in the unit of the radius. Default 1. */
  spacing?: number | readonly number[] | undefined;
  /** Default: the length of `spacing` if that is a list, else 3. */
  ndim?: number;
}

/** Three steps of 0.1 are to lie within a radius of 0.3. */
const ROUNDING = 1 + 1e-12;

/** Ones at the voxels within `radius` of the centre, as `skimage.morphology.ball` gives them. Its sides are odd. */
export function ball(radius: number, options: BallOptions = {}): HostArray<"uint8"> {
  requireOptions("ball", options, ["spacing", "ndim"]);
  const { spacing = 1, ndim = (spacing as readonly number[])?.length ?? 3 } = options;
  return voxelsWithin("ball", radius, spacing, requireNumber("ball", "ndim", ndim, wholeFrom(1, 3)));
}

/** A `ball` of two axes, as `skimage.morphology.disk` gives it. */
export function disk(radius: number, options: Pick<BallOptions, "spacing"> = {}): HostArray<"uint8"> {
  requireOptions("disk", options, ["spacing"]);
  return voxelsWithin("disk", radius, options.spacing ?? 1, 2);
}

function voxelsWithin(operation: string, radius: number, spacing: unknown, ndim: number): HostArray<"uint8"> {
  const limit = requireNumber(operation, "radius", radius, NOT_NEGATIVE) * ROUNDING;
  const steps = requirePerAxis(operation, "spacing", spacing, ndim, POSITIVE);
  const shape = steps.map((step) => 2 * Math.floor(limit / step) + 1);
  requireIndexable(operation, shape, "uint8");
  const squares = shape.map((side, axis) =>
    Array.from({ length: side }, (_, cell) => ((cell - (side >> 1)) * steps[axis]) ** 2),
  );
  const [alongZ, alongY, alongX] = padTo3D(squares, [0]);
  const data = new Uint8Array(sizeOf(shape));
  let cell = 0;
  for (const z of alongZ)
    for (const y of alongY) for (const x of alongX) data[cell++] = Number(z + y + x <= limit ** 2);
  return { data, shape, dtype: "uint8" };
}
