import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { openDevice, vectorize } from "voxkiln";
import { assertArraysEqual } from "../support/assertions.js";
import { assertRefuses } from "../support/bad-input.js";
import { onEveryDevice } from "../support/devices.js";
import { indexOf } from "../support/grid.js";
import { download, filled, fromIndices, fromPoints, mapped } from "../support/host-arrays.js";
import { forAll } from "../support/properties.js";
import { asView, VIEW_KINDS, viewWithBase } from "../support/views.js";

const softThreshold = vectorize((x, t) => Math.sign(x) * Math.max(Math.abs(x) - t, 0));

onEveryDevice("vectorize", (test) => {
  test("is one launch, and compiles once whatever the numbers", async (device, t) => {
    const a = device.array([
      [-3, 0.25],
      [1, 4],
    ]);
    softThreshold(a, 2);
    const { observer } = device.engine;
    const compiled = t.mock.method(observer, "compiled");
    observer.launching = t.mock.fn((_, launch) => launch());
    const result = softThreshold(a, 0.5);
    const launches = observer.launching.mock.callCount();
    observer.launching = undefined;
    assert.deepEqual([launches, compiled.mock.callCount()], [1, 0]);
    assert.deepEqual(await result.toList(), [
      [-2.5, 0],
      [0.5, 3.5],
    ]);
  });

  test("broadcasts any views into any view", (device) => {
    const combine = vectorize((a, b) => 1000 * a + b);
    const operand = fc.record({
      kind: fc.constantFrom(...VIEW_KINDS),
      dropped: fc.nat(2),
      ones: fc.array(fc.boolean(), { minLength: 5, maxLength: 5 }),
    });
    const shape = fc.array(fc.constantFrom(0, 1, 2, 2, 3, 3, 5, 5), { maxLength: 5 });
    const check = async ({ shape, operands, kind }) => {
      const hosts = operands.map(({ dropped, ones }) => {
        const own = shape.map((length, axis) => (ones[axis] && axis % 2 === dropped % 2 ? 1 : length)).slice(dropped);
        return fromIndices(own, "int16", (index) => index % 1000);
      });
      const at = ({ data, shape: own }, point) =>
        data[
          indexOf(
            own.map((length, axis) => point[axis + point.length - own.length] % length),
            own,
          )
        ];
      const expected = fromPoints(shape, "int32", (point) => 1000 * at(hosts[0], point) + at(hosts[1], point));
      const out = viewWithBase(device, filled(shape, "int32", 0), kind);
      const views = hosts.map((host, place) => asView(device, host, operands[place].kind));
      assert.equal(combine(...views, { out: out.view }), out.view);
      assertArraysEqual(await download(out.base), await download(viewWithBase(device, expected, kind).base));
    };
    return forAll({ shape, operands: fc.tuple(operand, operand), kind: fc.constantFrom(...VIEW_KINDS) }, check, {
      runs: 30,
    });
  });

  test("works in place, also on an operand that overlaps differently", async (device) => {
    const host = fromIndices([150, 150], "uint8", (index) => index % 199);
    const [a, b] = [device.array(host), device.array(host)];
    const mean = vectorize((x, y) => (x + y) / 2);
    mean(a, 11, { out: a });
    mean(b, b.T, { out: b });
    assertArraysEqual(
      await download(a),
      mapped(host, "uint8", (value) => (value + 11) >> 1),
    );
    assertArraysEqual(
      await download(b),
      fromPoints(host.shape, "uint8", ([y, x]) => (host.data[150 * y + x] + host.data[150 * x + y]) >> 1),
    );
  });

  test("fills large arrays of narrow elements to their very end", async (device) => {
    const host = fromIndices([2 ** 16 + 3], "float32", (index) => (index % 700) - 350);
    const halve = vectorize((x) => x / 2);
    for (const dtype of ["bool", "int8", "uint16"]) {
      const expected = mapped(host, dtype, (value) => (dtype === "bool" ? value !== 0 : Math.trunc(value / 2)));
      assertArraysEqual(await download(halve(asView(device, host, "backwards"), { dtype })), expected);
    }
    const bytes = device.array(mapped(host, "int8"));
    assertArraysEqual(
      await download(halve(bytes, { out: bytes })),
      mapped(mapped(host, "int8"), "int8", (value) => Math.trunc(value / 2)),
    );
  });

  test("gives the dtype of what the function returns", { once: true }, async (device) => {
    const bytes = device.array([200, 3], { dtype: "uint8" });
    const cases = [
      [vectorize((x) => x + x)(bytes), "int32", [400, 6]],
      [vectorize((x) => x + x)(bytes, { dtype: "uint8" }), "uint8", [144, 6]],
      [vectorize((x) => x / 2)(bytes), "float32", [100, 1.5]],
      [vectorize((x, low) => (low ? x < 9 : x > 9))(bytes, true), "bool", [false, true]],
      [vectorize((x, n) => x + n)(bytes.astype("int64"), 2n ** 60n), "int64", [2n ** 60n + 200n, 2n ** 60n + 3n]],
      [
        vectorize((x, z) => ({ re: x * z.im, im: z.re }))(bytes.astype("float32"), { re: 1, im: 0.5 }),
        "complex64",
        [
          { re: 100, im: 1 },
          { re: 1.5, im: 1 },
        ],
      ],
      [vectorize(({ re, im }) => re * im)(device.array({ re: 2, im: 3 })), "float32", 6],
    ];
    for (const [result, dtype, values] of cases)
      assert.deepEqual([result.dtype, await result.toList()], [dtype, values]);
  });

  test("takes k first when it has constants or helpers", { once: true }, async (device) => {
    const options = { constants: { gain: 3 }, helpers: { square: (_, x) => x * x } };
    const amplify = vectorize((k, x) => k.gain * k.square(k.float32(x)), options);
    assert.deepEqual(await amplify(device.array([1, 2], { dtype: "int8" })).toList(), [3, 12]);
  });

  test("its result belongs to the innermost scope", { once: true }, (device) => {
    const inner = device.scope();
    assert.equal(softThreshold(device.zeros([2]), inner.array(1)).device, inner);
  });

  test("refuses bad calls and leaves nothing behind", { once: true }, async (device) => {
    const [a, whole] = [device.zeros([2, 3]), device.zeros([2], { dtype: "int32" })];
    const { liveBytes } = device.memory();
    await assertRefuses(
      () => softThreshold(a, whole),
      "vectorize",
      "broadcasts with \\[2, 3\\], but is of shape \\[2\\]",
    );
    await assertRefuses(() => softThreshold(a, 1, { out: a.slice(0) }), "vectorize", "`out`", "\\[2, 3\\]");
    await assertRefuses(() => softThreshold(a, 1, { output: a }), "vectorize", "`output`");
    await assertRefuses(() => softThreshold(a, [1, 2, 3]), "vectorize", "device\\.array\\(\\)");
    await assertRefuses(() => vectorize((re) => ({ re, im: 1 }))(a, { out: a }), "vectorize", "`out` must be complex");
    await assertRefuses(() => softThreshold(1, 2), "vectorize", "at least one device array");
    await assertRefuses(() => softThreshold(whole, 0.5), "vectorize", "whole number", "Math\\.fround");
    assert.throws(() => softThreshold(a), { name: "KernelError", message: /takes 2 arguments.*given 1/ });
    assert.throws(() => vectorize((x) => [x, x])(a), {
      name: "KernelError",
      message: /must return a number.*a list of 2/,
    });
    assert.throws(() => vectorize(Math.abs)(a), { name: "KernelError", message: /\(x\) => Math\.abs\(x\)/ });
    assert.equal(device.memory().liveBytes, liveBytes);
  });
});

test("indexing a parameter points to kernel, and a captured name to an argument", async () => {
  const a = (await openDevice("cpu")).zeros([4]);
  const [indexes, captures] = ["(image, i) => image[i]", "(x) => x * gain"].map((text) =>
    vectorize(new Function(`return ${text}`)()),
  );
  assert.throws(() => indexes(a, a), {
    name: "KernelError",
    message: /vectorize.*one element.*`?kernel`?.*\n.*image\[i\]\n.*\^/,
  });
  assert.throws(() => captures(a), { name: "KernelError", message: /`gain`.*argument.*\n.*gain\n.*\^{4}$/ });
});
