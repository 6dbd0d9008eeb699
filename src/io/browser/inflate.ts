import { invalidData } from "../compression/decoder.js";
import { FormatError } from "../format-error.js";

/** A browser inflates all of a piece at once, which may make it a thousand times as large. */
const FED_BYTES = 2 ** 14;

type Pieces = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

async function* inflatePieces(pieces: Pieces, format: CompressionFormat): AsyncGenerator<Uint8Array> {
  const { readable, writable } = new DecompressionStream(format);
  const [reader, writer] = [readable.getReader(), writable.getWriter()];
  async function feed(): Promise<void> {
    for await (const piece of pieces) {
      for (let at = 0; at < piece.length; at += FED_BYTES) await writer.write(piece.slice(at, at + FED_BYTES));
    }
    await writer.close();
  }
  // The reader gets the same errors.
  feed()
    .catch((error) => writer.abort(error))
    .catch(() => {});
  try {
    for (let piece = await reader.read(); !piece.done; piece = await reader.read()) yield piece.value;
  } catch (error) {
    throw error instanceof FormatError ? error : invalidData(format, error);
  } finally {
    await reader.cancel().catch(() => {});
  }
}

export async function inflate(input: Uint8Array, output: Uint8Array, wrapping = "zlib"): Promise<number> {
  let length = 0;
  for await (const piece of inflatePieces([input], wrapping === "gzip" ? "gzip" : "deflate")) {
    if (length + piece.length > output.length) return Infinity;
    output.set(piece, length);
    length += piece.length;
  }
  return length;
}

export function gunzip(pieces: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  return inflatePieces(pieces, "gzip");
}
