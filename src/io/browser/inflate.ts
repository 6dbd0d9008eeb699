import { damaged } from "../format-error.js";

/** Inflates a zlib stream into `output`. Returns the inflated length, or Infinity as soon as it does not fit. */
export async function inflate(input: Uint8Array, output: Uint8Array): Promise<number> {
  const { readable, writable } = new DecompressionStream("deflate");
  const [reader, writer] = [readable.getReader(), writable.getWriter()];
  // The reader gets the same errors.
  Promise.allSettled([writer.write(input as Uint8Array<ArrayBuffer>), writer.close()]);
  let length = 0;
  try {
    for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
      if (length + piece.value.length > output.length) {
        await reader.cancel().catch(() => {});
        return Infinity;
      }
      output.set(piece.value, length);
      length += piece.value.length;
    }
    return length;
  } catch (error) {
    throw damaged(`its deflate data is invalid (${(error as Error).message.replace(/\.$/, "")})`);
  }
}
