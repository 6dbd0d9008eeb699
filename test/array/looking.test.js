import assert from "node:assert/strict";
import { inspect } from "node:util";
import { kernel } from "voxkiln";
import { assertRefuses } from "../support/bad-input.js";
import { onEveryDevice } from "../support/devices.js";
import { fromIndices } from "../support/host-arrays.js";

const body = (text) => text.slice(text.indexOf("\n") + 1);

onEveryDevice("looking at arrays", (test) => {
  test("a whole float shows all its digits", async (device) => {
    assert.match(await device.array([2 ** 24]).format(), /\[16777216\]$/);
  });

  test("reads a 0-d array in every way", { once: true }, async (device) => {
    const a = device.array(2.5);
    assert.deepEqual(
      [a.shape, await a.item(), await a.get(), await a.toList(), [...(await a.read())]],
      [[], 2.5, 2.5, 2.5, [2.5]],
    );
  });

  test("fetches one element or a slice without the rest", { once: true }, async (device, t) => {
    const a = device.array(fromIndices([40, 50], "uint16", (index) => index));
    const download = t.mock.method(device.engine.backend, "download");
    assert.equal(await a.get(-1, 3), 1953);
    assert.deepEqual(await a.slice("2:5, 7").toList(), [107, 157, 207]);
    assert.deepEqual(
      download.mock.calls.map((call) => call.arguments[2].length),
      [2, 6],
    );
    await assertRefuses(() => a.get(1), "get", "each of the 2 axes");
    await assertRefuses(() => a.get(1, 50), "get", "within axis 1");
  });

  test("gives nested lists of each kind of element", { once: true }, async (device) => {
    assert.deepEqual(await device.array([[true], [false]], { dtype: "bool" }).toList(), [[true], [false]]);
    assert.deepEqual(await device.array([2n ** 63n - 1n], { dtype: "int64" }).toList(), [2n ** 63n - 1n]);
    assert.deepEqual(await device.zeros([2, 0]).toList(), [[], []]);
    assert.deepEqual(await device.array([{ re: 1, im: -2 }, 3]).toList(), [
      { re: 1, im: -2 },
      { re: 3, im: 0 },
    ]);
  });

  test("complex data is interleaved on the host", { once: true }, async (device) => {
    const z = device.array(Float32Array.of(1, 2, 3, 4, 5, 6, 7, 8), { dtype: "complex64", shape: [2, 2] });
    assert.deepEqual([...(await z.T.read())], [1, 2, 5, 6, 3, 4, 7, 8]);
    assert.deepEqual([...(await device.array([1, 2]).astype("complex64").read())], [1, 0, 2, 0]);
    await assertRefuses(() => z.astype("float32"), "astype", "real\\(\\) or abs\\(\\)");
    await assertRefuses(
      () => device.array(new Float32Array(3), { dtype: "complex64" }),
      "array",
      "two numbers per element",
    );
  });

  test("formats values, and only the edges of many", { once: true }, async (device) => {
    assert.equal(
      await device
        .array([
          [0.1, -2],
          [Number.NaN, 1e20],
        ])
        .format(),
      `NDArray float32 [2, 2] on ${device.id}\n[[  0.1,    -2],\n [  NaN, 1e+20]]`,
    );
    assert.equal(body(await device.array([{ re: 1, im: -0.5 }]).format()), "[1-0.5i]");
    assert.equal(body(await device.zeros([0, 3]).format()), "[]");
    const wide = device.array(fromIndices([2, 1000], "int32", (index) => index));
    assert.equal(
      body(await wide.format()),
      "[[   0,    1,    2, ...,  997,  998,  999],\n [1000, 1001, 1002, ..., 1997, 1998, 1999]]",
    );
  });

  test("console.log shows the values, or how to get them", { once: true }, async (device) => {
    const a = device.array(fromIndices([300, 400], "int32", (index) => index)).T.copy();
    if (device.kind === "webgpu")
      assert.match(inspect(a), /^NDArray int32 \[400, 300\] on webgpu.*await array\.format\(\)/);
    else assert.equal(inspect(a), await a.format());
    a.dispose();
    assert.equal(inspect(a), "NDArray int32 [400, 300] (disposed)");
  });

  test("console.log never shows values that a fault has spoilt", { once: true }, (device) => {
    const a = device.zeros([2]);
    kernel((_, values) => {
      values[2] = 1;
    }).launch([1], a);
    assert.match(inspect(a), device.kind === "webgpu" ? /format\(\)\)$/ : /cannot be read: .*Index 2 is outside/);
  });

  test("operators on arrays are refused", { once: true }, async (device) => {
    const a = device.zeros([2]);
    await assertRefuses(() => a + 1, "operator", "add\\(\\)");
    await assertRefuses(() => a > 0, "operator", "greater\\(\\)");
    assert.equal(`${a}`, `NDArray float32 [2] on ${device.id}`);
  });
});
