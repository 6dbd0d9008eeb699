import assert from "node:assert/strict";
import fc from "fast-check";
import { add, greater } from "voxkiln";
import * as blocks from "voxkiln/blocks";
import * as images from "voxkiln/image";
import { assertArraysClose } from "../support/assertions.js";
import { assertRefuses } from "../support/bad-input.js";
import { onEveryDevice } from "../support/devices.js";
import { smoothNoise, uniformNoise } from "../support/generators.js";
import { download, filled, fromPoints, mapped } from "../support/host-arrays.js";
import { someOptions } from "../support/properties.js";
import { assertSameTable, assertSameVolume, forAllCuts } from "./support.js";

const [inBlocks, inMemory] = [{ ...blocks }, { ...images }];
const { mapBlocks, openVolume, readVolume } = blocks;
const mode = fc.constantFrom("nearest", "reflect", "mirror", "constant");
const side = fc.integer({ min: 1, max: 6 });

onEveryDevice("any blocks give what the whole volume gives", (test) => {
  test("filters", { once: true }, async (device) => {
    const blur = fc.record({ sigma: fc.constantFrom(0.7, 2, 3.5), mode });
    const named = (names, options) => fc.tuple(fc.constantFrom(...names), options);
    const filter = fc.oneof(
      named(["gaussian", "gaussianLaplace", "gaussianGradientMagnitude"], blur),
      named(["uniformFilter", "maximumFilter", "minimumFilter"], fc.record({ size: side, mode })),
      named(["erosion", "dilation", "opening", "closing", "whiteTophat"], fc.record({ size: side })),
      named(["medianFilter"], fc.record({ size: fc.constantFrom(2, 3), mode })),
    );
    await forAllCuts(device, { filter }, 16, async ({ shape, seed, where, filter: [name, options] }) => {
      const image = uniformNoise(shape, { seed, dtype: "uint16", low: 0, high: 1000 });
      const { data, dtype } = await readVolume(inBlocks[name](await openVolume(image), options), where);
      assertArraysClose({ data, shape, dtype }, await download(inMemory[name](device.array(image), options)), 2e-6);
    });
  });

  test("mapBlocks, chained and over several volumes", async (device) => {
    await forAllCuts(device, {}, 3, async ({ shape, seed, where }) => {
      const image = smoothNoise(shape, { seed });
      const [volume, array] = [await openVolume(image), device.array(image)];
      const widest = (block) => images.maximumFilter(block, { size: 5 });
      const both = mapBlocks([mapBlocks(volume, widest, { halo: 2 }), volume], ([a, b]) => widest(add(a, b)), {
        halo: 2,
      });
      await assertSameVolume(both, widest(add(widest(array), array)), where);
      const columns = (block, { start }) =>
        add(
          block.device.zeros(block.shape, { dtype: "int32" }),
          block.device.arange(start.at(-1), start.at(-1) + block.shape.at(-1), { dtype: "int32" }),
        );
      await assertSameVolume(
        mapBlocks(volume, columns, { halo: 3, dtype: "int32" }),
        device.array(fromPoints(shape, "int32", (point) => point.at(-1))),
        where,
      );
    });
  });

  test("thresholdOtsu", async (device) => {
    await forAllCuts(
      device,
      { dtype: fc.constantFrom("float32", "uint16", "int64") },
      6,
      async ({ shape, seed, where, dtype }) => {
        const image = smoothNoise(shape, { seed, dtype, low: 3, high: 900 });
        assert.equal(
          await blocks.thresholdOtsu(await openVolume(image), where),
          await images.thresholdOtsu(device.array(image)),
        );
      },
    );
  });

  test("peakLocalMax, also among plateaus", async (device) => {
    const options = someOptions({
      minDistance: fc.integer({ min: 0, max: 4 }),
      thresholdRel: fc.constant(0.6),
      excludeBorder: fc.constantFrom(false, 3),
      onePerPlateau: fc.boolean(),
      pNorm: fc.constant(2),
      numPeaks: fc.constant(5),
    });
    await forAllCuts(
      device,
      { options, high: fc.constantFrom(3, 12, 250) },
      14,
      async ({ shape, seed, where, options, high }) => {
        const image = smoothNoise(shape, { seed, dtype: "uint8", low: 0, high });
        const { data, shape: rows } = await download(await images.peakLocalMax(device.array(image), options));
        assert.deepEqual(await blocks.peakLocalMax(await openVolume(image), { ...options, ...where }), {
          data,
          shape: rows,
          dtype: "int32",
        });
      },
    );
  });

  test("label and regionProps", async (device) => {
    const drawn = {
      connectivity: fc.constantFrom(1, 2, undefined),
      kinds: fc.constantFrom(2, 4),
      radius: fc.constantFrom(0, 1, 2),
      dtype: fc.constantFrom("uint16", "float32"),
    };
    await forAllCuts(device, drawn, 10, async ({ shape, seed, where, connectivity, kinds, radius, dtype }) => {
      const image = smoothNoise(shape, { seed, radius, dtype: "uint8", low: 0, high: kinds });
      const intensity = uniformNoise(shape, { seed, dtype, low: 1, high: 5000 });
      const wanted = await images.label(device.array(image), { connectivity });
      const { labels, count } = await blocks.label(await openVolume(image), { connectivity, ...where });
      assert.equal(count, wanted.count);
      await assertSameVolume(labels, wanted.labels);
      const options = { spacing: shape.map((_, axis) => 1 + axis / 2), properties: "all" };
      assertSameTable(
        await blocks.regionProps(labels, { ...options, intensity: await openVolume(intensity), ...where }),
        await images.regionProps(wanted.labels, { ...options, intensity: device.array(intensity) }),
        dtype === "float32",
      );
      await labels.close();
    });
  });
});

