import { deviceGroup, libraryKernel } from "../array/kernel.js";
import type { NDArray } from "../array/ndarray.js";
import { sumBefore } from "../array/scan.js";
import { ownShare, shareOut } from "../array/shares.js";
import type { In, Int, Out, Thread } from "../compiler/language.js";
import type { DType, FloatType } from "../dtype.js";
import { farthest, isPresent } from "./cloud.js";

/** The box around the points that are present. Without any, it is a point at the origin. */
export interface Bounds {
  readonly low: readonly number[];
  readonly high: readonly number[];
  readonly count: number;
}

/** Only the first thread gets the least value of the whole group. */
function leastInGroup(k: Thread, value: number, dtype: DType): number {
  const offered = k.shared(dtype, k.groupSize);
  let least = value;
  for (const level of k.unroll(Math.log2(k.groupSize))) {
    const half = k.groupSize >> (level + 1);
    if (k.thread >= half && k.thread < 2 * half) offered[k.thread] = least;
    k.barrier();
    if (k.thread < half) least = Math.min(least, offered[k.thread + half]);
  }
  return least;
}

/** A row of `boxes` holds the low corner, and then the high one negated. */
const boundShares = libraryKernel(
  function boundShares(k, points: In<FloatType, 2>, share: Int, boxes: Out<FloatType, 2>, counts: Out<"int32">) {
    const [begin, end] = k.ownShare(share, points.shape[0]);
    const box = k.unroll(6).map(() => k.cast(points.dtype, k.farthest(points.dtype)));
    let count = 0;
    for (let i = begin + k.thread; i < end; i += k.groupSize) {
      const point = points.vec3(i);
      if (!k.isPresent(point, points.dtype)) continue;
      count++;
      for (const [side, value] of [...point, ...k.scale(point, -1)].entries()) box[side] = Math.min(box[side], value);
    }
    const whole = box.map((value) => k.leastInGroup(value, points.dtype));
    const before = k.sumBefore(count);
    if (k.thread === 0) boxes.set(k.group[0], whole);
    if (k.thread === k.groupSize - 1) counts[k.group[0]] = before + count;
  },
  { helpers: { farthest, isPresent, leastInGroup, ownShare, sumBefore }, groupSize: deviceGroup },
);

export async function boundsOf(operation: string, points: NDArray<FloatType>): Promise<Bounds> {
  const { device } = points;
  const { groups, share } = shareOut(device, points.shape[0]);
  using boxes = device.allocate(operation, [groups, 6], points.dtype);
  using counts = device.allocate(operation, [groups], "int32");
  boundShares.launch([groups], points, share, boxes, counts);

  const [sides, perGroup] = await Promise.all([boxes.read(), counts.read()]);
  const count = perGroup.reduce((sum, inGroup) => sum + inGroup, 0);
  const box = new Array<number>(6).fill(count > 0 ? Infinity : 0);
  for (let place = 0; place < sides.length; place++) box[place % 6] = Math.min(box[place % 6], sides[place]);
  return { low: box.slice(0, 3), high: box.slice(3).map((side) => -side), count };
}

export function longestSide({ low, high }: Bounds): number {
  return Math.max(...high.map((side, axis) => side - low[axis]));
}
