import { damaged } from "../format-error.js";

/** Returns the decoded length. If that is more than `output` holds, it may stop early with any greater number. */
export type Decoder = (input: Uint8Array, output: Uint8Array) => number | Promise<number>;

/** A decoder of either wrapping of deflate data. */
export type Inflater = (input: Uint8Array, output: Uint8Array, wrapping?: "zlib" | "gzip") => ReturnType<Decoder>;

/** Inflates gzip data no faster than it is asked for. */
export type Gunzip = (pieces: AsyncIterable<Uint8Array>) => AsyncGenerator<Uint8Array>;

/** `error` is what the decoder threw. */
export function invalidData(compression: string, error: unknown): Error {
  const cause = error instanceof Error ? ` (${error.message.replace(/\.$/, "")})` : "";
  return damaged(`its ${compression} data is invalid${cause}`);
}

/** Ends a decoder whose library returns an array of its own. */
export function deliver(decoded: Uint8Array, output: Uint8Array): number {
  if (decoded.length <= output.length) output.set(decoded);
  return decoded.length;
}
