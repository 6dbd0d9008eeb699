import assert from "node:assert/strict";
import { OutOfMemoryError } from "voxkiln";
import { Heap } from "../../dist/backends/cpu/heap.js";
import { BlockPool } from "../../dist/backends/gpu/block-pool.js";
import { onEveryDevice } from "../support/devices.js";
import { JOBS, prepare, runInScope } from "./jobs.js";
import { assertSameResult } from "./same-result.js";

/**
 * Where each kind of device takes its memory. On the CPU that includes code and scratch memory, and on CUDA the vendors'
 * workspaces and the page-locked pieces. WebGPU's buffers for reading are never refused at once, so they are left out.
 */
const ALLOCATORS = {
  cpu: () => [Heap.prototype, "allocate"],
  cuda: () => [BlockPool.prototype, "take"],
  webgpu: ({ engine }) => [Object.getPrototypeOf(engine.backend), "allocate"],
};

/** Runs `work` with room for only so many allocations, or with `isPassing` refuses just the next one after those. */
async function withRoomFor(device, count, isPassing, work) {
  const [owner, method] = ALLOCATORS[device.kind](device);
  const { backend } = device.engine;
  const [allocate, { download }] = [owner[method], backend];
  let asked = 0;
  const isRefused = () => {
    const turn = asked++;
    return turn === count || (turn > count && !isPassing);
  };
  owner[method] = function (bytes) {
    return isRefused() ? undefined : allocate.call(this, bytes);
  };
  // A read takes memory on CUDA, so it can fail beside other work. The CPU imitates that for machines without a GPU.
  if (device.kind === "cpu")
    backend.download = (...args) =>
      isRefused() ? Promise.reject(new OutOfMemoryError("read", "No room.")) : download.apply(backend, args);
  try {
    return { result: await work(), wasRefused: asked > count };
  } catch (error) {
    if (!(error instanceof OutOfMemoryError) || asked <= count) throw error;
    return { error, wasRefused: true };
  } finally {
    owner[method] = allocate;
    delete backend.download;
  }
}

/** Fails a job at its first allocation, then at its second, and so on. It gives the results of the runs that got through. */
async function failEachAllocation(device, job, isPassing) {
  const results = [];
  for (let count = 0, isDone = false; !isDone; count++) {
    const scope = device.scope();
    const run = prepare(scope, job, 1);
    const { liveBytes } = device.memory();
    const { result, error, wasRefused } = await withRoomFor(device, count, isPassing, run);
    assert.equal(device.memory().liveBytes, liveBytes, `allocation ${count} failed, and an array stayed behind`);
    scope.dispose();
    if (!error) results.push(result);
    isDone = !wasRefused;
  }
  return results;
}

/** Takes all of the device's memory, without touching any. */
function fill({ engine: { backend } }) {
  const buffers = [];
  for (let bytes = 2 ** 36; bytes >= 1; bytes /= 2) {
    for (let buffer = backend.allocate(bytes); buffer; buffer = backend.allocate(bytes)) buffers.push(buffer);
  }
  return () => {
    for (const buffer of buffers) backend.free(buffer);
  };
}

onEveryDevice("running out of memory", (test) => {
  // It comes first, so that kernels and the vendors' libraries are first asked for while there is no room.
  test(
    "on a full device fails each job cleanly, until there is room",
    { kinds: ["cpu", "cuda"], once: true },
    async (device, t) => {
      if (device.kind === "cuda" && !process.env.VOXKILN_FILL_GPU)
        return t.skip("it starves other programs, so it needs VOXKILN_FILL_GPU=1 and the GPU to itself");
      const runs = JOBS.map((job) => prepare(device, job, 1));
      const { liveBytes } = device.memory();
      const release = fill(device);
      const outcomes = [];
      for (const run of runs) outcomes.push(await run().catch((error) => error));
      const { vendorLibraries } = device.engine.backend;
      const starved = vendorLibraries?.report();
      release();

      assert.equal(device.memory().liveBytes, liveBytes);
      assert.ok(outcomes[0] instanceof OutOfMemoryError);
      for (const [place, job] of JOBS.entries()) {
        const [outcome, result] = [outcomes[place], await runInScope(device, job, 1)];
        if (outcome instanceof Error) assert.ok(outcome instanceof OutOfMemoryError, outcome.stack);
        else assertSameResult(outcome, result, job.name);
      }
      for (const [place, { name, skipped }] of starved?.libraries.entries() ?? []) {
        if (skipped.some(({ reason }) => /no room/.test(reason)))
          assert.ok(vendorLibraries.report().libraries[place].found, `${name} did not come back`);
      }
    },
  );

  test("in one real request spares the arrays and the device", { once: true }, async (device) => {
    const [job] = JOBS;
    const expected = await runInScope(device, job, 1);
    const kept = device.array([1, 2, 3]);
    const before = [device.memory().liveBytes, device.engine.backend.holdings.usedBytes];
    // On CUDA this is within the stated limit, so it is the driver that refuses. No array can be so long.
    const bytes = device.kind === "cuda" ? device.memoryBytes - 2 ** 20 : device.largestArrayBytes + 1;
    assert.throws(() => device.engine.allocate("test", bytes), OutOfMemoryError);
    assert.throws(() => device.zeros([2 ** 20, 2 ** 20]), OutOfMemoryError);
    assert.deepEqual([device.memory().liveBytes, device.engine.backend.holdings.usedBytes], before);
    assert.deepEqual(await kept.read(), Float32Array.of(1, 2, 3));
    assertSameResult(await runInScope(device, job, 1), expected, job.name);
  });

  for (const job of JOBS) {
    test(`at any allocation of ${job.name} leaves nothing behind`, { large: true }, async (device) => {
      const { backend } = device.engine;
      // The first round also meets the allocations that are made only once, for tables and code.
      const results = await failEachAllocation(device, job, false);
      await device.synchronize();
      const { usedBytes } = backend.holdings;
      results.push(...(await failEachAllocation(device, job, true)));
      const expected = await runInScope(device, job, 1);
      for (const result of results) assertSameResult(result, expected, job.name);
      // The code of such kernels waits for the garbage collector.
      if (!job.name.includes("anew")) assert.ok(backend.holdings.usedBytes <= usedBytes, "the back end holds more");
    });
  }
});
