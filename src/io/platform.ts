/** All that voxkiln/io needs from Node.js, loaded on demand. Bundlers put platform.browser.ts in its place. */

import type { Decoder, Gunzip, Inflater } from "./compression/decoder.js";
import type { LazPerf } from "./las/laz.js";

/** Below this size, the hint saves less time than loading koffi takes. */
const LEAST_ADVISED_BYTES = 2 ** 25;

export function loadFiles(_operation: string, _path: string | URL): Promise<typeof import("./node/files.js")> {
  return import("./node/files.js");
}

export function loadAtomicWriting(
  _operation: string,
  _path: string | URL,
): Promise<typeof import("./node/write-atomically.js")> {
  return import("./node/write-atomically.js");
}

/** Faulting in the small pages of a new array takes longer than reading it. This is only a hint, and never fails. */
export async function prepareForFilling(data: ArrayBufferView): Promise<void> {
  if (process.platform !== "linux" || data.byteLength < LEAST_ADVISED_BYTES) return;
  await import("./node/huge-pages.js").then(({ adviseHugePages }) => adviseHugePages(data)).catch(() => {});
}

export function loadZarrReader(): Promise<typeof import("./zarr/read.js")> {
  return import("./zarr/read.js");
}

export async function loadInflate(): Promise<Inflater> {
  return (await import("./node/inflate.js")).inflate;
}

export async function loadLzw(): Promise<Decoder> {
  return (await import("./node/lzw-threads.js")).decodeLzwOnThreads;
}

export async function loadGunzip(): Promise<Gunzip> {
  return (await import("./node/inflate.js")).gunzip;
}

export async function loadNativeZstd(): Promise<Decoder | undefined> {
  return (await import("./node/inflate.js")).nativeZstd;
}

export async function loadLazPerf(): Promise<LazPerf> {
  return (await import("./node/laz-perf.js")).instantiateLazPerf();
}

export function loadFolderWriting(
  _operation: string,
  _path: string | URL,
): Promise<typeof import("./node/write-folder.js")> {
  return import("./node/write-folder.js");
}

export function loadCompression(_operation: string, _path: string | URL): Promise<typeof import("./node/compress.js")> {
  return import("./node/compress.js");
}
