import assert from "node:assert/strict";
import { imag, openDevice, real } from "voxkiln";
import { assertNear } from "../support/assertions.js";
import { assertRefuses } from "../support/bad-input.js";
import { onEveryDevice } from "../support/devices.js";

const COUNT = 50_000;
/** Five standard errors of a mean of values whose deviation is 1. */
const MARGIN = 5 / Math.sqrt(COUNT);
/** The normal distribution function. */
const SHARES_BELOW = [
  [-3, 0.00135],
  [-1, 0.158655],
  [0, 0.5],
  [0.5, 0.691462],
  [2, 0.97725],
];

const meanOf = (values, term) => values.reduce((sum, value, index) => sum + term(value, index), 0) / values.length;

function assertShareBelow(values, limit, share) {
  const found = meanOf(values, (value) => value < limit);
  assertNear(found, share, MARGIN * Math.sqrt(share * (1 - share)));
}

function assertNormal(values, loc, scale) {
  for (const [deviations, share] of SHARES_BELOW) assertShareBelow(values, loc + deviations * scale, share);
  const variance = meanOf(values, (value) => ((value - loc) / scale) ** 2);
  assertNear(variance, 1, MARGIN * Math.SQRT2);
}

/** Both have a mean of 0 and a deviation of 1. */
function assertUncorrelated(a, b) {
  const correlation = meanOf(a, (value, index) => value * b[index]);
  assertNear(correlation, 0, MARGIN);
}

onEveryDevice("random", (test) => {
  const once = { once: true };

  test("a seed of 0 starts with Threefry's published first word", async (device) => {
    assert.equal(await device.random(0).uniform([]).item(), 0x6b2001 / 2 ** 24);
  });

  test("a seed gives the same uniform values on every device", once, async (device, t) => {
    const cpu = (await openDevice("cpu", { threads: 1 })).scope();
    t.after(() => cpu.dispose());
    const [here, there] = [device.random(2n ** 63n + 5n), cpu.random(2n ** 63n + 5n)];
    for (const options of [{}, { low: -0.3, high: 77.7 }])
      assert.deepEqual(await here.uniform([9, 111], options).read(), await there.uniform([999], options).read());
  });

  test("draws, seeds and neighbours are independent", once, async (device) => {
    const draw = (generator) => generator.uniform([COUNT], { low: -Math.sqrt(3), high: Math.sqrt(3) }).read();
    const generator = device.random(1);
    const first = await draw(generator);
    for (const other of [generator, device.random(2), device.random(2 ** 32 + 1)])
      assertUncorrelated(first, await draw(other));
    assertUncorrelated(first.subarray(1), first);
    assert.notDeepEqual(await draw(device.random()), await draw(device.random()));
  });

  for (const [dtype, complexType, epsilon] of [
    ["float32", "complex64", 2 ** -23],
    ["float64", "complex128", 2 ** -52],
  ]) {
    const needs = { once: true, dtypes: [dtype] };

    test(`uniform ${dtype} fills its range evenly, and never gives high`, needs, async (device) => {
      const generator = device.random(3);
      const values = await generator.uniform([COUNT], { low: -2, high: 8, dtype }).read();
      for (let tenths = 0; tenths <= 10; tenths++) assertShareBelow(values, tenths - 2, tenths / 10);
      const narrow = await generator.uniform([200], { low: 1, high: 1 + 2 * epsilon, dtype }).read();
      assert.deepEqual(new Set(narrow), new Set([1, 1 + epsilon]));
    });

    test(`normal ${dtype} and ${complexType} have the normal distribution`, needs, async (device) => {
      const generator = device.random(4);
      assertNormal(await generator.normal([COUNT], { loc: 3, scale: 0.5, dtype }).read(), 3, 0.5);
      const z = generator.normal([COUNT], { scale: Math.SQRT2, dtype: complexType });
      const parts = [await real(z).read(), await imag(z).read()];
      for (const part of parts) assertNormal(part, 0, 1);
      assertUncorrelated(...parts);
    });
  }

  test("refuses bad arguments, which use up no draw", once, async (device) => {
    for (const seed of [-1, 0.5, "7", 2n ** 64n]) await assertRefuses(() => device.random(seed), "random", "`seed`");
    const generator = device.random(5);
    for (const [name, args, pattern] of [
      ["uniform", [4], "`shape`"],
      ["uniform", [[4], { low: 1, high: 1 + 1e-9 }], "`high`"],
      ["uniform", [[4], { low: -3e38, high: 3e38 }], "`high`"],
      ["uniform", [[4], { dtype: "int32" }], "`dtype`"],
      ["normal", [[4], { scale: -1 }], "`scale`"],
      ["normal", [[4], { mean: 1 }], "`mean`"],
    ])
      await assertRefuses(() => generator[name](...args), name, pattern);
    assert.deepEqual(await generator.uniform([4]).read(), await device.random(5).uniform([4]).read());
  });
});
