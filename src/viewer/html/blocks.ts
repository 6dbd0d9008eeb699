/** The arrays of a page, compressed. page/unpack.ts undoes it. */
import { promisify } from "node:util";
import { constants, deflate } from "node:zlib";
import { bytesOf, dtypeOf, type RealType, type TypedArray } from "../../dtype.js";
import type { Packed } from "./scene.js";

export interface Compressed extends Omit<Packed, "block"> {
  readonly bytes: Buffer;
}

/** Noise has no repeats to find, and looking for them takes several times as long. */
const SETTINGS = { noisy: { strategy: constants.Z_RLE }, repetitive: { level: 4 } };

export async function compress(values: TypedArray, texture: keyof typeof SETTINGS): Promise<Compressed> {
  const { length, BYTES_PER_ELEMENT: width } = values;
  const source = bytesOf(values);
  const planes = new Uint8Array(source.length);
  for (let plane = 0; plane < width; plane++) {
    for (let place = 0; place < length; place++) planes[plane * length + place] = source[place * width + plane];
  }
  const bytes = await promisify(deflate)(planes, { ...SETTINGS[texture], chunkSize: 2 ** 20 });
  return { bytes, length, dtype: dtypeOf(values) as RealType };
}

export function totalBytes(arrays: readonly Compressed[]): number {
  return arrays.reduce((sum, { bytes }) => sum + bytes.length, 0);
}

export class Blocks {
  readonly arrays: Compressed[] = [];

  add(array: Compressed): Packed {
    return { block: this.arrays.push(array) - 1, dtype: array.dtype, length: array.length };
  }

  async pack(values: TypedArray): Promise<Packed> {
    return this.add(await compress(values, "noisy"));
  }
}