onEveryDevice("voxkiln/blocks", (register) => {
  const test = (name, body) => register(name, { once: true, kinds: ["cpu"] }, body);

  test("takes volumes without objects, and sparse ids", async (device) => {
    const where = { device, blockShape: 4 };
    const blank = await openVolume(filled([9, 9], "uint8", 0));
    const { labels, count } = await blocks.label(blank, where);
    assert.deepEqual([count, (await blocks.peakLocalMax(blank, where)).shape], [0, [0, 2]]);
    assertSameTable(
      await blocks.regionProps(labels, { properties: "all", ...where }),
      await images.regionProps(device.zeros([9, 9], { dtype: "uint8" }), { properties: "all" }),
    );
    await labels.close();
    const sparse = fromPoints([9, 9], "int32", ([y, x]) => (x % 3) * 1e9 * (y % 2));
    assertSameTable(
      await blocks.regionProps(await openVolume(sparse), where),
      await images.regionProps(device.array(sparse)),
    );
  });

  test("cuts blocks that fit the memory, and shares them among devices", async (device) => {
    const image = smoothNoise([60, 70, 80], { seed: 1 });
    const sizes = new Map();
    const work = (block) => {
      sizes.set(block.device.engine, Math.max(sizes.get(block.device.engine) ?? 0, block.size));
      return greater(block, 0.5);
    };
    const mask = mapBlocks(await openVolume(image), work, { halo: 4, dtype: "bool" });
    const before = device.memory().liveBytes;
    const { labels, count } = await blocks.label(mask, { device: [device, device], memory: "8M" });
    assert.equal(device.memory().liveBytes, before);
    assert.ok([...sizes.values()].every((size) => size < 2 ** 22 / 40));
    assert.equal(count, (await images.label(greater(device.array(image), 0.5))).count);
    await labels.close();
    await assert.rejects(readVolume(labels), /has been closed/);
    await assert.rejects(blocks.label(mask, { device, memory: "20K" }), /smallest block.*Allow more memory/);
  });

  test("refuses what it cannot do", async (device) => {
    const volume = await openVolume(filled([8, 8], "float32", 1));
    await assertRefuses(() => blocks.gaussian(volume, { mode: "wrap" }), "gaussian", "mode");
    await assertRefuses(() => mapBlocks(volume, (block) => block, { dtype: "complex64" }), "mapBlocks", "dtype");
    await assertRefuses(() => blocks.label(volume, { device }), "label", "float32");
    await assertRefuses(() => blocks.thresholdOtsu(device.ones([3])), "thresholdOtsu", "openVolume");
    await assertRefuses(() => blocks.thresholdOtsu(volume, { memory: "much" }), "thresholdOtsu", "memory");
    await assertRefuses(
      () =>
        readVolume(
          mapBlocks(volume, (block) => greater(block, 0)),
          { device },
        ),
      "mapBlocks",
      'dtype: "bool"',
    );
    await assertRefuses(
      () => openVolume({ ...mapped(filled([2, 3, 3], "uint8", 1), "uint8"), axes: "CYX" }),
      "openVolume",
      "channel",
    );
  });
});
