import { loadInflate, loadLzw } from "#io/platform";
import type { Decoder } from "../compression/decoder.js";
import { MAX_DEFLATE_EXPANSION } from "../compression/gzip-source.js";
import { loadZstd } from "../compression/zstd.js";
import { unsupported } from "../format-error.js";
import { UNCOMPRESSED } from "./tags.js";

export interface Codec {
  name: string;
  /** The most bytes that one stored byte can become. It exposes a false size before anything is allocated. */
  maxExpansion: number;
  load(): Promise<Decoder>;
}

/** Importing a module again takes longer than decoding a small strip. */
function once(load: Codec["load"]): Codec["load"] {
  let loaded: Promise<Decoder> | undefined;
  return () => (loaded ??= load());
}

export const RAW: Codec = { name: "uncompressed", maxExpansion: 1, load: async () => copy };

const DEFLATE: Codec = { name: "deflate", maxExpansion: MAX_DEFLATE_EXPANSION, load: once(loadInflate) };
const ZSTD: Codec = { name: "zstd", maxExpansion: 2 ** 15, load: once(loadZstd) };

const CODECS: Record<number, Codec> = {
  [UNCOMPRESSED]: RAW,
  5: { name: "LZW", maxExpansion: 2731, load: once(loadLzw) },
  8: DEFLATE,
  32773: { name: "PackBits", maxExpansion: 64, load: async () => decodePackBits },
  32946: DEFLATE,
  34926: ZSTD,
  50000: ZSTD,
};

const REFUSED: Record<string, number[]> = {
  "CCITT fax": [2, 3, 4],
  JPEG: [6, 7, 33007, 34892],
  "JPEG 2000": [33003, 33004, 33005, 34712],
  "JPEG XL": [50002, 52546],
  "JPEG XR": [22610, 34934],
  LERC: [34887],
  LZMA: [34925],
  PNG: [34933],
  WebP: [34927, 50001],
};

export function codecFor(compression: number): Codec {
  if (CODECS[compression]) return CODECS[compression];
  const name = Object.keys(REFUSED).find((candidate) => REFUSED[candidate].includes(compression));
  throw unsupported(
    name ? `${name} compression` : `TIFF compression number ${compression}`,
    "Save the file uncompressed, or with LZW, deflate or zstd.",
  );
}

function copy(input: Uint8Array, output: Uint8Array): number {
  output.set(input);
  return input.length;
}

function decodePackBits(input: Uint8Array, output: Uint8Array): number {
  let written = 0;
  // A last byte on its own is padding.
  for (let read = 0; read + 1 < input.length; ) {
    const header = input[read++];
    if (header === 128) continue;
    const length = header < 128 ? Math.min(header + 1, input.length - read) : 257 - header;
    if (written + length > output.length) return Infinity;
    if (header < 128) for (let i = 0; i < length; i++) output[written + i] = input[read++];
    else output.fill(input[read++], written, written + length);
    written += length;
  }
  return written;
}
