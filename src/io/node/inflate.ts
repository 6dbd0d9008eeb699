import { pipeline } from "node:stream";
import { promisify } from "node:util";
import zlib, { type ZlibOptions } from "node:zlib";
import { type Decoder, deliver, invalidData } from "../compression/decoder.js";
import { FormatError, truncated } from "../format-error.js";

type Method = "inflate" | "gunzip" | "zstdDecompress";

// Below this size the trip through the thread pool costs more than it saves.
const LEAST_POOLED_BYTES = 2 ** 15;
const STREAMED_PIECE_BYTES = 2 ** 20;

// Node 20's types know nothing of zstd.
const methods = zlib as unknown as Record<Method, typeof zlib.inflate> &
  Record<`${Method}Sync`, typeof zlib.inflateSync>;

async function decode(method: Method, name: string, input: Uint8Array, output: Uint8Array): Promise<number> {
  const options: ZlibOptions = {
    // With a byte to spare, zlib finishes in its first chunk and has nothing to concatenate.
    chunkSize: Math.min(Math.max(output.length + 1, zlib.constants.Z_MIN_CHUNK), 2 ** 26),
    maxOutputLength: Math.max(output.length, 1),
  };
  try {
    const isSmall = output.length < LEAST_POOLED_BYTES;
    const run = isSmall ? methods[`${method}Sync`] : promisify(methods[method]);
    return deliver(await run(input, options), output);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ERR_BUFFER_TOO_LARGE") return Infinity;
    throw invalidData(name, error);
  }
}

export function inflate(input: Uint8Array, output: Uint8Array, wrapping = "zlib"): Promise<number> {
  return decode(wrapping === "gzip" ? "gunzip" : "inflate", "deflate", input, output);
}

/** Node has it from 22.15 on. It takes a single frame. */
export const nativeZstd: Decoder | undefined =
  "zstdDecompress" in zlib ? (input, output) => decode("zstdDecompress", "zstd", input, output) : undefined;

export async function* gunzip(pieces: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  try {
    // Every failure also ends the iteration.
    yield* pipeline(pieces, zlib.createGunzip({ chunkSize: STREAMED_PIECE_BYTES }), () => {});
  } catch (error) {
    if (error instanceof FormatError) throw error;
    if ((error as NodeJS.ErrnoException).code === "Z_BUF_ERROR") throw truncated("its gzip data is cut short");
    throw invalidData("gzip", error);
  }
}
