import { createLazPerf } from "laz-perf";
import type { LazPerf } from "../las/laz.js";

export function instantiateLazPerf(): Promise<LazPerf> {
  // Left alone it looks beside the page. This form tells a bundler to ship the file.
  const { href } = new URL("laz-perf/lib/web/laz-perf.wasm", import.meta.url);
  return createLazPerf({ locateFile: () => href, printErr: () => {} });
}
