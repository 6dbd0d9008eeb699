/** All that voxkiln/io needs from Node.js, loaded on demand. Bundlers put platform.browser.ts in its place. */
import type { LazPerf } from "./las/laz.js";
import type { Decoder } from "./tiff/codecs.js";

export function loadFiles(_operation: string, _path: string | URL): Promise<typeof import("./node/files.js")> {
  return import("./node/files.js");
}

export function loadAtomicWriting(
  _operation: string,
  _path: string | URL,
): Promise<typeof import("./node/write-atomically.js")> {
  return import("./node/write-atomically.js");
}

export async function loadInflate(): Promise<Decoder> {
  return (await import("./node/inflate.js")).inflate;
}

export async function loadLazPerf(): Promise<LazPerf> {
  return (await import("./node/laz-perf.js")).instantiateLazPerf();
}
