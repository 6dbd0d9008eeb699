/**
 * An image upside down as a terrain that leaks: each voxel lets water out from a height h above itself. The image's
 * floor, below which nothing needs telling apart, becomes the ceiling and so costs nothing.
 */
import type { Extrema } from "../../array/extrema.js";
import type { NDArray } from "../../array/ndarray.js";
import { orderKey } from "../../array/ordering.js";
import type { Bound, In, Thread } from "../../compiler/language.js";
import { isFloat } from "../../dtype.js";
import { ceilingOf, type Levels, type LevelType } from "./terrain.js";

/**
 * The image and its scale. For floats that is h, the floor, the relative allowance for rounding and the greatest finite
 * number. For integers it is h, the floor's depth and the greatest value, unsigned and as wide as the levels.
 */
export type Leaks = [image: NDArray, scale: NDArray];

/** The allowances are scikit-image's: twice NumPy's decimal resolution. */
const FLOATS = {
  float32: { round: Math.fround, allowance: Math.fround(2e-6), most: (2 - 2 ** -23) * 2 ** 127 },
  float64: { round: Number, allowance: 2e-15, most: Number.MAX_VALUE },
};

/** Undefined if h exceeds the image's range. */
export function scaleFor({ device, dtype }: NDArray, { least, greatest }: Extrema, h: number): NDArray | undefined {
  if (isFloat(dtype)) {
    const { round, allowance, most } = FLOATS[dtype];
    const [bottom, top] = [Number(least), Math.min(Number(greatest), most)];
    const height = Math.max(round(h), dtype === "float32" ? 2 ** -126 : 0);
    if (!(height <= round(top - bottom))) return undefined;
    const floor = Math.min(bottom, round(round(top - height) - round(allowance * Math.abs(top))));
    return device.array([height, floor, allowance, most], { dtype });
  }
  const [height, span] = [BigInt(Math.ceil(h)), BigInt(greatest) - BigInt(least)];
  if (height > span) return undefined;
  const scale = BigUint64Array.of(height, span, BigInt(greatest));
  return device.array(span < 2 ** 32 ? Uint32Array.from(scale, (value) => Number(BigInt.asUintN(32, value))) : scale);
}

type LeakThread = Thread & Bound<{ ceilingOf: typeof ceilingOf; orderKey: typeof orderKey }>;

/** The level of an element, or of its leak. */
function levelOf(k: LeakThread, element: number, isLeak: boolean, levels: In<LevelType>, scale: In): number {
  const [h, floor] = [scale[0], scale[1]];
  if (scale.dtype === "float32" || scale.dtype === "float64") {
    const finite = element > scale[3] ? scale[3] : element;
    const value = isLeak ? finite - h - scale[2] * Math.abs(finite) : finite;
    return k.isNaN(element) || !(value > floor) ? k.ceilingOf(levels) : -k.orderKey(value, scale.dtype);
  }
  const depth = scale[2] - k.cast(scale.dtype, element);
  const room = floor - depth;
  const drop = k.cast(scale.dtype, isLeak ? h : 0);
  return room > drop ? k.cast(levels.dtype, depth + drop) ^ ~k.ceilingOf(levels) : k.ceilingOf(levels);
}

function leakAt(k: Thread & Bound<{ levelOf: typeof levelOf }>, voxel: number, levels: Levels, ...leaks: In[]): number {
  return k.levelOf(leaks[0][voxel], true, levels, leaks[1]);
}

/** How far a voxel lies under its lake's surface, and how much of that may be rounding. */
function depthAt(k: LeakThread, voxel: number, levels: Levels, image: In, scale: In): [depth: number, slack: number] {
  const [level, ceiling] = [levels[voxel], k.ceilingOf(levels)];
  if (scale.dtype === "float32" || scale.dtype === "float64") {
    const magnitude = k.bitcast(scale.dtype, Math.abs(level));
    const surface = level === ceiling ? scale[1] : level > 0 ? -magnitude : magnitude;
    const slack = 2 * scale[2] * Math.min(Math.abs(surface + scale[0]), scale[3]);
    return [Math.min(image[voxel], scale[3]) - surface, slack];
  }
  const surface = level === ceiling ? scale[1] : k.cast(scale.dtype, level ^ ~ceiling);
  return [surface - (scale[2] - k.cast(scale.dtype, image[voxel])), 0];
}

export const LEAK_HELPERS = { levelOf, leakAt, depthAt, orderKey, ceilingOf };
