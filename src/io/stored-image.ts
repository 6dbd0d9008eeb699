import { type DType, itemSize, type TypedArray, typedArrayClass } from "../dtype.js";
import { describeBytes } from "../errors.js";
import { sizeOf } from "../shape.js";
import { FormatError } from "./format-error.js";
import type { HostImage } from "./host-image.js";

/** What each format makes of a file: a checked description, and a way to fetch parts of the values. */
export interface StoredImage extends Omit<HostImage, "data"> {
  /** Values in a plane, the smallest part that can be read alone. A plane spans some trailing axes entirely. */
  planeSize: number;
  /** Reads the planes with these C-order numbers into `target`, one after another. */
  readPlanes(planes: number[], target: TypedArray): Promise<void>;
}

export function allocate<D extends DType>(dtype: D, length: number): TypedArray<D> {
  try {
    return new (typedArrayClass(dtype))(length);
  } catch (cause) {
    const need = `${length} ${dtype} values (${describeBytes(length * itemSize(dtype))})`;
    throw new FormatError(`its ${need} do not fit in one array in memory.`, { cause });
  }
}

function allPlanes({ shape, planeSize }: StoredImage): number[] {
  return Array.from({ length: planeSize && sizeOf(shape) / planeSize }, (_, plane) => plane);
}

export async function readWhole(stored: StoredImage): Promise<HostImage> {
  const { shape, dtype, axes, spacing, unit } = stored;
  const data = allocate(dtype, sizeOf(shape));
  await stored.readPlanes(allPlanes(stored), data);
  return { data, shape, dtype, axes, spacing, unit };
}

/** Reads the values at one index of a non-spatial axis, and drops that axis. */
export async function readAtIndex(stored: StoredImage, axis: number, index: number): Promise<HostImage> {
  const { dtype, spacing, unit, planeSize } = stored;
  const shape = stored.shape.filter((_, other) => other !== axis);
  const axes = stored.axes.slice(0, axis) + stored.axes.slice(axis + 1);
  const data = allocate(dtype, sizeOf(shape));
  const length = stored.shape[axis];
  const stride = sizeOf(stored.shape.slice(axis + 1));

  if (stride >= planeSize) {
    const wanted = allPlanes(stored).filter((plane) => Math.floor(plane / (stride / planeSize)) % length === index);
    await stored.readPlanes(wanted, data);
  } else {
    const interleaved = allocate(dtype, planeSize);
    let filled = 0;
    for (const plane of allPlanes(stored)) {
      await stored.readPlanes([plane], interleaved);
      for (let run = index * stride; run < planeSize; run += length * stride) {
        for (let i = 0; i < stride; i++) data[filled++] = interleaved[run + i];
      }
    }
  }
  return { data, shape, dtype, axes, spacing, unit };
}
