// Faults that users have met in other image libraries. Literal results are those of scikit-image 0.26 and SciPy.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { ArgumentError, broadcastTo, OutOfMemoryError } from "voxkiln";
import { erosion, gaussian, gaussianLaplace, peakLocalMax, regionProps, watershed } from "voxkiln/image";
import { chooseBlockShape, voxelsWithHalo } from "../../dist/blocks/plan/grid.js";
import { mostVoxels } from "../../dist/blocks/plan/memory.js";
import { assertArraysEqual, assertNear } from "../support/assertions.js";
import { onEveryDevice } from "../support/devices.js";
import { loadCases } from "../support/fixtures.js";
import { uniformNoise } from "../support/generators.js";
import { squaredDistance } from "../support/grid.js";
import { download, fromPoints, numbered, rowsOf, uploadOptions } from "../support/host-arrays.js";
import { modelWatershed } from "../support/models/watershed.js";

const peaksOf = async (image, options) =>
  rowsOf(await download(await peakLocalMax(image, { excludeBorder: false, ...options })));

onEveryDevice("known failures of image libraries", (test) => {
  test("equal neighbours keep their distance as peaks, or give one for the plateau", async (device) => {
    const plateau = device.array([0, 1, 1, 1, 1, 1, 0]);
    assert.deepEqual(await peaksOf(plateau, { minDistance: 2 }), [[1], [3], [5]]);
    assert.deepEqual(await peaksOf(plateau, { minDistance: 2, onePerPlateau: true }), [[1]]);
  });

  test("a peak exactly minDistance from a higher one is dropped, and a smaller footprint keeps it", async (device) => {
    const line = device.array([1, 0, 2]);
    assert.deepEqual(await peaksOf(line, { minDistance: 2 }), [[2]]);
    assert.deepEqual(await peaksOf(line, { minDistance: 2, footprint: device.ones([3]) }), [[2], [0]]);
  });

  test("the distance between peaks follows the voxels' spacing", async (device) => {
    const peaksWith = (lower) =>
      peaksOf(device.array(numbered([5, 5, 5], [lower, [1, 1, 1]])), { minDistance: 3, spacing: [4, 1, 1] });
    assert.deepEqual((await peaksWith([3, 1, 1])).flat(), [1, 1, 1, 3, 1, 1]);
    assert.deepEqual((await peaksWith([1, 1, 3])).flat(), [1, 1, 1]);
  });

  test("there is a watershed, and it gives scikit-image's labels", async (device) => {
    const cases = loadCases("watershed").filter(({ name }) => name.includes("in [7, 9, 11], connectivity 1"));
    assert.equal(cases.length, 2);
    for (const { name, image, markers, options, expected } of cases) {
      const labels = await watershed(device.array(image), device.array(markers), uploadOptions(device, options));
      assertArraysEqual(await download(labels), expected, { subject: name });
    }
  });

  test("a watershed that is full of ties gives the same labels in every release", async (device) => {
    const shape = [12, 20, 24];
    const image = uniformNoise(shape, { seed: 1, dtype: "uint8", high: 3 });
    const corners = [1, 10].flatMap((z) => [2, 17].flatMap((y) => [3, 20].map((x) => [z, y, x])));
    const markers = numbered(shape, corners);
    const labels = await download(await watershed(device.array(image), device.array(markers)));
    assertArraysEqual(labels, modelWatershed(image, markers));
    // The model's result, so that the two cannot change together.
    assert.equal(createHash("sha256").update(labels.data).digest("hex").slice(0, 16), "4f9a124a6bb41b46");
  });

  test("a 3D region of one slice has a minor axis of 0", async (device) => {
    const plate = fromPoints([3, 9, 9], "int32", ([z, y, x]) => z === 1 && y > 1 && x >= y);
    const table = await regionProps(device.array(plate), { properties: ["axis_minor_length"] });
    assert.deepEqual([...table.axis_minor_length], [0]);
  });

  test("a ball of radius 20 has a surface area near 5027", async (device) => {
    const ball = fromPoints([43, 43, 43], "int32", (point) => squaredDistance(point, [21, 21, 21]) <= 400);
    const { surface_area } = await regionProps(device.array(ball), { properties: ["surface_area"] });
    assertNear(surface_area[0], 4 * Math.PI * 400, 50);
  });

  test("blurring integers keeps their range", async (device) => {
    const impulse = device.array([0, 0, 0, 0, 1, 0, 0, 0, 0], { shape: [3, 3], dtype: "int32" });
    assertNear((await gaussian(impulse, { sigma: 1 }).read())[4], 0.159156, 1e-6);
  });

  test("the Laplacian of a uint16 blob is a float, and negative at the centre", async (device) => {
    const blob = fromPoints([9, 9], "uint16", (point) => (point.every((at) => Math.abs(at - 4) <= 1) ? 1000 : 0));
    const { data, dtype } = await download(gaussianLaplace(device.array(blob), { sigma: 1 }));
    assert.equal(dtype, "float32");
    assertNear(data[40], -704.4435, 0.01);
  });

  test("eroding 705 labels keeps their ids, also those that a float32 cannot hold", async (device) => {
    const idOf = (column) => (column % 2 ? 1 + column : 185_284_128 - column / 2);
    const strips = (margin) =>
      fromPoints([7, 6 * 705], "int32", ([y, x]) =>
        [y, x % 6].every((at) => at > margin && at < 6 - margin) ? idOf(Math.floor(x / 6)) : 0,
      );
    const eroded = await download(erosion(device.array(strips(0)), { size: 3, mode: "constant" }));
    assertArraysEqual(eroded, strips(1));
    assert.equal(new Set(eroded.data).size, 706);
  });

  test("5000 x 768 x 768 voxels, more than an index reaches, are refused as one array", (device) => {
    const shape = [5000, 768, 768];
    const statesLimit = (error) =>
      error instanceof ArgumentError
        ? /at most 2147483647 elements/.test(error.message)
        : error instanceof OutOfMemoryError && /2\.75 GiB.*at most/.test(error.message);
    assert.throws(() => device.empty(shape, { dtype: "bool" }), statesLimit);
    assert.throws(() => broadcastTo(device.ones([1], { dtype: "bool" }), shape), statesLimit);
  });

  test("20000 x 30000 pixels that do not fit state their need, and tile for 11 GB", { kinds: ["cpu"] }, (device) => {
    const shape = [20_000, 30_000];
    // Memory that is never touched costs nothing.
    const image = device.empty(shape);
    assert.throws(() => gaussian(image), { name: "OutOfMemoryError", message: /2\.24 GiB.*at most 3\.97 GiB/ });

    const card = { kind: "cuda", memoryBytes: 11e9, largestArrayBytes: 11e9 };
    const [halo, cost] = [[8, 8], { device: 100, host: 4 }];
    const block = chooseBlockShape("test", card, shape, { halo, mostVoxels: mostVoxels(card, undefined, cost) });
    assert.ok(voxelsWithHalo(shape, block, halo) * cost.device < card.memoryBytes);
  });
});
