import { zoom } from "voxkiln/image";
import { assertArraysEqual, assertBlurClose } from "../support/assertions.js";
import { assertRefuses, FOUR_DIMENSIONS, testBadInput } from "../support/bad-input.js";
import { onEveryDevice } from "../support/devices.js";
import { loadCases } from "../support/fixtures.js";
import { download, filled, fromList } from "../support/host-arrays.js";
import { assertLeavesNoTrace } from "../support/side-effects.js";

onEveryDevice("zoom equals SciPy", (test) => {
  for (const { name, image, options, expected } of loadCases("zoom")) {
    test(name, { dtypes: [image.dtype] }, async (device) => {
      const assertAgree = options.order === 0 ? assertArraysEqual : assertBlurClose;
      assertAgree(await download(zoom(device.array(image), options)), expected);
    });
  }
});

onEveryDevice("zoom", (test) => {
  test("keeps the last sample inside where its position rounds past the edge", async (device) => {
    for (let count = 2; count < 60; count++) {
      const zoomed = zoom(device.array(filled([30], "int32", 7)), { zoom: count / 30, order: 0 });
      assertArraysEqual(await download(zoomed), filled([count], "int32", 7));
    }
  });

  test("copies 64-bit ids exactly", async (device) => {
    const id = 2n ** 60n + 1n;
    const zoomed = zoom(device.array(fromList([id, 3n], "int64")), { zoom: 2, order: 0 });
    assertArraysEqual(await download(zoomed), fromList([id, id, 3n, 3n], "int64"));
  });

  test("refuses a cval just past a 64-bit range", async (device) => {
    for (const [dtype, cval] of Object.entries({ int64: 2 ** 63, uint64: 2 ** 64 })) {
      const image = device.array(filled([2], dtype, 1));
      await assertRefuses(() => zoom(image, { zoom: 2, order: 0, gridMode: true, cval }), "zoom", "`cval`");
    }
  });

  test("leaves its input and the device's memory as they were", async (device) => {
    for (const options of [{ zoom: 1 }, { zoom: 2, order: 1 }, { spacing: [2, 1] }])
      await assertLeavesNoTrace(device, { image: filled([4, 5], "float32", 1) }, ({ image }) => zoom(image, options));
  });

  testBadInput(test, {
    operation: "zoom",
    call: ({ image, ...options }) => zoom(image, options),
    valid: { image: filled([4, 5], "int32", 1), zoom: 2, order: 0 },
    invalid: {
      image: [FOUR_DIMENSIONS],
      zoom: [undefined, 0, Number.NaN, [2, 2, 2]],
      spacing: [[2, 1]],
      voxelSize: [1],
      order: [2],
      mode: ["edge"],
      cval: [0.5],
      gridMode: [1],
    },
  });
});
