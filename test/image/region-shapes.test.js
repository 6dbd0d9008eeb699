// The properties that regionProps measures only on request.
import assert from "node:assert/strict";
import { regionProps } from "voxkiln/image";
import { assertColumnsClose, assertNear } from "../support/assertions.js";
import { onEveryDevice } from "../support/devices.js";
import { columnsOf, loadCases } from "../support/fixtures.js";
import { uniformNoise } from "../support/generators.js";
import { filled, fromIndices, fromList, fromPoints, mapped, uploadOptions } from "../support/host-arrays.js";
import { modelRegionProps } from "../support/models/region-props.js";
import { sum } from "../support/reductions.js";
import { assertLeavesNoTrace } from "../support/side-effects.js";

const LENGTHS = ["axis_major_length", "axis_intermediate_length", "axis_minor_length"];
const SPACING = [2.18, 0.7, 0.3];

const measure = (device, labels, options) =>
  regionProps(device.array(labels), uploadOptions(device, { properties: "all", ...options }));
const directionOf = (columns, name) => ["z", "y", "x"].map((axis) => columns[`axis_${name}_direction_${axis}`][0]);

/** Relative to each value, so that 0 must be exact. */
function assertAllNear(found, wanted, tolerance = 1e-12) {
  assert.equal(found.length, wanted.length);
  for (const [place, value] of wanted.entries()) assertNear(found[place], value, tolerance * Math.abs(value));
}

onEveryDevice("all of regionProps equals scikit-image", (test) => {
  for (const { name, labels, options, expected } of loadCases("region-shapes")) {
    // Spacing is the host's business alone.
    test(name, {
      kinds: name.endsWith("spacing") ? ["cpu"] : undefined,
      once: name.endsWith("spacing"),
    }, async (device) => {
      const { intensity_std, ...found } = await measure(device, labels, options);
      const { intensity_std: deviations, ...wanted } = columnsOf(expected);
      assertColumnsClose(found, { ...modelRegionProps(labels, options), ...wanted }, 1e-9);
      assertAllNear(intensity_std, deviations, device.features.includes("float64") ? 1e-12 : 1e-6);
    });
  }
});

