import { itemSize } from "../dtype.js";
import { describeShape, sizeOf } from "../shape.js";
import type { ByteSource } from "./byte-source.js";
import { contiguousArray } from "./contiguous.js";
import { FormatError } from "./format-error.js";
import { defaultAxes } from "./host-image.js";
import type { ImageFile, RawLayout } from "./image-file.js";
import { describeByteOrder } from "./samples.js";

export function openRaw(source: ByteSource, { shape, dtype, bigEndian = false, offset = 0 }: RawLayout): ImageFile {
  const littleEndian = !bigEndian;
  const needed = offset + sizeOf(shape) * itemSize(dtype);
  if (needed !== source.size) {
    const layout = `${dtype} values of shape ${describeShape(shape)}${offset ? ` after ${offset} bytes` : ""}`;
    throw new FormatError(
      `${layout} take ${needed} bytes, but the file has ${source.size}. Check the shape, the type and the offset.`,
    );
  }
  return {
    shape: [...shape],
    dtype,
    axes: defaultAxes(shape.length),
    spacing: undefined,
    unit: undefined,
    ...contiguousArray({ source, offset, dtype, littleEndian }, shape),
    format: "raw",
    details: { byteOrder: describeByteOrder(littleEndian) },
    notes: [],
  };
}
