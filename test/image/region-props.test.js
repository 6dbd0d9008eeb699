import assert from "node:assert/strict";
import fc from "fast-check";
import { regionProps } from "voxkiln/image";
import { assertColumnsClose } from "../support/assertions.js";
import { assertRefuses, testBadInput } from "../support/bad-input.js";
import { onEveryDevice } from "../support/devices.js";
import { columnsOf, loadCases } from "../support/fixtures.js";
import { smoothNoise, uniformNoise } from "../support/generators.js";
import { coordinatesOf, sizeOf } from "../support/grid.js";
import { filled, fromIndices, fromList, mapped, uploadOptions } from "../support/host-arrays.js";
import { modelRegionProps } from "../support/models/region-props.js";
import { forAll, seeds, shapes } from "../support/properties.js";
import { assertLeavesNoTrace } from "../support/side-effects.js";

const PROPERTIES = [
  "label",
  "voxel_count",
  "volume",
  "bbox",
  "centroid",
  "weighted_centroid",
  "intensity_mean",
  "intensity_min",
  "intensity_max",
  "intensity_sum",
];

const measure = (device, labels, options) =>
  regionProps(device.array(labels), options && uploadOptions(device, options));

async function assertMeasures(device, labels, options, expected = modelRegionProps(labels, options)) {
  const tolerance = options?.intensity?.dtype === "float32" ? 1e-5 : undefined;
  assertColumnsClose(await measure(device, labels, options), expected, tolerance);
}

onEveryDevice("regionProps equals scikit-image", (test) => {
  for (const { name, labels, options, expected } of loadCases("region-props")) {
    test(name, { dtypes: [options?.intensity?.dtype] }, (device) =>
      assertMeasures(device, labels, options, columnsOf(expected)),
    );
  }
});

onEveryDevice("regionProps equals its model", (test) => {
  for (const ndim of [1, 2, 3]) {
    test(`on odd ${ndim}D shapes`, async (device) => {
      const scenes = {
        shape: shapes(ndim),
        seed: seeds,
        layout: fc.constantFrom(uniformNoise, smoothNoise),
        idCount: fc.constantFrom(2, 5, 3000),
        dtype: fc.constantFrom("uint16", "float32"),
        spacing: fc.array(fc.constantFrom(0.1, 1, 2.18), { minLength: ndim, maxLength: ndim }),
      };
      await forAll(scenes, ({ shape, seed, layout, idCount, dtype, spacing }) => {
        const labels = layout(shape, { seed, dtype: "int32", high: idCount });
        const intensity = uniformNoise(shape, { seed: seed + 1, dtype, low: 1, high: 65536 });
        return assertMeasures(device, labels, { intensity, spacing });
      });
    });
  }

  test("with sparse ids", async (device) => {
    const ids = [185_284_129, 0, 3, 2 ** 31 - 1, 185_284_128, 65_536];
    const labels = mapped(uniformNoise([5, 9, 57], { seed: 1, dtype: "uint8", high: 6 }), "int32", (pick) => ids[pick]);
    for (const dtype of ["float32", "uint16"])
      await assertMeasures(device, labels, { intensity: uniformNoise(labels.shape, { seed: 2, dtype, high: 999 }) });
  });

  test("with 100,000 labels of one voxel", async (device) => {
    const labels = fromIndices([40, 50, 50], "int32", (index) => 1 + ((index * 7919) % 100_000));
    const intensity = uniformNoise(labels.shape, { seed: 1, dtype: "uint16", low: 1, high: 65536 });
    const columns = await measure(device, labels, { intensity });
    assert.deepEqual(columns.label, labels.data.toSorted());
    for (const [index, label] of labels.data.entries()) {
      const read = (name) => Number(columns[name][label - 1]);
      const found = ["voxel_count", "intensity_sum", "centroid_z", "centroid_y", "centroid_x"].map(read);
      assert.deepEqual(found, [1, intensity.data[index], ...coordinatesOf(index, labels.shape)]);
    }
  });

  test("with one label that surrounds more small ones than a group can hold", async (device) => {
    const noise = uniformNoise([70, 9, 57], { seed: 1, dtype: "int32", high: 8000 });
    const labels = mapped(noise, "int32", (label) => (label > 1000 ? 500 : label));
    const intensity = uniformNoise(labels.shape, { seed: 2, dtype: "uint16", low: 1, high: 65536 });
    await assertMeasures(device, labels, { intensity });
  });

  test("with a mask as labels and as intensity", (device) => {
    const mask = fromList([0, 1, 1, 0, 1], "bool");
    return assertMeasures(device, mask, { intensity: mask });
  });

  for (const dtype of ["int64", "uint64"]) {
    test(`with the extremes of ${dtype} intensities`, { dtypes: ["float64"] }, async (device) => {
      const [least, greatest] = dtype === "int64" ? [-(2 ** 62), 5] : [5, 2 ** 63 + 2 ** 40];
      const intensity = fromList([greatest, 5, least], dtype);
      const { intensity_min, intensity_max } = await measure(device, filled([3], "int32", 1), { intensity });
      assert.deepEqual([...intensity_min, ...intensity_max], [least, greatest]);
    });
  }

  test("says that 64-bit intensities need float64", { kinds: ["webgpu"] }, async (device) => {
    const [labels, intensity] = [filled([3], "int32", 1), filled([3], "int64", 1)];
    await assert.rejects(measure(device, labels, { intensity }), /regionProps: This needs float64/);
  });

  test("without any label", async (device) => {
    await assertMeasures(device, filled([3, 4, 5], "int32", 0), { intensity: filled([3, 4, 5], "uint16", 9) });
  });

  test("without options", (device) => assertMeasures(device, fromList([0, 2, 2, 0, 1], "int32")));

  test("on a line whose coordinates add up to more than 2^32", async (device) => {
    await assertMeasures(device, filled([200_001], "int32", 1), { intensity: filled([200_001], "uint16", 65535) });
  });
});

