// Samples that are not whole bytes: high bit first, and each row starts on a new byte.
import { type DType, isBigInteger, isSigned, type TypedArray } from "../../dtype.js";
import { allocate } from "../stored-image.js";

interface Packing {
  bits: number;
  /** Wide enough for them. */
  dtype: DType;
  rows: number;
  rowLength: number;
}

const REVERSED = Uint8Array.from({ length: 256 }, (_, byte) => {
  return Number.parseInt([...byte.toString(2).padStart(8, "0")].reverse().join(""), 2);
});

export function reverseBits(bytes: Uint8Array): void {
  for (let i = 0; i < bytes.length; i++) bytes[i] = REVERSED[bytes[i]];
}

/** Up to 32 bits from bit `position` on, at the top of a word. The bits below them are whatever follows. */
function wordAt(packed: Uint8Array, rowStart: number, position: number): number {
  const at = rowStart + Math.floor(position / 8);
  const skipped = position & 7;
  const word = (packed[at] << 24) | (packed[at + 1] << 16) | (packed[at + 2] << 8) | packed[at + 3];
  return (word << skipped) | (packed[at + 4] >> (8 - skipped));
}

export function unpackIntegers(packed: Uint8Array, { bits, dtype, rows, rowLength }: Packing): TypedArray {
  const target = allocate(dtype, rows * rowLength);
  // Reads past the end of a typed array would slow down the whole loop.
  const padded = allocate("uint8", packed.length + 8);
  padded.set(packed);
  const [rowBytes, signed, isWide] = [Math.ceil((rowLength * bits) / 8), isSigned(dtype), isBigInteger(dtype)];
  const words = isWide ? new Int32Array(target.buffer) : (target as Int32Array);
  const highBits = isWide ? bits - 32 : bits;
  for (let row = 0, written = 0; row < rows; row++) {
    for (let position = 0; position < rowLength * bits; position += bits) {
      if (isWide) words[written++] = wordAt(padded, row * rowBytes, position + highBits);
      const word = wordAt(padded, row * rowBytes, position);
      words[written++] = signed ? word >> (32 - highBits) : word >>> (32 - highBits);
    }
  }
  return target;
}

export function packBooleans(values: Uint8Array, rowLength: number): Uint8Array {
  const rows = values.length / rowLength;
  const rowBytes = Math.ceil(rowLength / 8);
  const packed = new Uint8Array(rows * rowBytes);
  for (let row = 0; row < rows; row++) {
    for (let x = 0; x < rowLength; x++) {
      if (values[row * rowLength + x]) packed[row * rowBytes + (x >>> 3)] |= 128 >> (x & 7);
    }
  }
  return packed;
}
