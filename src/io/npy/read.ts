import { itemSize, type TypedArray } from "../../dtype.js";
import { type Shape, sizeOf } from "../../shape.js";
import { type ByteSource, checkRange } from "../byte-source.js";
import { readExtents } from "../extents.js";
import { defaultAxes } from "../host-image.js";
import { storedInPlanes } from "../planes.js";
import { widenHalfFloats } from "../samples.js";
import { allocate, type StoredImage } from "../stored-image.js";
import { parseDescr, readNpyHeader } from "./header.js";

export async function openNpy(source: ByteSource): Promise<StoredImage> {
  const { descr, shape, fortranOrder, dataOffset } = await readNpyHeader(source);
  const { dtype: storedType, littleEndian } = parseDescr(descr);
  const isHalf = storedType === "float16";
  const dtype = isHalf ? "float32" : storedType;
  const size = sizeOf(shape);
  const extent = { fileOffset: dataOffset, targetOffset: 0, length: size * (isHalf ? 2 : itemSize(dtype)) };
  checkRange(source, dataOffset, extent.length, "the array");

  async function readInFileOrder(target: TypedArray): Promise<void> {
    if (!isHalf) return readExtents(source, [extent], target, littleEndian);
    const halves = allocate("uint16", size);
    await readExtents(source, [extent], halves, littleEndian);
    widenHalfFloats(halves, target as Float32Array);
  }

  const header = { shape, dtype, axes: defaultAxes(shape.length), spacing: undefined, unit: undefined };
  return storedInPlanes(header, size, async (_planes, target) => {
    if (!fortranOrder || shape.length < 2) return readInFileOrder(target);
    const reversed = allocate(dtype, size);
    await readInFileOrder(reversed);
    fortranToC(reversed, shape, target);
  });
}

function fortranToC(source: TypedArray, shape: Shape, target: TypedArray): void {
  const strides = shape.map((_, axis) => sizeOf(shape.slice(0, axis)));
  const last = shape.length - 1;
  const [width, step] = [shape[last], strides[last]];
  for (let row = 0; row * width < target.length; row++) {
    let from = 0;
    for (let axis = last - 1, rest = row; axis >= 0; axis--) {
      from += (rest % shape[axis]) * strides[axis];
      rest = Math.floor(rest / shape[axis]);
    }
    for (let x = 0; x < width; x++) target[row * width + x] = source[from + x * step];
  }
}
