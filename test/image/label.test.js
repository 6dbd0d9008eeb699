import assert from "node:assert/strict";
import { test as hostTest } from "node:test";
import fc from "fast-check";
import { clearBorder, fillHoles, label, relabelSequential, removeSmallObjects } from "voxkiln/image";
import { keepLabelsBySize } from "../../dist/image/label/sizes.js";
import { assertArraysEqual } from "../support/assertions.js";
import { assertRefuses, FOUR_DIMENSIONS, testBadInput } from "../support/bad-input.js";
import { windingCorridor } from "../support/corridor.js";
import { onEveryDevice } from "../support/devices.js";
import { loadCases } from "../support/fixtures.js";
import { randomFraction, uniformNoise } from "../support/generators.js";
import { download, filled, fromIndices, fromList, fromPoints, mapped, uploadOptions } from "../support/host-arrays.js";
import { modelLabel } from "../support/models/label.js";
import { forAll, seeds, shapes } from "../support/properties.js";
import { assertLeavesNoTrace } from "../support/side-effects.js";
import { asView } from "../support/views.js";

const OPERATIONS = { label, clearBorder, fillHoles, relabelSequential, removeSmallObjects };
const CASES = loadCases("label");

async function assertResult(result, expected) {
  if (expected.data) return assertArraysEqual(await download(result), expected);
  assert.equal(result.count, expected.count);
  assertArraysEqual(await download(result.labels), expected.labels);
  if (expected.inverse) assertArraysEqual(await download(result.inverse), expected.inverse);
}

async function assertEqualsModel(device, image, options) {
  await assertResult(await label(device.array(image), options), modelLabel(image, options));
}

const listOf = async (array) => [...(await (await array).read())].map(Number);

hostTest("the model of label equals scikit-image", () => {
  for (const { image, options, expected } of CASES.filter(({ operation }) => operation === "label"))
    assert.deepEqual(modelLabel(image, options), { ...expected, labels: { ...expected.labels } });
});

onEveryDevice("the label functions equal scikit-image and SciPy", (test) => {
  for (const { operation, name, image, options, expected } of CASES) {
    test(`${operation}: ${name}`, async (device) => {
      await assertResult(await OPERATIONS[operation](device.array(image), uploadOptions(device, options)), expected);
    });
  }
});

onEveryDevice("label", (test) => {
  test("equals its model on noise of any density", async (device) => {
    const scenes = {
      shape: fc.oneof(shapes(3), shapes(3), shapes(2), shapes(1)),
      seed: seeds,
      dtype: fc.constantFrom("bool", "int32"),
      share: fc.constantFrom(0.1, 0.2, 0.35, 0.6, 0.95),
      reach: fc.constantFrom(1, 2, 3),
    };
    const check = ({ shape, seed, dtype, share, reach }) => {
      const value = (index) => (dtype === "bool" ? 1 : 1 + Math.floor(2 * randomFraction(index, seed + 1)));
      const image = fromIndices(shape, dtype, (index) => (randomFraction(index, seed) < share ? value(index) : 0));
      return assertEqualsModel(device, image, { connectivity: Math.min(reach, shape.length) });
    };
    await forAll(scenes, check, { runs: 60 });
  });

  test("tells values apart by all their bits", async (device) => {
    for (const [dtype, other] of [
      ["int8", -127],
      ["uint32", 2 ** 31 + 1],
      ["int64", 2 ** 32 + 1],
    ])
      await assertEqualsModel(device, fromList([1, other, other, 0, 1, 1, other], dtype));
  });

  test("follows a corridor that winds through the volume", async (device) => {
    const corridor = windingCorridor(41);
    const expected = { labels: mapped(corridor, "int32"), count: 1 };
    for (const connectivity of [1, 3])
      await assertResult(await label(device.array(corridor), { connectivity }), expected);
  });

  test("splits a checkerboard into over 100,000 labels, or joins it by its edges", async (device) => {
    const board = fromPoints([59, 60, 61], "bool", ([z, y, x]) => (z + y + x) % 2);
    let count = 0;
    const labels = mapped(board, "int32", (isSet) => isSet && ++count);
    await assertResult(await label(device.array(board), { connectivity: 1 }), { labels, count });
    await assertResult(await label(device.array(board), { connectivity: 2 }), {
      labels: mapped(board, "int32"),
      count: 1,
    });
  });

  test("takes full, blank and empty volumes, with axes of any length", async (device) => {
    for (const shape of [[40, 41, 42], [100_000, 1, 1], [1, 5000, 3], [2, 1, 5000], [3, 0, 2], [0]]) {
      for (const value of [0, 1]) {
        const expected = { labels: filled(shape, "int32", value), count: shape.includes(0) ? 0 : value };
        await assertResult(await label(device.array(filled(shape, "bool", value))), expected);
      }
    }
  });

  test("loses no union when many threads race", { large: true }, async (device) => {
    // Near these shares, components are at their most tangled.
    for (const [connectivity, share] of [
      [1, 0.32],
      [3, 0.1],
    ]) {
      const image = fromIndices([96, 100, 122], "bool", (index) => randomFraction(index, 7) < share);
      const [array, expected] = [device.array(image), modelLabel(image, { connectivity })];
      for (let run = 0; run < 3; run++) await assertResult(await label(array, { connectivity }), expected);
    }
  });

  test("takes a view", async (device) => {
    const image = uniformNoise([5, 6, 7], { seed: 1, dtype: "int32", high: 3 });
    await assertResult(await label(asView(device, image, "backwards")), modelLabel(image));
  });

  test("says to threshold floats", (device) => assertRefuses(() => label(device.zeros([3])), "label", "threshold"));
});

