import assert from "node:assert/strict";
import { vectorize } from "voxkiln";
import { onEveryDevice } from "../support/devices.js";
import { FAILING_JOBS, JOBS, runInScope } from "./jobs.js";
import { measureMemory } from "./memory.js";

const [KIB, MIB] = [2 ** 10, 2 ** 20];
const JOB_COUNT = 1000;
/** By then nearly all kernels are compiled, and the pools hold the usual sizes. */
const WARM_AFTER = 400;

/** Later jobs still meet a few new kernels, tables and sizes. The resident size also swings with the C allocator. */
const MOST_GROWTH = {
  heapUsed: 4 * MIB,
  external: MIB,
  rss: 96 * MIB,
  liveBytes: 0,
  usedBytes: 512 * KIB,
  idleBytes: 16 * MIB,
  stagingBytes: 12 * MIB,
};

/** Gives by how many bytes each measure grew after the warm-up. No two jobs have the same seed. */
async function soak(device, jobs, afterEach = () => {}) {
  let warm;
  for (let turn = 0; turn < JOB_COUNT; turn++) {
    if (turn === WARM_AFTER) warm = await measureMemory(device);
    const job = jobs[turn % jobs.length];
    const { liveBytes } = device.memory();
    const done = runInScope(device, job, turn + 1);
    await (job.failure ? assert.rejects(done, job.failure, job.name) : done);
    assert.equal(device.memory().liveBytes, liveBytes, `${job.name} left an array behind`);
    afterEach();
  }
  const last = await measureMemory(device);
  return Object.fromEntries(Object.keys(MOST_GROWTH).map((measure) => [measure, last[measure] - warm[measure]]));
}

const excessesIn = (growth) => Object.keys(MOST_GROWTH).filter((measure) => !(growth[measure] <= MOST_GROWTH[measure]));

onEveryDevice("memory", (test) => {
  test("stays flat over 1,000 mixed jobs", { once: true }, async (device, t) => {
    const growth = await soak(device, [...JOBS, ...FAILING_JOBS]);
    t.diagnostic(`growth in bytes: ${JSON.stringify(growth)}`);
    assert.deepEqual(excessesIn(growth), [], JSON.stringify(growth));
  });

  test("is seen to grow when each job leaks", { once: true }, async (device) => {
    const { backend } = device.engine;
    const [kept, buffers] = [[], []];
    const sums = JOBS.filter(({ name }) => name === "sum");
    const growth = await soak(device, sums, () => {
      kept.push(new Array(2 * KIB).fill(0.5), new Uint8Array(384 * KIB).fill(1), device.empty([1]));
      buffers.push(backend.allocate(KIB));
    });
    for (const buffer of buffers) backend.free(buffer);
    assert.deepEqual(excessesIn(growth), ["heapUsed", "external", "rss", "liveBytes", "usedBytes"]);
  });

  test("that lies idle is bounded, though arrays come in ever new sizes", { once: true }, async (device) => {
    const before = await measureMemory(device);
    // These come to 1 GiB.
    for (let bytes = 24 * MIB; bytes > KIB; bytes = Math.floor(bytes * 0.975)) {
      device.empty([bytes], { dtype: "uint8" }).dispose();
    }
    const growth = (await measureMemory(device)).idleBytes - before.idleBytes;
    assert.ok(growth < 256 * MIB, `${growth} more bytes lie idle`);
  });

  test("of kernels that are dropped is freed, and others may take their place", { once: true }, async (device, t) => {
    const { backend } = device.engine;
    // Enough elements for all of the CPU's threads, each of which keeps modules of its own.
    const ramp = device.arange(2 ** 20, { dtype: "int32" });
    const addNumber = async (shift) => {
      const sums = vectorize((k, value) => value + k.shift, { constants: { shift } })(ramp);
      const wrong = (await sums.read()).findIndex((sum, place) => sum !== place + shift);
      sums.dispose();
      assert.equal(wrong, -1, `the kernel that adds ${shift}`);
    };
    await addNumber(0);
    const before = await measureMemory(device);

    const programs = [];
    backend.compile = (kernel) => {
      const program = Object.getPrototypeOf(backend).compile.call(backend, kernel);
      programs.push(new WeakRef(program));
      return program;
    };
    t.after(() => delete backend.compile);
    for (let shift = 1; shift <= 60; shift++) {
      await addNumber(shift);
      if (shift % 20 === 0) await measureMemory(device);
    }
    assert.equal(programs.length, 60);
    assert.equal((await measureMemory(device)).usedBytes, before.usedBytes);
    assert.equal(programs.filter((program) => program.deref()).length, 0);
  });
});
