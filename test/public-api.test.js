import assert from "node:assert/strict";
import { test } from "node:test";

// Whatever is exported must keep working in every later release, so a name is added here on purpose.
const EXPORTS = {
  voxkiln: [
    "AppendList",
    "ArgumentError",
    "Device",
    "DeviceError",
    "FileError",
    "KernelError",
    "NDArray",
    "OutOfMemoryError",
    "VoxkilnError",
    "all",
    "any",
    "argmax",
    "argmin",
    "argsort",
    "argwhere",
    "bincount",
    "compress",
    "countNonzero",
    "cumsum",
    "flatnonzero",
    "histogram",
    "kernel",
    "listDevices",
    "max",
    "mean",
    "median",
    "min",
    "nonzero",
    "openDevice",
    "percentile",
    "prod",
    "put",
    "quantile",
    "sort",
    "std",
    "sum",
    "take",
    "unique",
    "var",
    "variance",
    "vectorize",
  ],
  "voxkiln/image": ["gaussian", "peakLocalMax", "regionProps", "thresholdOtsu", "watershed"],
  "voxkiln/io": ["readImage", "writeImage"],
  "voxkiln/workflows": ["demo", "spots"],
};

for (const [entry, names] of Object.entries(EXPORTS)) {
  test(`${entry} exports its names and no others`, async () => {
    assert.deepEqual(Object.keys(await import(entry)), names);
  });
}
