// Conversions from stored samples to those of typed arrays, which are little-endian wherever JavaScript runs.
import { viewOf } from "./byte-source.js";
import { allocate, type StoredImage } from "./stored-image.js";

export function describeByteOrder(littleEndian: boolean): string {
  return littleEndian ? "little-endian" : "big-endian";
}

/** Reverses the byte order of each sample, in place. */
export function swapBytes(bytes: Uint8Array, sampleBytes: number): void {
  const view = viewOf(bytes);
  const end = bytes.length;
  if (sampleBytes === 2) {
    let at = 0;
    for (; at + 4 <= end; at += 4) {
      const reversed = view.getInt32(at);
      view.setInt32(at, (reversed << 16) | (reversed >>> 16), true);
    }
    if (at < end) view.setInt16(at, view.getInt16(at), true);
  } else if (sampleBytes === 3) {
    for (let at = 0; at < end; at += 3) {
      const first = bytes[at];
      bytes[at] = bytes[at + 2];
      bytes[at + 2] = first;
    }
  } else if (sampleBytes === 4) {
    for (let at = 0; at < end; at += 4) view.setInt32(at, view.getInt32(at), true);
  } else if (sampleBytes === 8) {
    for (let at = 0; at < end; at += 8) {
      const high = view.getInt32(at);
      view.setInt32(at, view.getInt32(at + 4), true);
      view.setInt32(at + 4, high, true);
    }
  }
}

const HALF_SCALES = Float64Array.from({ length: 31 }, (_, exponent) => 2 ** (Math.max(exponent, 1) - 25));

export function widenHalfFloats(halves: Uint16Array, target: Float32Array): void {
  for (let i = 0; i < halves.length; i++) {
    const exponent = (halves[i] >> 10) & 31;
    const fraction = halves[i] & 1023;
    let magnitude: number;
    if (exponent === 31) magnitude = fraction === 0 ? Infinity : NaN;
    else magnitude = (exponent === 0 ? fraction : fraction + 1024) * HALF_SCALES[exponent];
    target[i] = halves[i] & 0x8000 ? -magnitude : magnitude;
  }
}

/** `halves` gives the bits of half floats as uint16. */
export function withHalvesWidened(halves: StoredImage): StoredImage {
  return {
    ...halves,
    dtype: "float32",
    async readBox(box, target) {
      const bits = allocate("uint16", target.length);
      await halves.readBox(box, bits);
      widenHalfFloats(bits, target as Float32Array);
    },
  };
}