onEveryDevice("regionProps", (test) => {
  const shape = [101, 161, 199];

  for (const [dtype, value] of Object.entries({ uint16: 65535, uint32: 2 ** 32 - 1, int32: -(2 ** 31) })) {
    test(`sums a label that fills the volume at ${value} exactly`, { once: true }, async (device) => {
      const columns = await measure(device, filled(shape, "int32", 1), { intensity: filled(shape, dtype, value) });
      assert.deepEqual(columns.intensity_sum, BigInt64Array.of(BigInt(value) * BigInt(sizeOf(shape))));
      const centre = [columns.weighted_centroid_z, columns.weighted_centroid_y, columns.weighted_centroid_x];
      assertColumnsClose(
        centre,
        shape.map((length) => Float64Array.of((length - 1) / 2)),
      );
    });
  }

  test("does not drift when it sums millions of float32 values", { once: true }, async (device) => {
    const options = { intensity: filled(shape, "float32", 0.1), properties: ["intensity_mean"] };
    const expected = { label: Int32Array.of(1), intensity_mean: Float64Array.of(0.1) };
    await assertMeasures(device, filled(shape, "int32", 1), options, expected);
  });

  const labels = uniformNoise([4, 5], { seed: 1, dtype: "int32", high: 4 });
  const intensity = uniformNoise([4, 5], { seed: 2, dtype: "uint16", low: 1, high: 100 });

  for (const properties of [...PROPERTIES.map((property) => [property]), ["intensity_max", "bbox"]]) {
    test(`gives only the label and ${properties.join(" and ")} when asked to`, async (device) => {
      const isWanted = ([column]) => ["label", ...properties].some((property) => column.startsWith(property));
      const expected = Object.entries(modelRegionProps(labels, { intensity })).filter(isWanted);
      await assertMeasures(device, labels, { intensity, properties }, Object.fromEntries(expected));
    });
  }

  const call = ({ labels, ...options }) => regionProps(labels, options);

  test("leaves its inputs and the device's memory as they were", async (device) => {
    await assertLeavesNoTrace(device, { labels, intensity }, async (arrays) => {
      await call(arrays);
    });
  });

  test("refuses to measure intensity without an image", async (device) => {
    await assertRefuses(
      () => measure(device, labels, { properties: ["intensity_mean"] }),
      "regionProps",
      "`intensity`",
    );
  });

  testBadInput(test, {
    operation: "regionProps",
    call,
    valid: { labels, intensity },
    invalid: {
      labels: [
        filled([2, 2, 2, 2], "int32", 1),
        mapped(labels, "float32"),
        mapped(labels, "int32", (label) => label - 1),
        mapped(labels, "uint32", (label) => label + 2 ** 31),
      ],
      intensity: [filled([5, 4], "uint16", 1)],
      spacing: [
        [1, 1, 1],
        [1, 0],
      ],
      properties: [["colour"], "volume"],
    },
  });
});
