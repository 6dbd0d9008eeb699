import assert from "node:assert/strict";
import { test } from "node:test";
import { spots } from "voxkiln/workflows";
import { windowsOf } from "../../dist/workflows/spots/size/windows.js";
import { assertRefuses } from "../support/bad-input.js";
import { onEveryDevice } from "../support/devices.js";
import { normalDeviate, spotsInNoise, withScattered } from "../support/generators.js";
import { filled, fromPoints, mapped } from "../support/host-arrays.js";
import { f1Score, nuclei } from "../support/nuclei.js";

const noisy = (image, deviation) => mapped(image, "float32", (value, at) => value + deviation * normalDeviate(at, 7));
const flat = nuclei([120, 130], [16, 16], { count: 25 });

function assertDiameter({ parameters: { diameter } }, expected, share = 0.2) {
  const isNear = diameter.every((length, axis) => Math.abs(length / expected[axis] - 1) <= share);
  assert.ok(isNear, `the diameter is ${diameter}, and should be near ${expected}`);
}

async function assertFinds(result, { truth }, least = 0.95) {
  const score = f1Score(await result.labels.read(), truth.data);
  assert.ok(score >= least, `F1 is ${score}`);
}

onEveryDevice("spots without options", (test) => {
  test("outlines touching nuclei, in noise, on a ramp and at any brightness", async (device) => {
    const width = flat.image.shape[1];
    for (const image of [
      flat.image,
      noisy(flat.image, 40),
      mapped(noisy(flat.image, 10), "float32", (value, at) => 1e-12 * (value + (250 * (at % width)) / width)),
      withScattered(noisy(flat.image, 10), 1000, { share: 3e-4, seed: 1 }),
      withScattered(noisy(flat.image, 10), 65535, { share: 3e-4, seed: 1 }),
    ]) {
      const result = await spots(device.array(image));
      assert.equal(result.parameters.split, "shape");
      assertDiameter(result, [16, 16]);
      await assertFinds(result, flat, 0.9);
    }
  });

  test("measures the depth of nuclei in coarse slices", { large: true }, async (device) => {
    const stack = nuclei([24, 80, 80], [6, 18, 18], { count: 20 });
    const image = device.array(noisy(stack.image, 20));
    const result = await spots(image);
    assertDiameter(result, [6, 18, 18], 0.3);
    await assertFinds(result, stack);
    assertDiameter(await spots(image, { spacing: [3, 1, 1] }), [18, 18, 18], 0.3);
  });

  test("keeps the gaps in a crowd open, and fills the holes in nuclei", { once: true }, async (device) => {
    const crowd = nuclei([150, 150], [18, 18], { count: 200 });
    await assertFinds(await spots(device.array(noisy(crowd.image, 10))), crowd, 0.9);

    const ring = fromPoints([61, 61], "uint8", ([y, x]) => 9 * (Math.abs(Math.hypot(y - 30, x - 30) - 10) < 5));
    const { labels, count } = await spots(device.array(ring), { diameter: 30 });
    assert.deepEqual([count, await labels.slice(30, 30).item()], [1, 1]);
  });

  test("counts a few small spots in noise, and none in noise alone", { large: true }, async (device) => {
    const places = [0, 1, 2, 3, 4].map((turn) => [8 + 6 * turn, 10 + 17 * turn, 80 - 13 * turn]);
    for (const centres of [places, []]) {
      const given = centres.map((centre) => ({ centre, radius: 3.5, height: 80 }));
      const result = await spots(
        device.array(spotsInNoise([40, 96, 96], { seed: 2, spots: given, background: 100, noise: 10 })),
      );
      assert.deepEqual([result.count, result.parameters.split], [centres.length, "intensity"]);
    }
  });

  test("tells hot pixels from small spots when asked to", { once: true }, async (device) => {
    const given = [20, 45, 70].map((place) => ({ centre: [place, place], radius: 3.5, height: 120 }));
    const image = device.array(spotsInNoise([90, 90], { seed: 2, spots: given, background: 100, noise: 5 }));
    image.slice(10, 60).assign(60000);
    const rowsFound = async (despike) => [...(await spots(image, { despike })).objects.peak_y.toSorted()];
    assert.deepEqual(await rowsFound(undefined), [10]);
    assert.deepEqual(
      (await rowsFound(true)).map((y) => 5 * Math.round(y / 5)),
      [20, 45, 70],
    );
  });

  test("takes neither a vignette nor the high end of a ramp for objects", { once: true }, async (device) => {
    const given = [0, 1, 2, 3, 4].map((turn) => ({
      centre: [20 + 40 * turn, 170 - 35 * turn],
      radius: 3.5,
      height: 120,
    }));
    const even = spotsInNoise([200, 200], { seed: 2, spots: given, background: 100, noise: 5 });
    const vignette = (y, x) => 150 * Math.exp(-((y - 100) ** 2 + (x - 100) ** 2) / 8000);
    for (const lightAt of [vignette, (_, x) => 4 * x, (y, x) => 3 * (200 - y) + 3 * x]) {
      const image = mapped(even, "float32", (value, at) => value + lightAt(Math.floor(at / 200), at % 200));
      const { objects } = await spots(device.array(image));
      assert.deepEqual(
        Array.from(objects.peak_y.toSorted(), (y) => 10 * Math.round(y / 10)),
        given.map(({ centre: [y] }) => y),
      );
    }
  });

  test("does not take a padded image for one object", { once: true }, async (device) => {
    const bright = mapped(noisy(flat.image, 10), "float32", (value) => value + 1000);
    for (const padding of [0, NaN]) {
      const image = device.full([200, 210], padding, { dtype: "float32" });
      image.slice("30:150", "50:180").assign(device.array(bright));
      assertDiameter(await spots(image), [16, 16]);
    }
  });

  test("finds objects that lie far from the centre of a large image", { large: true }, async (device) => {
    const image = device.full([2500, 4200], 100).astype("float32");
    image.slice("2200:2320", "3900:4030").assign(device.array(flat.image));
    const result = await spots(image);
    assertDiameter(result, [16, 16]);
    assert.ok(Math.abs(result.count - flat.count) <= 1, `${result.count} of ${flat.count}`);
  });

  test("its parameters repeat the run, and each can be given", { once: true }, async (device) => {
    const [image, spacing] = [device.array(noisy(flat.image, 10)), 0.25];
    const first = await spots(image, { spacing });
    assertDiameter(first, [4, 4]);
    for (const options of [first.parameters, { diameter: first.parameters.diameter }]) {
      const again = await spots(image, { ...options, spacing });
      assert.deepEqual([again.parameters, again.objects], [first.parameters, first.objects]);
    }
    const chosen = async (options) => (await spots(image, options)).parameters;
    assert.equal((await chosen({ sigma: 2 })).diameter, undefined);
    assert.equal((await chosen({ minDistance: 5 })).split, "intensity");
    assert.equal((await chosen({ threshold: 150 })).background, false);
    assert.equal((await chosen({ sigma: 2, split: "shape" })).sigma, 2);
    await assertFinds(await spots(image, { split: "intensity" }), flat, 0.7);
  });

  test("takes images that are flat, tiny, all foreground or not finite", { once: true }, async (device) => {
    for (const shape of [
      [1, 1],
      [2, 3, 2],
      [1, 30, 30],
      [0, 5],
    ]) {
      for (const value of [7, NaN])
        for (const split of [undefined, "shape"])
          assert.equal((await spots(device.array(filled(shape, "float32", value)), { split })).count, 0);
    }
    const { objects } = await spots(device.array(flat.image), { threshold: 0, split: "shape" });
    assert.deepEqual([...objects.voxel_count], [flat.image.data.length]);
  });

  test("refuses what cannot be meant", { once: true, kinds: ["cpu"] }, async (device) => {
    const image = device.array(flat.image);
    await assertRefuses(() => spots(image, { diameter: 8, spacing: 500 }), "spots", "diameter", "0.016 voxels");
    await assertRefuses(() => spots(image, { split: "shape", minDistance: 3 }), "spots", "minDistance");
    await assertRefuses(() => spots(image, { split: "size" }), "spots", "split");
    await assertRefuses(() => spots(image, { diameter: [3, 3, 3] }), "spots", "diameter");
  });
});

test("the windows of a large image lie inside it, the central one first", () => {
  const shape = [2100, 1024, 700];
  const windows = windowsOf(shape);
  for (const { start, shape: sides } of windows) {
    assert.ok(sides.reduce((size, side) => size * side) <= 2 ** 22);
    assert.ok(start.every((first, axis) => first >= 0 && first + sides[axis] <= shape[axis]));
  }
  assert.ok(windows[0].start.every((first, axis) => Math.abs(2 * first + windows[0].shape[axis] - shape[axis]) <= 1));
});
