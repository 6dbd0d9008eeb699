import { itemSize } from "../../dtype.js";
import { sizeOf } from "../../shape.js";
import { copyStrided } from "../boxes.js";
import { type ByteSource, checkRange } from "../byte-source.js";
import { contiguousArray, noteUnreadBytes } from "../contiguous.js";
import { defaultAxes } from "../host-image.js";
import type { ImageFile } from "../image-file.js";
import { describeByteOrder, withHalvesWidened } from "../samples.js";
import { allocate, type StoredImage } from "../stored-image.js";
import { parseDescr, readNpyHeader } from "./header.js";

export async function openNpy(source: ByteSource): Promise<ImageFile> {
  const { descr, shape, fortranOrder, dataOffset: offset } = await readNpyHeader(source);
  const { dtype: storedType, littleEndian } = parseDescr(descr);
  const dtype = storedType === "float16" ? "uint16" : storedType;
  const length = sizeOf(shape) * itemSize(dtype);
  checkRange(source, offset, length, "the array");

  const header = { shape, dtype, axes: defaultAxes(shape.length), spacing: undefined, unit: undefined };
  const values = { source, offset, dtype, littleEndian };
  const stored = fortranOrder
    ? fromFortranOrder({ ...header, ...contiguousArray(values, shape.toReversed()) })
    : { ...header, ...contiguousArray(values, shape) };
  return {
    ...(storedType === "float16" ? withHalvesWidened(stored) : stored),
    format: ".npy",
    details: { byteOrder: describeByteOrder(littleEndian), order: fortranOrder ? "Fortran" : "C" },
    notes: noteUnreadBytes(source, offset + length),
  };
}

/** The boxes and chunks of `reversed` have their axes in reverse. */
function fromFortranOrder(reversed: StoredImage): StoredImage {
  return {
    ...reversed,
    chunkShape: reversed.chunkShape.toReversed(),
    async readBox(box, target) {
      const values = allocate(reversed.dtype, target.length);
      await reversed.readBox({ start: box.start.toReversed(), shape: box.shape.toReversed() }, values);
      const strides = box.shape.map((_, axis) => sizeOf(box.shape.slice(0, axis)));
      copyStrided(values, strides, box, target, box);
    },
  };
}
