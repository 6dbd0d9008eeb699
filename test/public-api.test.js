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
    "argsort",
    "kernel",
    "listDevices",
    "openDevice",
    "sort",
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
