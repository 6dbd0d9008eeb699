import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { probeCuda } from "../../dist/backends/cuda/probe.js";

const skip = process.platform === "darwin" && "macOS is never searched for a driver";

test("a missing driver gives the cause and the cure", { skip }, async () => {
  const path = fileURLToPath(new URL("no-such-driver.so", import.meta.url));
  const { kind, cause, cure } = (await probeCuda(path)).missing;
  assert.equal(kind, "cuda");
  assert.ok(cause.includes(`(${path}) could not be loaded`), cause);
  assert.match(cure, /install its graphics driver/);
});
