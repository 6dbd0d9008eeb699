/** Map coordinates need more digits than float32 has, but their offsets from a nearby origin do not. */
import { requireChoice, requireOptions } from "../array/arguments.js";
import { type Device, requireDevice } from "../array/device.js";
import type { NDArray } from "../array/ndarray.js";
import { Workspace } from "../array/workspace.js";
import type { FloatType } from "../dtype.js";
import { ArgumentError, describeValue } from "../errors.js";
import { ceilDivide } from "../shape.js";
import { borrowCloud, requirePosition } from "./cloud.js";

const SAMPLES = 4096;

/** x, y and z of one point after another. */
export type Positions = Float32Array | Float64Array;
export type Origin = readonly [x: number, y: number, z: number];

/** The options of `subtractOrigin`. */
export interface OriginOptions<F extends FloatType = FloatType> {
  /** Default the middle of the points. Clouds that are to be compared need the same one. */
  origin?: ArrayLike<number>;
  /** Default "float32". */
  dtype?: F;
}

/** What `subtractOrigin` gives. */
export interface Centered<F extends FloatType = FloatType> {
  /** The offsets from the origin, `[n, 3]`. */
  readonly points: NDArray<F>;
  /** The x, y and z that were subtracted, for `addOrigin`. */
  readonly origin: Origin;
}

/** The positions of a cloud as `readPoints` gives it, or the positions themselves. */
export function requirePositions(operation: string, argument: string, cloud: unknown): Positions {
  const positions = (cloud as { positions?: unknown } | undefined)?.positions ?? cloud;
  const isFloats = positions instanceof Float32Array || positions instanceof Float64Array;
  if (isFloats && positions.length % 3 === 0) return positions;
  throw new ArgumentError(operation, {
    argument,
    expected: "a cloud from readPoints(), or a Float32Array or Float64Array with three numbers for each point",
    received: isFloats ? `one of ${positions.length} numbers` : describeValue(positions),
  });
}

/** The median along each axis of a sample, which unlike the centre of the bounds no stray point can drag away. */
function middleOf(positions: Positions): Origin {
  const step = 3 * ceilDivide(positions.length / 3, SAMPLES);
  const [x, y, z] = [0, 1, 2].map((axis) => {
    const sample: number[] = [];
    for (let i = axis; i < positions.length; i += step) {
      while (i < positions.length && !Number.isFinite(positions[i])) i += 3;
      if (i < positions.length) sample.push(positions[i]);
    }
    return Float64Array.from(sample).sort()[sample.length >> 1] ?? 0;
  });
  return [x, y, z];
}

/** Subtracts an origin from host positions in float64, and puts what is left on the device. */
export function subtractOrigin<F extends FloatType = "float32">(
  device: Device,
  cloud: Positions | { readonly positions: Positions },
  options: OriginOptions<F> = {},
): Centered<NoInfer<F>> {
  const operation = "subtractOrigin";
  requireDevice(operation, device);
  const positions = requirePositions(operation, "cloud", cloud);
  requireOptions(operation, options, ["origin", "dtype"]);
  const dtype = requireChoice(operation, "dtype", options.dtype ?? "float32", ["float32", "float64"]) as F;
  const origin =
    options.origin === undefined ? middleOf(positions) : requirePosition(operation, "origin", options.origin);
  const offsets = new (dtype === "float32" ? Float32Array : Float64Array)(positions.length);
  shift(positions, origin, -1, offsets);
  return { points: device.array(offsets, { shape: [positions.length / 3, 3], dtype }), origin };
}

/** Reads `[n, 3]` points back to the host, and adds the origin in float64. */
export async function addOrigin(points: NDArray, origin: ArrayLike<number>): Promise<Float64Array> {
  using work = new Workspace("addOrigin");
  const cloud = borrowCloud(work, "points", points);
  const [x, y, z] = requirePosition(work.operation, "origin", origin);
  const positions = new Float64Array(cloud.size);
  shift(await cloud.read(), [x, y, z], 1, positions);
  return positions;
}

function shift(source: Positions, [x, y, z]: Origin, sign: number, target: Positions): void {
  for (let i = 0; i < source.length; i += 3) {
    target[i] = source[i] + sign * x;
    target[i + 1] = source[i + 1] + sign * y;
    target[i + 2] = source[i + 2] + sign * z;
  }
}
