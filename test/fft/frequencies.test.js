import assert from "node:assert/strict";
import { test as hostTest } from "node:test";
import { fftfreq, fftshift, ifftshift, nextFastLen, rfftfreq } from "voxkiln/fft";
import { assertArraysEqual } from "../support/assertions.js";
import { assertRefuses, testBadInput } from "../support/bad-input.js";
import { onEveryDevice } from "../support/devices.js";
import { loadCases } from "../support/fixtures.js";
import { download, filled, mapped } from "../support/host-arrays.js";
import { asView } from "../support/views.js";
import { assertClose } from "./support.js";

const fourier = { fftfreq, rfftfreq, fftshift, ifftshift };
const { shifts, grids, fastLengths } = loadCases("frequencies", "fft");

hostTest("nextFastLen equals SciPy", async () => {
  for (const { target, real, expected } of fastLengths) assert.equal(nextFastLen(target, { real }), expected);
  await assertRefuses(() => nextFastLen(-1), "nextFastLen", "`target`");
});

onEveryDevice("frequencies", (test) => {
  test("are shifted as by NumPy", async (device) => {
    for (const { operation, x, options, expected } of shifts)
      for (const array of [device.array(x), asView(device, x, "transposed")])
        assertArraysEqual(await download(fourier[operation](array, options)), expected);
  });

  for (const dtype of ["float32", "float64"]) {
    test(`are NumPy's in ${dtype}`, { dtypes: [dtype] }, async (device) => {
      for (const { operation, n, d, expected } of grids)
        assertClose(await download(fourier[operation](device, n, { d, dtype })), mapped(expected, dtype));
    });
  }

  test("need a device, a length and a spacing", async (device) => {
    await assertRefuses(() => fftfreq(8), "fftfreq", "`device`");
    await assertRefuses(() => fftfreq(device, 0), "fftfreq", "`n`");
    await assertRefuses(() => fftfreq(device, 8, { d: 0 }), "fftfreq", "`d`");
    await assertRefuses(() => fftfreq(device, 8, { dtype: "int32" }), "fftfreq", "`dtype`");
  });

  testBadInput(test, {
    operation: "fftshift",
    call: ({ x, ...options }) => fftshift(x, options),
    valid: { x: filled([2, 4], "float32", 1) },
    invalid: { axes: [2, [0, 0]], axis: [0] },
  });
});
