import { prepareForFilling } from "#io/platform";
import { type DType, itemSize, type TypedArray, typedArrayClass } from "../dtype.js";
import { describeBytes } from "../errors.js";
import { type Shape, sizeOf } from "../shape.js";
import { type Box, copyBox, wholeBox } from "./boxes.js";
import { FormatError } from "./format-error.js";
import type { HostImage } from "./host-image.js";

export type ImageHeader = Omit<HostImage, "data" | "notes">;

/** An image of any size whose values are fetched a box at a time. Readers give one, and writers take one. */
export interface StoredImage extends ImageHeader {
  /** The grid of pieces in which it is stored. Reading part of a piece may cost as much as reading all of it. */
  readonly chunkShape: Shape;
  /** Overwrites all of `target`, in C order. The caller has checked the box. Several reads may be under way at once. */
  readBox(box: Box, target: TypedArray): Promise<void>;
  /** There if it has a faster way than `readBox` to put all of its values into an open file, in C order from `offset` on. */
  writeValues?(descriptor: number, offset: number, onValues?: (count: number) => void): Promise<void>;
}

export function allocate<D extends DType>(dtype: D, length: number): TypedArray<D> {
  try {
    return new (typedArrayClass(dtype))(length);
  } catch (cause) {
    const need = `${length} ${dtype} values (${describeBytes(length * itemSize(dtype))})`;
    throw new FormatError(`its ${need} do not fit in one array in memory.`, { cause });
  }
}

/** For an array that is about to be overwritten from end to end. */
export async function allocateForFilling(dtype: DType, length: number): Promise<TypedArray> {
  const data = allocate(dtype, length);
  await prepareForFilling(data);
  return data;
}

export function headerOf({ shape, dtype, axes, spacing, unit, scaling }: ImageHeader): ImageHeader {
  return { shape, dtype, axes, spacing, unit, ...(scaling && { scaling }) };
}

export async function readWhole(stored: StoredImage): Promise<HostImage> {
  const data = await allocateForFilling(stored.dtype, sizeOf(stored.shape));
  if (data.length > 0) await stored.readBox(wholeBox(stored.shape), data);
  return { data, ...headerOf(stored) };
}

export function inMemory(image: HostImage): StoredImage {
  const whole = wholeBox(image.shape);
  return {
    ...headerOf(image),
    chunkShape: image.shape.map(() => 1),
    readBox: async (box, target) => copyBox(image.data, whole, target, box),
  };
}
