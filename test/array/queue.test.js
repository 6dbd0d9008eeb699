import assert from "node:assert/strict";
import { gaussian } from "voxkiln/image";
import { assertRefuses } from "../support/bad-input.js";
import { onEveryDevice } from "../support/devices.js";
import { filled } from "../support/host-arrays.js";
import { increment, keepBusy, runAlone } from "./support.js";

onEveryDevice("queued work", (register) => {
  const test = (name, body) => register(name, { once: true }, body);

  test("of concurrent tasks stays apart", async (device) => {
    const task = async (start) => {
      let value = start;
      for (let round = 0; round < 10; round++) {
        const scope = device.scope();
        const array = scope.array(new Int32Array(3000 + start).fill(value));
        increment.launch(array.shape, array);
        const read = array.read();
        scope.dispose();
        value = (await read).at(-1);
      }
      return value;
    };
    assert.deepEqual(await Promise.all([0, 100, 200, 300].map(task)), [10, 110, 210, 310]);
  });

  test("runs in order, however long the queue", async (device) => {
    keepBusy(device);
    const array = device.zeros([600]);
    const reads = [];
    for (let launch = 1; launch <= 3000; launch++) {
      increment.launch(array.shape, array);
      if (launch % 1000 === 1) reads.push(array.read());
    }
    const expected = [1, 1001, 2001, 3000].map((count) => new Float32Array(600).fill(count));
    assert.deepEqual(await Promise.all([...reads, array.read()]), expected);
  });

  test("is finished by a process that then ends by itself", async (device) => {
    async function leaveWorkPending({ kernel, openDevice }, id, threads) {
      const values = (await openDevice(id, { threads })).zeros([2 ** 22]);
      const addOne = kernel((k, array) => (array[k.index[0]] += 1));
      for (let launch = 0; launch < 40; launch++) addOne.launch(values.shape, values);
      values.read().then((data) => console.log(data.every((value) => value === 40)));
    }
    for (const threads of device.kind === "cpu" ? [1, 3] : [1]) {
      assert.equal(await runAlone(leaveWorkPending, [device.id, threads]), "true");
    }
  });

  test("compiles a kernel once per dtype and rank, not per value or shape", (device) => {
    const compiled = [];
    device.engine.observer.compiled = ({ name }) => compiled.push(name);
    for (const shape of [[3], [5], [2, 2], [1, 7]]) {
      for (const dtype of ["int8", "uint16"]) increment.launch([2], device.array(filled(shape, dtype, 0)));
    }
    assert.equal(compiled.length, 4);
  });

  register("needs no compile for a new sigma in a bucket of radii that is compiled", (device) => {
    const image = device.zeros([24, 24, 24]);
    gaussian(image, { sigma: 2 });
    const compiled = [];
    device.engine.observer.compiled = ({ name }) => compiled.push(name);
    for (const sigma of [2.1, 1.9, 1.8]) gaussian(image, { sigma });
    assert.deepEqual(compiled, []);
  });

  test("is timed after warm-up runs, whose arrays are disposed of", async (device) => {
    const earlier = device.array([1]);
    const made = [];
    const work = async () => made.push(await earlier.read().then(() => device.zeros([10])));
    const { median, min, max, samples } = await device.time(work, { repeats: 4, warmups: 2 });
    const sorted = samples.toSorted((a, b) => a - b);
    assert.deepEqual([samples.length, min, median, max], [4, sorted[0], (sorted[1] + sorted[2]) / 2, sorted[3]]);
    assert.deepEqual(
      [earlier, ...made].map(({ disposed }) => disposed),
      [false, ...Array(6).fill(true)],
    );
  });

  test("that fails while it is timed leaves nothing behind", async (device) => {
    await assertRefuses(() => device.time(() => device.zeros([3]).reshape([2])), "reshape");
    assert.equal(device.memory().liveBytes, 0);
    await assertRefuses(() => device.time(5), "time", "`work`");
    await assertRefuses(() => device.time(() => {}, { repeats: 0 }), "time", "`repeats`");
  });
});
