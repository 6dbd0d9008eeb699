import { createLazPerf } from "laz-perf";
import type { LazPerf } from "../las/laz.js";

export function instantiateLazPerf(): Promise<LazPerf> {
  // Left alone it looks beside the page. This form tells a bundler to ship the file.
  const { href } = new URL("laz-perf/lib/web/laz-perf.wasm", import.meta.url);
  // A dev server takes it for a path inside this package, where laz-perf lies beside it.
  const address = href.replace(/(.*\/node_modules\/).*\/(laz-perf\/lib\/)/, "$1$2");
  return createLazPerf({ locateFile: () => address, printErr: () => {} });
}
