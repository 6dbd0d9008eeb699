// From the decoded bytes of a strip or tile to its values.
import { isFloat, itemSize, type TypedArray, typedArrayClass } from "../../dtype.js";
import { swapBytes, widenHalfFloats } from "../samples.js";
import { allocate } from "../stored-image.js";
import { unpackIntegers } from "./packed-bits.js";
import type { Page } from "./page.js";
import { undoFloatingPoint, undoHorizontal } from "./predictors.js";
import { Predictor } from "./tags.js";

/** Adobe's: a sign, 7 bits of exponent and 16 of fraction, here with the low byte first. */
function widenFloat24(bytes: Uint8Array, target: Float32Array): void {
  for (let i = 0; i < target.length; i++) {
    const fraction = bytes[3 * i] | (bytes[3 * i + 1] << 8);
    const exponent = bytes[3 * i + 2] & 127;
    let magnitude: number;
    if (exponent === 127) magnitude = fraction === 0 ? Infinity : NaN;
    else magnitude = (exponent === 0 ? fraction : fraction + 2 ** 16) * 2 ** (Math.max(exponent, 1) - 63 - 16);
    target[i] = bytes[3 * i + 2] & 128 ? -magnitude : magnitude;
  }
}

/** Undoes the predictor, the byte order and any packing, in place where the samples keep their size. */
export function toHostSamples(page: Page, bytes: Uint8Array, rows: number): TypedArray {
  const { bits, dtype, interleaved, predictor, littleEndian } = page;
  const rowLength = page.segmentWidth * interleaved;
  const length = rows * rowLength;
  const isNative = bits === 8 * itemSize(dtype);
  if (!isNative && !isFloat(dtype)) {
    if (bits === 24 && littleEndian) swapBytes(bytes, 3);
    return unpackIntegers(bytes, { bits, dtype, rows, rowLength });
  }
  if (predictor === Predictor.FloatingPoint) undoFloatingPoint(bytes, bits / 8, rowLength, interleaved);
  else if (!littleEndian) swapBytes(bytes, bits / 8);
  if (predictor === Predictor.Horizontal) undoHorizontal(bytes, bits / 8, rowLength, interleaved);
  if (isNative) return new (typedArrayClass(dtype))(bytes.buffer, bytes.byteOffset, length);
  const widened = allocate("float32", length);
  if (bits === 24) widenFloat24(bytes, widened);
  else widenHalfFloats(new Uint16Array(bytes.buffer, bytes.byteOffset, length), widened);
  return widened;
}
