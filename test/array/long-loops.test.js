import assert from "node:assert/strict";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { add } from "voxkiln";
import { onEveryDevice } from "../support/devices.js";
import { increment } from "./support.js";

setFlagsFromString("--expose-gc");
const collectGarbage = runInNewContext("gc");

function heapBytes() {
  collectGarbage();
  return process.memoryUsage().heapUsed;
}

onEveryDevice("long loops", (test) => {
  test("100,000 operations hold memory flat, bounds checks and all", { large: true }, async (device) => {
    let total = device.zeros([64]);
    const run = async (operations) => {
      for (let done = 0; done < operations; done += 2) {
        const next = add(total, 1);
        total.dispose();
        total = next;
        increment.launch([64], total);
        // WebGPU lets go of nothing until the program yields.
        if (device.kind === "webgpu" && done % 1000 === 0) await device.synchronize();
      }
      return heapBytes();
    };
    const before = await run(10_000);
    device.resetPeakMemory();
    const { liveBytes } = device.memory();
    const growth = (await run(100_000)) - before;
    assert.ok(growth < 3e6, `the heap grew by ${growth} bytes`);
    assert.deepEqual(device.memory(), { liveBytes, peakBytes: liveBytes + 256 });
    assert.equal(await total.get(63), 110_000);
  });

  test("a fault is still reported after thousands of later launches, and only to its own reads", {
    once: true,
  }, async (device) => {
    const [spoilt, sound] = [device.zeros([4]), device.zeros([4])];
    increment.launch([5], spoilt);
    for (let turn = 0; turn < 2500; turn++) for (const array of [spoilt, sound]) increment.launch([4], array);
    assert.equal(await sound.get(0), 2500);
    await assert.rejects(add(spoilt, sound).read(), /Index 4 is outside/);
  });
});
