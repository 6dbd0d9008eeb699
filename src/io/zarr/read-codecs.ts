/**
 * Codecs that stand in for some of zarrita's, which inflate without a limit and ignore checksums.
 * They are registered under a name of their own, so other users of zarrita notice nothing.
 */
import { registry } from "zarrita";
import { loadInflate } from "#io/platform";
import { viewOf } from "../byte-source.js";
import { decodeBlosc } from "../compression/blosc.js";
import { type Decoder, deliver, invalidData } from "../compression/decoder.js";
import { loadZstd } from "../compression/zstd.js";
import { damaged } from "../format-error.js";
import { allocate } from "../stored-image.js";

export const GUARD = "voxkiln.guard";

interface GuardConfiguration {
  codec: string;
  /** The most that it may decode to. */
  limit: number;
}

const CHECKSUM_BYTES = 4;

const CRC32C_TABLE = Int32Array.from({ length: 256 }, (_, byte) => {
  let remainder = byte;
  for (let bit = 0; bit < 8; bit++) remainder = (remainder >>> 1) ^ (remainder & 1 ? 0x82f63b78 : 0);
  return remainder;
});

function withoutChecksum(input: Uint8Array): Uint8Array {
  const length = input.length - CHECKSUM_BYTES;
  let remainder = -1;
  for (let i = 0; i < length; i++) remainder = (remainder >>> 8) ^ CRC32C_TABLE[(remainder ^ input[i]) & 255];
  if (length < 0 || ~remainder !== viewOf(input).getInt32(length, true)) throw damaged("its checksum is wrong");
  return input.subarray(0, length);
}

/** numcodecs puts the decoded size first, and allocates no more than that. */
async function decodeLz4(input: Uint8Array, output: Uint8Array): Promise<number> {
  if (input.length < 4) throw damaged("its lz4 data is cut short");
  if (viewOf(input).getUint32(0, true) > output.length) return Infinity;
  const { default: Lz4 } = await import("numcodecs/lz4");
  try {
    return deliver(await Lz4.fromConfig({ id: "lz4" }).decode(input), output);
  } catch {
    throw invalidData("lz4", undefined);
  }
}

const DECOMPRESSORS = new Map<string, Decoder>([
  ["blosc", decodeBlosc],
  ["lz4", decodeLz4],
  ["gzip", async (input, output) => (await loadInflate())(input, output, "gzip")],
  ["zlib", async (input, output) => (await loadInflate())(input, output)],
  ["zstd", async (input, output) => (await loadZstd())(input, output)],
]);

export function isCompression(codec: string): boolean {
  return DECOMPRESSORS.has(codec);
}

function guardedCodec({ codec, limit }: GuardConfiguration) {
  const decompress = DECOMPRESSORS.get(codec);
  if (!decompress) return { decode: withoutChecksum, computeEncodedSize: (size: number) => size + CHECKSUM_BYTES };
  return {
    async decode(input: Uint8Array): Promise<Uint8Array> {
      const output = allocate("uint8", limit);
      const length = await decompress(input, output);
      if (length > limit) throw damaged(`its ${codec} data inflates past its declared size`);
      return output.subarray(0, length);
    },
  };
}

export function registerGuard(): void {
  // zarrita puts the prefix before the names of version 2.
  for (const name of [GUARD, `numcodecs.${GUARD}`]) registry.set(name, () => ({ fromConfig: guardedCodec }) as never);
}