onEveryDevice("the shapes of regionProps", (test) => {
  test("do not depend on the ids", async (device) => {
    const ids = [0, 3, 65_536, 185_284_128, 185_284_129, 2 ** 31 - 1];
    const dense = uniformNoise([17, 9, 20], { seed: 1, dtype: "int32", high: ids.length });
    const sparse = mapped(dense, "int32", (pick) => ids[pick]);
    const expected = { ...(await measure(device, dense)), label: Int32Array.from(ids.slice(1)) };
    assert.deepEqual(await measure(device, sparse), expected);
  });

  for (const spacing of [1, 2].map((step) => [step, 1, 1])) {
    test(`give the area of a ball within 1% at spacing ${spacing}`, { once: true }, async (device) => {
      const radiusAt = (point) => Math.hypot(...point.map((at, axis) => at * spacing[axis] - 22));
      const ball = fromPoints([45, 45, 45], "int32", (point) => radiusAt(point) <= 20);
      const columns = await measure(device, ball, { spacing });
      assertAllNear([columns.surface_area[0], columns.sphericity[0]], [1600 * Math.PI, 1], 0.01);
      const diameters = [...LENGTHS, "equivalent_diameter"].map((name) => columns[name][0]);
      assertAllNear(diameters, [40, 40, 40, 40], 0.01);
    });
  }

  const FLAT = {
    "one slice": [([z]) => z === 11, 1],
    "a slanted plane": [([z, y, x]) => z + 2 * y - 3 * x === 5, 1],
    "a slanted line": [([z, y, x]) => z === 3 * x && y === 17 - 2 * x, 2],
    "one voxel": [([z, y, x]) => z === 7 && y === 3 && x === 19, 3],
    "a slanted plane and one more voxel": [([z, y, x]) => z === y + x || (z === 9 && y === 4 && x === 4), 0],
  };
  for (const [title, [holds, zeros]] of Object.entries(FLAT)) {
    test(`have ${zeros} axes of length 0 in ${title}`, async (device) => {
      const columns = await measure(device, fromPoints([20, 21, 22], "int32", holds), { spacing: SPACING });
      assert.deepEqual(
        LENGTHS.map((name) => Math.sign(columns[name][0])),
        LENGTHS.map((_, rank) => Number(rank < 3 - zeros)),
      );
    });
  }

  test("make the first of two equal components of a direction positive", async (device) => {
    const line = fromPoints([16, 9, 9], "int32", ([z, y, x]) => z === 2 && y + x === 8);
    assertAllNear(directionOf(await measure(device, line), "major"), [0, Math.SQRT1_2, -Math.SQRT1_2]);
  });

  test("of a label that fills the volume are those of a box", async (device) => {
    const shape = [17, 1, 4099];
    const columns = await measure(device, filled(shape, "int32", 1));
    const lengths = LENGTHS.map((name) => columns[name][0]);
    assertAllNear(
      lengths,
      [4099, 17, 1].map((length) => Math.sqrt((20 * (length ** 2 - 1)) / 12)),
    );
    assert.deepEqual(directionOf(columns, "minor"), [0, 1, 0]);
    const inside = fromPoints([19, 3, 4101], "int32", (at) => at.every((i, axis) => i > 0 && i <= shape[axis]));
    assert.deepEqual(columns.surface_area, (await measure(device, inside)).surface_area);
  });

  test("stay right where a second moment is beyond 64 bits", { large: true }, async (device) => {
    const length = 5_000_001;
    const columns = await measure(device, filled([length], "int32", 1), { properties: LENGTHS });
    assertAllNear(columns.axis_major_length, [Math.sqrt(length ** 2 - 1)]);
  });

  test("stay right on a long strip, whose moments are summed in parts", { once: true }, async (device) => {
    const shape = [2, 1_700_000];
    const ends = fromIndices(shape, "int32", (index) => index === 3 || index === 2 * shape[1] - 1);
    const columns = await measure(device, ends, { properties: LENGTHS });
    assertAllNear([columns.axis_major_length[0], columns.axis_minor_length[0]], [2 * Math.hypot(1, shape[1] - 4), 0]);
  });

  test("of 100,000 labels of one voxel are all alike", { large: true }, async (device) => {
    const labels = fromIndices([40, 50, 50], "int32", (index) => 1 + ((index * 7919) % 100_000));
    const columns = await measure(device, labels, { intensity: uniformNoise(labels.shape, { seed: 1 }) });
    const { surface_area } = await measure(
      device,
      fromIndices([16, 1, 1], "int32", (index) => index === 0),
    );
    assert.deepEqual(columns.surface_area, new Float64Array(100_000).fill(surface_area[0]));
    for (const name of [...LENGTHS, "intensity_std"]) assert.deepEqual(columns[name], new Float64Array(100_000));
  });

  test("in 1D are lengths and numbers of ends", async (device) => {
    const properties = [...LENGTHS, "axis_major_direction", "equivalent_diameter", "surface_area"];
    assertColumnsClose(await measure(device, fromList([1, 1, 1, 2, 0, 2], "int32"), { properties, spacing: 3 }), {
      label: Int32Array.of(1, 2),
      axis_major_length: Float64Array.of(3 * Math.sqrt(8), 3 * Math.sqrt(12)),
      axis_major_direction_x: Float64Array.of(1, 1),
      equivalent_diameter: Float64Array.of(9, 6),
      surface_area: Float64Array.of(2, 4),
    });
  });

  test("are empty columns without any label or voxel", async (device) => {
    for (const shape of [3, 0].map((height) => [2, height, 4])) {
      const columns = await measure(device, filled(shape, "int32", 0), { intensity: filled(shape, "uint16", 1) });
      assert.deepEqual(
        Object.values(columns).map(({ length }) => length),
        new Array(35).fill(0),
      );
    }
  });

  test("leave the inputs and the device's memory as they were", async (device) => {
    const labels = uniformNoise([16, 4, 5], { seed: 1, dtype: "int32", high: 4 });
    await assertLeavesNoTrace(device, { labels, intensity: mapped(labels, "uint16") }, async (arrays) => {
      await regionProps(arrays.labels, { intensity: arrays.intensity, properties: "all" });
    });
  });
});

onEveryDevice("intensity_std", (test) => {
  const noise = uniformNoise([20, 9, 57], { seed: 1 });
  const meanOf = (values) => sum(values) / values.length;

  /** Each of `shades` turns noise into the intensities of one label. */
  async function assertDeviations(device, dtype, shades) {
    const labels = fromIndices(noise.shape, "int32", (index) => 1 + (Math.floor(index / 7) % shades.length));
    const intensity = mapped(noise, dtype, (value, index) => shades[labels.data[index] - 1](value));
    const { intensity_std } = await measure(device, labels, { intensity, properties: ["intensity_std"] });
    for (const [row, found] of intensity_std.entries()) {
      const values = Array.from(intensity.data, Number).filter((_, index) => labels.data[index] === row + 1);
      const mean = meanOf(values.map((value) => value - values[0]));
      const wanted = Math.sqrt(meanOf(values.map((value) => (value - values[0] - mean) ** 2)));
      if (Number.isNaN(wanted)) assert.equal(found, wanted);
      else assertNear(found, wanted, (dtype.endsWith("64") ? 1e-9 : 1e-6) * wanted);
    }
    assert.equal(intensity_std.length, shades.length);
  }

  for (const [dtype, mean] of Object.entries({ int32: -2e9, uint32: 4e9, float32: 1e7, float64: 1e15, int64: 1e15 })) {
    test(`is accurate for ${dtype} around ${mean}`, { dtypes: [dtype === "int64" ? "float64" : dtype] }, (device) =>
      assertDeviations(
        device,
        dtype,
        [3, 0, 1e6].map((range) => (value) => mean + Math.floor(range * value)),
      ),
    );
  }

  test("takes labels of any brightness, and gives NaN where one is not finite", (device) =>
    assertDeviations(device, "float32", [
      ...[1e-30, 1, 6e38].map((factor) => (value) => factor * (value - 0.5)),
      ...[1e12, Infinity, Number.NaN].map((odd) => (value) => (value < 0.01 ? odd : value)),
      () => 0.1,
    ]));
});