onEveryDevice("objects by size", (test) => {
  const [A, B] = [185_284_128, 185_284_129];
  const sparse = fromList([B, B, 0, A, 7, 7, B, 0, 2 ** 31 - 1, 7, 7], "int32");

  test("maxSize is removed and minSize is kept, in physical units too", async (device) => {
    const remove = (options) => listOf(removeSmallObjects(device.array(sparse), options));
    for (const options of [{ maxSize: 3 }, { minSize: 4 }, { minSize: 3.5 }, { maxSize: 0.3, spacing: 0.1 }])
      assert.deepEqual(await remove(options), [0, 0, 0, 0, 7, 7, 0, 0, 0, 7, 7]);
    for (const options of [{ maxSize: 2.9 }, { minSize: 3 }, { minSize: 2.1, spacing: [0.7] }])
      assert.deepEqual(await remove(options), [B, B, 0, 0, 7, 7, B, 0, 0, 7, 7]);
    for (const options of [{ maxSize: 0 }, { minSize: 0 }]) assert.deepEqual(await remove(options), [...sparse.data]);
  });

  test("only one bound may be given", (device) =>
    assertRefuses(() => removeSmallObjects(device.array(sparse), { minSize: 1, maxSize: 1 }), "`minSize`", "left out"));

  test("int64 labels keep their dtype", async (device) => {
    const result = await removeSmallObjects(device.array(fromList([B, A, B], "int64")), { maxSize: 1 });
    await assertResult(result, fromList([B, 0, B], "int64"));
  });

  test("keepLabelsBySize renumbers those within both bounds", async (device) => {
    await assertResult(await keepLabelsBySize("test", device.array(sparse), { least: 1, most: 3 }), {
      labels: fromList([2, 2, 0, 1, 0, 0, 2, 0, 3, 0, 0], "int32"),
      count: 3,
      inverse: fromList([A, B, 2 ** 31 - 1], "int32"),
    });
    const { inverse } = await keepLabelsBySize("test", device.array(sparse), { least: 2 });
    assert.deepEqual(await listOf(inverse), [7, B]);
  });

  test("relabelSequential takes 100,000 one-voxel labels with sparse ids", async (device) => {
    const [shape, count] = [[10, 100, 100], 100_000];
    await assertResult(await relabelSequential(device.array(fromIndices(shape, "int32", (i) => 1851 * (count - i)))), {
      labels: fromIndices(shape, "int32", (index) => count - index),
      count,
      inverse: fromIndices([count], "int32", (index) => 1851 * (index + 1)),
    });
  });
});

const SOME_LABELS = uniformNoise([4, 5, 6], { seed: 2, dtype: "int32", high: 4 });
const NOT_LABELS = [filled([2, 2, 2], "float32", 1), filled([2, 2, 2], "int32", -1), FOUR_DIMENSIONS];
const BAD_INPUT = {
  label: { image: [NOT_LABELS[0], FOUR_DIMENSIONS], connectivity: [0, 26], background: [0.5], return_num: [true] },
  fillHoles: { mask: [FOUR_DIMENSIONS], connectivity: [4] },
  clearBorder: { labels: NOT_LABELS, bufferSize: [-1, 4], bgval: [0.5, 2 ** 31], mask: [filled([4, 5], "bool", 1)] },
  relabelSequential: { labels: NOT_LABELS, offset: [0, 1.5, 2 ** 31 - 2] },
  removeSmallObjects: { array: NOT_LABELS, maxSize: [-1], minSize: ["3"], spacing: [0, [1, 2]], connectivity: [6] },
};

for (const [operation, invalid] of Object.entries(BAD_INPUT)) {
  const [name] = Object.keys(invalid);
  const call = ({ [name]: array, ...options }) => OPERATIONS[operation](array, options);
  onEveryDevice(operation, (test) => {
    testBadInput(test, { operation, call, valid: { [name]: SOME_LABELS }, invalid });

    test("leaves its input and no memory behind", (device) =>
      assertLeavesNoTrace(device, { [name]: SOME_LABELS }, async (values) => {
        const result = await call(values);
        result.inverse?.dispose();
        return result.labels ?? result;
      }));

    test("finds nothing in blank and empty images", async (device) => {
      for (const shape of [
        [3, 4],
        [2, 0, 3],
      ]) {
        const result = await call({ [name]: device.zeros(shape, { dtype: "int32" }) });
        await assertResult(result.labels ?? result, filled(shape, operation === "fillHoles" ? "bool" : "int32", 0));
      }
    });
  });
}
