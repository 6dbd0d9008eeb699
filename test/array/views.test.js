import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { kernel, openDevice } from "voxkiln";
import { gaussian, peakLocalMax, regionProps, thresholdOtsu, watershed } from "voxkiln/image";
import { spots } from "voxkiln/workflows";
import { assertArraysEqual } from "../support/assertions.js";
import { assertRefuses } from "../support/bad-input.js";
import { onEveryDevice } from "../support/devices.js";
import { supported } from "../support/features.js";
import { loadCases } from "../support/fixtures.js";
import { spotsInNoise } from "../support/generators.js";
import { indexOf } from "../support/grid.js";
import { download, filled, fromIndices, fromPoints, mapped, numbered } from "../support/host-arrays.js";
import { forAll } from "../support/properties.js";
import { asView, VIEW_KINDS, viewWithBase } from "../support/views.js";

const counting = (shape, dtype = "int32") => fromIndices(shape, dtype, (index) => (index % 113) + 2);
const smallShapes = fc.array(fc.integer({ min: 0, max: 4 }), { maxLength: 5 });
const kinds = fc.constantFrom(...VIEW_KINDS);

onEveryDevice("views", (test) => {
  test("reshape takes its lengths one by one too", async (device) => {
    assert.deepEqual(device.zeros([6]).reshape(2, -1).shape, [2, 3]);
    assert.deepEqual(device.zeros([2, 3]).reshape(-1).shape, [6]);
  });

  test("slices, transposes and reshapes as NumPy does, and copies only where it does", async (device) => {
    for (const { baseShape, steps, result, isView } of loadCases("views", "array")) {
      const base = device.array(fromIndices(baseShape, "int32", (index) => index));
      const { liveBytes } = device.memory();
      const view = steps.reduce((array, [method, argument]) => array[method](argument), base);
      const subject = JSON.stringify(steps);
      if (view.size > 0) assert.equal(device.memory().liveBytes === liveBytes, isView, subject);
      assertArraysEqual(await download(view), result, { subject });
    }
  });

  test("takes a slice as numbers and lists too", async (device) => {
    const a = device.array(fromIndices([3, 4], "int32", (index) => index));
    assert.deepEqual(await a.slice(-1, [1]).toList(), [9, 10, 11]);
    assert.deepEqual(await a.slice([], [null, 1, -2]).toList(), [[3], [7], [11]]);
    assert.deepEqual(await a.slice(null, [0, 2], 0).toList(), [[0, 4]]);
    assert.equal(await a.slice(1, 2).item(), 6);
  });

  test("a.T.ravel() has the transposed order", async (device) => {
    assert.deepEqual(
      await device
        .array([
          [1, 2, 3],
          [4, 5, 6],
        ])
        .T.ravel()
        .toList(),
      [1, 4, 2, 5, 3, 6],
    );
  });

  test("transposes arrays of many tiles, converting on the way", async (device) => {
    for (const [shape, axes, dtype] of [
      [[130, 131], [1, 0], "float32"],
      [[70, 5, 65], [2, 1, 0], "uint8"],
      [[3, 20, 2, 150], [2, 0, 3, 1], "int64"],
    ]) {
      const host = fromIndices(shape, "int32", (index) => index % 251);
      const moved = axes.map((axis) => shape[axis]);
      const expected = fromPoints(
        moved,
        dtype,
        (point) =>
          host.data[
            indexOf(
              shape.map((_, axis) => point[axes.indexOf(axis)]),
              shape,
            )
          ],
      );
      assertArraysEqual(await download(device.array(host).transpose(axes).astype(dtype)), expected);
    }
  });

  test("assigns from any view into any view, and leaves the rest alone", (device) => {
    const dtypes = fc.constantFrom(...supported(device, ["uint8", "int16", "int64", "float32", "float64"]));
    const check = async ({ shape, from, to, dtype }) => {
      const values = counting(shape);
      const target = viewWithBase(device, filled(shape, dtype, 0), to);
      target.view.assign(asView(device, values, from));
      assertArraysEqual(
        await download(target.base),
        await download(viewWithBase(device, mapped(values, dtype), to).base),
      );
    };
    return forAll({ shape: smallShapes, from: kinds, to: kinds, dtype: dtypes }, check, { runs: 30 });
  });

  test("assigns numbers, lists and broadcast arrays", async (device) => {
    const a = device.zeros([3, 3], { dtype: "uint16" });
    a.slice(0).assign(7.9);
    a.slice("1:, 1:").assign([1, 2]);
    a.slice(":, 0").assign(device.array([[4, 5, 6]]));
    assert.deepEqual(await a.toList(), [
      [4, 7, 7],
      [5, 1, 2],
      [6, 1, 2],
    ]);
  });

  test("assigns between overlapping views as if the source were copied first", async (device) => {
    const host = fromIndices([100, 100], "int32", (index) => index);
    const [shifted, turned] = [device.array(host).ravel(), device.array(host)];
    shifted.slice("1:").assign(shifted.slice(":-1"));
    turned.assign(turned.T);
    assertArraysEqual(
      await download(shifted),
      fromIndices([10000], "int32", (index) => Math.max(index - 1, 0)),
    );
    assertArraysEqual(
      await download(turned),
      fromPoints([100, 100], "int32", ([y, x]) => 100 * x + y),
    );
  });

  test("kernels index any view, by coordinates and flat", async (device) => {
    const mix = kernel((k, a, b, out) => {
      const [y, x] = k.index;
      out[y * out.shape[1] + x] = a.get(y, x) + 1000 * b[y * b.shape[1] + x];
    });
    const host = counting([5, 9]);
    for (const kind of VIEW_KINDS) {
      const [a, b, out] = [host, host, filled([5, 9], "int32", 0)].map((values) => asView(device, values, kind));
      mix.launch([5, 9], a, b, out);
      assertArraysEqual(
        await download(out),
        mapped(host, "int32", (value) => 1001 * value),
        { subject: kind },
      );
    }
  });

  test("a kernel's index is checked against the view, not the array behind it", async (device) => {
    const poke = kernel((_, a) => {
      a[4] = 1;
    });
    const part = device.zeros([10]).slice([2, 6]);
    poke.launch([1], part);
    await assert.rejects(part.read(), /Index 4 is outside .*, which has length 4/);
  });

  test("the image functions take views", { once: true }, async (device) => {
    const image = spotsInNoise([12, 20, 21], {
      seed: 1,
      background: 100,
      noise: 5,
      spots: [{ centre: [5, 8, 9], radius: 5, height: 400 }],
    });
    const markers = numbered(image.shape, [
      [2, 3, 4],
      [9, 15, 16],
    ]);
    const answers = async (kind) => {
      const [volume, seeds] = [image, markers].map((host) => asView(device, host, kind));
      const out = viewWithBase(device, filled(image.shape, "float32", 0), kind);
      const smooth = await download(gaussian(volume, { out: out.view }));
      assertArraysEqual(await download(out.base), await download(viewWithBase(device, smooth, kind).base));
      return {
        smooth,
        threshold: await thresholdOtsu(volume),
        peaks: await download(await peakLocalMax(volume)),
        labels: await download(await watershed(volume, seeds, { mask: volume })),
        table: await regionProps(seeds, { intensity: volume }),
        objects: (await spots(volume)).objects.voxel_count,
      };
    };
    const expected = await answers("plain");
    for (const kind of VIEW_KINDS.slice(1)) assert.deepEqual(await answers(kind), expected, kind);
  });

  test("an image cannot be changed while an awaited call still reads it", { once: true }, async (device) => {
    const image = device.array([0, 0, 10, 10], { dtype: "uint8" });
    const pending = [thresholdOtsu(image), thresholdOtsu(image)];
    await assertRefuses(() => image.slice([1]).assign(7), "assign", "still being read by thresholdOtsu\\(\\)");
    assert.deepEqual(await Promise.all(pending), [0, 0]);
    assert.deepEqual(await image.assign(7).toList(), [7, 7, 7, 7]);
  });

  test("moves between devices and scopes", async (device, t) => {
    const other = (await openDevice("cpu", { threads: 1 })).scope();
    t.after(() => other.dispose());
    const host = counting([3, 4], "uint16");
    const there = await asView(device, host, "transposed").to(other);
    const inner = device.scope();
    const back = await (await there.to(device)).to(inner);
    assert.deepEqual([there.device, back.device], [other, inner]);
    assertArraysEqual(await download(back), host);
    await assertRefuses(() => device.array(there), "array", "array.to\\(device\\)");
  });
});

