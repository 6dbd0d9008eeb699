import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { kernel, OutOfMemoryError } from "voxkiln";
import { STATUS } from "../../dist/backends/cuda/driver.js";
import { CudaLibraries } from "../../dist/backends/cuda/libraries/libraries.js";
import { BlockPool } from "../../dist/backends/gpu/block-pool.js";
import { giving, openStandIn, standInForNativeCode } from "./cuda-stand-in.js";
import { measureMemory } from "./memory.js";

const NOT_INITIALIZED = 1;
const FFT_INTERNAL_ERROR = 5;

/** All three libraries, on a card whose free bytes the test sets. They start only if `card.starts()`. */
function librariesOn(t, card) {
  const folder = mkdtempSync(join(tmpdir(), "voxkiln-libraries-"));
  t.after(() => rmSync(folder, { recursive: true }));
  for (const name of ["cublas64_12", "cusolver64_11", "cufft64_11"]) writeFileSync(join(folder, `${name}.dll`), "");
  const calls = standInForNativeCode(t, {
    cublasCreate_v2: () => (card.starts() ? 0 : NOT_INITIALIZED),
    cusolverDnCreate: () => (card.starts() ? 0 : NOT_INITIALIZED),
    cufftMakePlanMany64: () => (card.starts() ? 0 : FFT_INTERNAL_ERROR),
  });
  const stream = Object.assign(card, { driver: { query: () => 12040 }, makeCurrent() {} });
  const pool = new BlockPool({ acquire: (bytes) => (bytes <= card.freeBytes ? 1 : undefined), release() {} });
  const libraries = new CudaLibraries(stream, pool, true, { isWindows: true, root: folder, env: { PATH: folder } });
  return { calls, pool, started: () => [libraries.blas, libraries.solver, libraries.fft].map(Boolean) };
}

for (const [state, freeBytes] of [
  ["no room at all", 0],
  ["room for a workspace but not for code", 2 ** 26],
]) {
  test(`the vendors' libraries come back after a card had ${state}`, (t) => {
    const card = { freeBytes, starts: () => card.freeBytes > 2 ** 30 };
    const { calls, pool, started } = librariesOn(t, card);
    assert.deepEqual(started(), [false, false, false]);
    assert.equal(pool.usedBytes, 0);

    calls.length = 0;
    assert.deepEqual(started(), [false, false, false]);
    assert.deepEqual(calls, [], "they were tried again on a card that was still full");

    card.freeBytes = 2 ** 32;
    assert.deepEqual(started(), [true, true, true]);
  });
}

test("a vendor's library that fails on a card with room is tried only once", (t) => {
  const { calls, started } = librariesOn(t, { freeBytes: 2 ** 32, starts: () => false });
  assert.deepEqual(started(), [false, false, false]);
  calls.length = 0;
  assert.deepEqual(started(), [false, false, false]);
  assert.deepEqual(calls, []);
});

const launchNewKernel = (array) => kernel((_, out) => (out[0] = 1), { checked: false }).launch([1], array);

for (const call of ["cuModuleLoadDataEx", "cuLaunchKernel"]) {
  test(`${call} gets the pool's idle memory if it needs it, and otherwise fails as out of memory`, (t) => {
    let isFull = true;
    standInForNativeCode(t, {
      [call]: () => (isFull ? STATUS.outOfMemory : 0),
      cuMemFree_v2: () => {
        isFull = false;
      },
    });
    const device = openStandIn();
    const array = device.empty([1]);
    assert.throws(() => launchNewKernel(array), OutOfMemoryError);
    device.empty([2 ** 20]).dispose();
    launchNewKernel(array);
    assert.equal(device.engine.backend.holdings.idleBytes, 0);
  });
}

test("an array that cannot be filled for lack of memory is freed again", (t) => {
  const refuse = () => STATUS.outOfMemory;
  standInForNativeCode(t, { cuMemHostAlloc: refuse, cuLaunchKernel: refuse });
  const device = openStandIn();
  const source = device.empty([3]);
  const { usedBytes } = device.engine.backend.holdings;
  const checked = () => kernel((_, out) => (out[0] = 1)).launch([1], source);
  for (const make of [() => device.array([1]), () => device.array(source), () => device.zeros([3]), checked]) {
    assert.throws(make, OutOfMemoryError);
    assert.equal(device.engine.backend.holdings.usedBytes, usedBytes, String(make));
  }
});

test("the module of a kernel that is dropped is unloaded, once the queued work is done", async (t) => {
  const unloaded = [];
  const calls = standInForNativeCode(t, {
    cuModuleLoadDataEx: giving(77),
    cuModuleUnload: (module) => void unloaded.push(module),
  });
  const device = openStandIn();
  launchNewKernel(device.empty([1]));
  await measureMemory(device);
  assert.deepEqual(unloaded, [77]);
  assert.equal(calls[calls.indexOf("cuModuleUnload") - 1], "cuEventQuery");
});
