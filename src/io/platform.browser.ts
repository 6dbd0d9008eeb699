/** The twin of platform.ts for browsers, which have no paths. */
import { FileError } from "../errors.js";
import { gunzip, inflate } from "./browser/inflate.js";
import type { Decoder, Gunzip, Inflater } from "./compression/decoder.js";
import type { LazPerf } from "./las/laz.js";
import { decodeLzw } from "./tiff/lzw.js";

async function refusePath(operation: string, path: string | URL): Promise<never> {
  const problem = operation.startsWith("read")
    ? "a browser cannot open a path. Pass a File, a Blob or bytes, such as `await (await fetch(url)).blob()`."
    : "a browser cannot write to a path. This function needs Node.js.";
  throw new FileError(operation, String(path), problem);
}

export { refusePath as loadFiles, refusePath as loadAtomicWriting };

export async function prepareForFilling(_data: ArrayBufferView): Promise<void> {}

/** A Zarr is a folder, so a bundle is spared zarrita and its codecs. */
export function loadZarrReader(): Promise<never> {
  return refusePath("readImage", "(a folder)");
}

export async function loadInflate(): Promise<Inflater> {
  return inflate;
}

export async function loadLzw(): Promise<Decoder> {
  return decodeLzw;
}

export async function loadGunzip(): Promise<Gunzip> {
  return gunzip;
}

export async function loadNativeZstd(): Promise<Decoder | undefined> {
  return undefined;
}

export async function loadLazPerf(): Promise<LazPerf> {
  return (await import("./browser/laz-perf.js")).instantiateLazPerf();
}

export { refusePath as loadFolderWriting, refusePath as loadCompression };
