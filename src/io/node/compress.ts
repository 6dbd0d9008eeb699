// Compression for the writers. All but the WebAssembly zstd runs on Node's thread pool.
import { pipeline } from "node:stream/promises";
import { promisify } from "node:util";
import zlib from "node:zlib";
import type { Codec } from "../zarr/write-steps.js";

/** Since Node.js 22.15. */
interface NativeZstd {
  zstdCompress: (bytes: Uint8Array, options: object, done: (error: Error | null, bytes: Buffer) => void) => void;
  zstdDecompress: NativeZstd["zstdCompress"];
}

/** Noisy images shrink hardly more at higher levels, which take several times as long. */
const GZIP_LEVEL = 1;
const ZSTD_LEVEL_PARAMETER = 100;
const GZIP_PIECE_BYTES = 2 ** 20;

/** With room for all of its output, a call makes one trip to the thread pool. */
function chunkSizeFor(bytes: Uint8Array): number {
  return Math.min(Math.ceil(1.01 * bytes.length) + 256, 2 ** 26);
}

export function deflate(bytes: Uint8Array): Promise<Uint8Array> {
  return promisify(zlib.deflate)(bytes, { chunkSize: chunkSizeFor(bytes) });
}

/** One gzip member, as some readers stop after the first. A piece may be reused once the next is asked for. */
export async function gzip(
  pieces: AsyncIterable<Uint8Array>,
  write: (bytes: Uint8Array) => Promise<void>,
): Promise<void> {
  const stream = zlib.createGzip({ level: GZIP_LEVEL, chunkSize: GZIP_PIECE_BYTES });
  const drained = pipeline(stream, async (output: AsyncIterable<Uint8Array>) => {
    for await (const bytes of output) await write(bytes);
  });
  drained.catch(() => {});
  try {
    for await (const piece of pieces) await Promise.race([new Promise((done) => stream.write(piece, done)), drained]);
    stream.end();
    await drained;
  } finally {
    stream.destroy();
    await drained.catch(() => {});
  }
}

export async function loadZstdCodec(level: number): Promise<Codec> {
  const { zstdCompress, zstdDecompress } = zlib as Partial<NativeZstd>;
  if (!zstdCompress || !zstdDecompress) {
    return (await import("numcodecs/zstd")).default.fromConfig({ id: "zstd", level });
  }
  const params = { [ZSTD_LEVEL_PARAMETER]: level };
  return {
    // Older readers need the length in the frame's header.
    encode: (bytes) =>
      promisify(zstdCompress)(bytes, { params, pledgedSrcSize: bytes.length, chunkSize: chunkSizeFor(bytes) }),
    decode: (bytes) => promisify(zstdDecompress)(bytes, { chunkSize: 2 ** 21 }),
  };
}
