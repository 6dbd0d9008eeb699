import { constants, inflateSync } from "node:zlib";
import { damaged } from "../format-error.js";

/** Inflates a zlib stream into `output`. Returns the inflated length, or Infinity as soon as it does not fit. */
export function inflate(input: Uint8Array, output: Uint8Array): number {
  try {
    // With a byte to spare, zlib finishes in its first chunk and has nothing to concatenate.
    const chunkSize = Math.min(Math.max(output.length + 1, constants.Z_MIN_CHUNK), 2 ** 26);
    const inflated = inflateSync(input, { chunkSize, maxOutputLength: output.length });
    output.set(inflated);
    return inflated.length;
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === "ERR_BUFFER_TOO_LARGE") return Infinity;
    throw damaged(`its deflate data is invalid (${message})`);
  }
}