test("refuses bad slices, axes and assignments", async () => {
  const device = await openDevice("cpu");
  const a = device.zeros([2, 3], { dtype: "uint8" });
  await assertRefuses(() => a.slice(2), "slice", "within axis 0, which has length 2, but is 2");
  await assertRefuses(() => a.slice("..., None, -4"), "slice", "within axis 1");
  await assertRefuses(() => a.ravel().slice(1, 3), "slice", "slice\\(\\[start, stop\\]\\)");
  await assertRefuses(() => a.slice(a), "slice", "take\\(\\)");
  for (const bad of [0.5, [0, 1, 0], "::0", "1:2:3:4", "", "a", "..., ...", undefined, [0, 1, 1, 1], true]) {
    await assertRefuses(() => a.slice(bad), "slice", "`slices`");
  }
  for (const bad of [[0], [0, 0], [0, 2], "10"]) await assertRefuses(() => a.transpose(bad), "transpose", "`axes`");
  await assertRefuses(() => a.assign([1, 2]), "assign", "broadcasts to \\[2, 3\\]");
  for (const bad of [256, -1, Number.NaN, "1", { re: 1, im: 0 }])
    await assertRefuses(() => a.assign(bad), "assign", "`source`");
  await assertRefuses(() => a.to("cpu"), "to", "`device`");
});
