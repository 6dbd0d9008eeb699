import assert from "node:assert/strict";
import { OutOfMemoryError } from "voxkiln";
import { peakLocalMax, watershed } from "voxkiln/image";
import { assertRefuses } from "../support/bad-input.js";
import { onEveryDevice } from "../support/devices.js";
import { increment, keepBusy, runAlone } from "./support.js";

const PROFILE = [0, 1, 5, 1, 0, 2, 0];

onEveryDevice("scopes and memory", (register) => {
  const test = (name, body) =>
    register(name, { once: true }, async (device) => {
      await body(device);
      device.dispose();
      assert.equal(device.memory().liveBytes, 0, "memory is left behind");
    });

  test("a scope disposes of its arrays and inner scopes, and of nothing else", async (device) => {
    const outer = device.scope();
    const inner = outer.scope();
    const arrays = [device, outer, inner].map((owner) => owner.array([1]));
    outer[Symbol.dispose]();
    assert.deepEqual(
      arrays.map(({ disposed }) => disposed),
      [false, true, true],
    );
    for (const method of ["array", "zeros", "scope"]) await assertRefuses(() => inner[method]([1]), method, "disposed");
  });

  test("keep hands an array up by one scope", async (device) => {
    const outer = device.scope();
    const inner = outer.scope();
    const [once, twice, foreign] = [inner.array(1), inner.array(2), device.array(3)];
    assert.equal(inner.keep(once), once);
    outer.keep(inner.keep(twice));
    inner.keep(foreign);
    inner.dispose();
    assert.equal(await once.item(), 1);
    outer.dispose();
    assert.ok(once.disposed);
    assert.deepEqual([await twice.item(), await foreign.item()], [2, 3]);
    await assertRefuses(() => device.keep(once), "keep", "disposed");
    await assertRefuses(() => device.keep([1]), "keep", "device array");
  });

  test("a result belongs to the innermost scope among the arguments", async (device) => {
    const inner = device.scope();
    const markers = Int32Array.of(1, 0, 0, 0, 0, 0, 2);
    assert.equal((await watershed(device.array(PROFILE), inner.array(markers))).device, inner);
    assert.equal((await watershed(inner.array(PROFILE), device.array(markers))).device, inner);
    assert.equal(inner.array(PROFILE).astype("int8").ravel().device, inner);
  });

  test("an argument may be disposed of while an operation runs", async (device) => {
    const image = device.array(PROFILE);
    const peaks = peakLocalMax(image);
    image.dispose();
    device.zeros(image.shape);
    assert.deepEqual(await (await peaks).read(), Int32Array.of(2, 5));
  });

  test("an operation whose scope ends under it is refused", async (device) => {
    const scope = device.scope();
    const peaks = peakLocalMax(scope.array(PROFILE));
    scope.dispose();
    await assertRefuses(() => peaks, "peakLocalMax", "disposed", "Await");
  });

  test("disposing spares queued work", async (device) => {
    keepBusy(device);
    const scope = device.scope();
    const copy = scope.keep(scope.array([1, 2]).astype("int32"));
    scope.dispose();
    device.array([7, 7]);
    assert.deepEqual(await copy.read(), Int32Array.of(1, 2));
  });

  test("live and peak bytes count a buffer once, until its last view ends", (device) => {
    device.resetPeakMemory();
    const array = device.zeros([1000]);
    const view = array.ravel();
    device.zeros([10], { dtype: "int16" }).dispose();
    array.dispose();
    assert.deepEqual(device.memory(), { liveBytes: 4000, peakBytes: 4020 });
    view.dispose();
    device.resetPeakMemory();
    assert.deepEqual(device.memory(), { liveBytes: 0, peakBytes: 0 });
  });

  test("freed memory is used again", (device) => {
    const placeOf = (array) => {
      const { address, handle } = array.viewFor("test").storage.buffer;
      return address ?? handle;
    };
    const held = placeOf(device.zeros([300_000]));
    const places = Array.from({ length: 5 }, () => {
      const array = device.zeros([300_000]);
      const place = placeOf(array);
      array.dispose();
      return place;
    });
    assert.equal(new Set(places).size, 1);
    assert.notEqual(places[0], held);
  });

  test("a request beyond the device's memory states the need and the limit", async (device) => {
    assert.throws(
      () => device.zeros([2 ** 20, 2 ** 20]),
      (error) => error instanceof OutOfMemoryError && /^zeros: .* 4 TiB .*at most [\d.]+ GiB/.test(error.message),
    );
    const array = device.array([1]);
    increment.launch([1], array);
    assert.equal(await array.item(), 2);
  });

  test("a lost array is freed in the end, and a held one is not", async (device) => {
    async function loseArrays({ openDevice }, id) {
      const scope = (await openDevice(id)).scope();
      const view = scope.array([1, 2]).ravel();
      for (let count = 0; count < 100; count++) scope.zeros([100]);
      for (let turn = 0; turn < 500 && scope.memory().liveBytes > 8; turn++) {
        globalThis.gc();
        await new Promise((resolve) => setTimeout(resolve, 1));
      }
      console.log(`${scope.memory().liveBytes} bytes: ${await view.read()}`);
    }
    assert.equal(await runAlone(loseArrays, [device.id], { flags: ["--expose-gc"] }), "8 bytes: 1,2");
  });
});
