import assert from "node:assert/strict";
import { kernel } from "voxkiln";
import { assertRefuses } from "../support/bad-input.js";
import { onEveryDevice } from "../support/devices.js";

const double = kernel((k, a) => {
  a[k.index[0]] *= 2;
});

onEveryDevice("managed memory", (test) => {
  test("an ordinary array has no view on the host", { once: true }, async (device) => {
    await assertRefuses(() => device.zeros([2]).hostView(), "hostView", "managed: true");
  });

  test("is refused where there is none", { once: true, kinds: ["cpu", "webgpu"] }, (device) => {
    assert.throws(() => device.zeros([2], { managed: true }), { name: "DeviceError", message: /needs a CUDA device/ });
  });

  test("the host and a kernel take turns on the same elements", { kinds: ["cuda"] }, async (device) => {
    const a = device.zeros([2, 3], { dtype: "int32", managed: true });
    const values = await a.hostView();
    assert.deepEqual([...values], [0, 0, 0, 0, 0, 0]);
    values.set([1, 2, 3, 4, 5, 6]);
    double.launch([6], a);
    assert.deepEqual([...(await a.slice(1).hostView())], [8, 10, 12]);
    values[0]++;
    assert.deepEqual([...(await a.read())], [3, 4, 6, 8, 10, 12]);
    await assertRefuses(() => a.T.hostView(), "hostView", "C order");
    a.dispose();
    assert.equal(values[5], 12);
  });

  test("more than the card has free is refused", { kinds: ["cuda"] }, async (device) => {
    const { backend } = device.engine;
    // One array is too small to fill a large card, so its back end is asked directly.
    assert.throws(() => backend.managed.allocate("zeros", device.memoryBytes), {
      name: "OutOfMemoryError",
      message: /no room for .* of managed memory: the card has .* free/,
    });
    assert.deepEqual(await device.zeros([1], { managed: true }).toList(), [0]);
  });
});
