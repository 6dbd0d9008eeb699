import assert from "node:assert/strict";
import { denoise } from "voxkiln/workflows";
import { assertAllWithin, CASES, generated } from "../points/support.js";
import { assertNear } from "../support/assertions.js";
import { assertRefuses } from "../support/bad-input.js";
import { onEveryDevice } from "../support/devices.js";

const [SHEET, MAP] = ["a noisy sheet", "map coordinates"].map((wanted) => CASES.find(({ name }) => name === wanted));
const numbers = (Class, length) => Class.from({ length }, (_, i) => (Class === BigInt64Array ? BigInt(i) : i));
const triangle = { indices: Int32Array.of(0, 1, 2), offsets: Int32Array.of(0, 3) };

onEveryDevice("denoise", (test) => {
  test("filters with the defaults, reports the movement and keeps all else", async (device) => {
    const input = { positions: SHEET.points.data, attributes: { id: numbers(Int32Array, 500) }, faces: triangle };
    const { liveBytes } = device.memory();
    const chosen = await denoise(device, input);
    assertNear(chosen.radius, 4 * SHEET.spacing, 1e-6);
    assertNear(chosen.epsilon, 1.6 * SHEET.spacing ** 2, 1e-8);

    const { cloud, movement, missing, outliers, timings } = await denoise(device, input, { radius: SHEET.radius });
    assertAllWithin(cloud.positions, SHEET.filtered.data, 1e-6);
    assert.deepEqual({ ...cloud, positions: input.positions }, { ...input, count: 500 });
    const steps = Array.from(input.attributes.id, (row) =>
      Math.hypot(...[0, 1, 2].map((axis) => SHEET.filtered.data[3 * row + axis] - input.positions[3 * row + axis])),
    );
    const meanOf = (values) => values.reduce((sum, value) => sum + value) / 500;
    const expected = [meanOf(steps), Math.sqrt(meanOf(steps.map((step) => step ** 2))), Math.max(...steps)];
    assertAllWithin([movement.mean, movement.rms, movement.max], expected, 1e-6);
    assert.deepEqual(
      [missing, outliers, Object.keys(timings), device.memory().liveBytes],
      [0, 0, ["filter"], liveBytes],
    );
  });

  test("keeps map coordinates, and every bit of a point that stays", async (device) => {
    const strays = [4684683.677, 5917204.125, 412.501, 0, 0, 0, Number.NaN, 1.1, 2.2];
    const { cloud, missing } = await denoise(device, Float64Array.of(...strays, ...MAP.points.data), {
      radius: MAP.radius,
    });
    assert.deepEqual([[...cloud.positions.subarray(0, 9)], missing], [strays, 1]);
    assertAllWithin(cloud.positions.subarray(9), MAP.filtered.data, 2e-5);
  });

  test("says so if float32 is too coarse for a wide cloud", async (device) => {
    const wide = MAP.points.data.map((value, i) => value + (i % 3 === 0 && i < 700 ? 3e6 : 0));
    const warnings = [];
    await denoise(device, wide, { radius: MAP.radius, onWarning: (message) => warnings.push(message) });
    assert.deepEqual(
      warnings.map((message) => /no float64/.test(message)),
      device.features.includes("float64") ? [] : [true],
    );
  });

  test("drops outliers with their attributes, and the faces with a warning", async (device) => {
    const attributes = { time: numbers(BigInt64Array, 500), pair: numbers(Uint16Array, 1000) };
    const [warnings, stages] = [[], []];
    const { cloud, outliers } = await denoise(
      device,
      { positions: SHEET.points.data, attributes, faces: triangle, header: { comments: ["kept"] } },
      {
        removeOutliers: { k: 12, stdRatio: 1 },
        iterations: 0,
        onWarning: (text) => warnings.push(text),
        onProgress: (stage) => stages.push(stage),
      },
    );
    const rows = SHEET.statisticalInliers;
    assert.deepEqual(cloud, {
      positions: Float32Array.from(rows.flatMap((row) => [...SHEET.points.data.subarray(3 * row, 3 * row + 3)])),
      count: rows.length,
      attributes: {
        time: BigInt64Array.from(rows, BigInt),
        pair: Uint16Array.from(rows.flatMap((row) => [2 * row, 2 * row + 1])),
      },
      header: { comments: ["kept"] },
    });
    assert.deepEqual([outliers, stages, warnings.length], [500 - rows.length, ["outliers", "filter"], 1]);
  });

  test("merges voxels in the order of their first points, and averages colours but not classes", async (device) => {
    const positions = Float64Array.of(4684689, 5, 5, Number.NaN, 0, 0, 4684683.677, 5, 5, 4684689.002, 5, 5);
    const attributes = { red: Uint8Array.of(10, 99, 30, 255), classification: Uint8Array.of(2, 9, 5, 6) };
    const { cloud } = await denoise(device, { positions, attributes }, { iterations: 0, voxelSize: 1 });
    assertAllWithin(cloud.positions, [4684689.001, 5, 5, 4684683.677, 5, 5], 1e-8);
    assert.deepEqual(cloud.attributes, { red: Uint8Array.of(133, 30), classification: Uint8Array.of(2, 5) });
  });

  test("turns normals to the scanner, to a given viewpoint, or up from a map", async (device) => {
    const plane = (x, z) => generated(100, ([u, v]) => [x + u, v, z], { dtype: "float64" }).data;
    const heightsOf = async (input, normals = true) =>
      new Set((await denoise(device, input, { normals })).cloud.attributes.nz);
    assert.deepEqual(await heightsOf(plane(0, 2)), new Set([-1]));
    assert.deepEqual(
      await heightsOf({ positions: plane(0, 2), header: { viewpoint: [0, 0, 5, 1, 0, 0, 0] } }),
      new Set([1]),
    );
    assert.deepEqual(await heightsOf(plane(4684683, 412)), new Set([1]));
    assert.deepEqual(await heightsOf(plane(4684683, 412), { viewpoint: [4684683, 0, 411] }), new Set([-1]));
  });

  test("stray points at 0, 0, 0 do not turn a map's normals", async (device) => {
    const { data } = generated(900, ([u, v]) => [4684683 + u, v, 412], { dtype: "float64" });
    const { cloud } = await denoise(device, Float64Array.of(...new Float64Array(150), ...data), { normals: true });
    assert.deepEqual(new Set(cloud.attributes.nz.subarray(50)), new Set([1]));
  });

  test("counts a point at the greatest float as missing", async (device) => {
    const { missing, cloud } = await denoise(device, Float32Array.of(3.4e38, 0, 0, 1, 2, 3), { voxelSize: 1 });
    assert.deepEqual([missing, cloud.count], [1, 1]);
  });

  test("hands over its warnings of degrees and of a wide radius for normals", async (device) => {
    const warningsOf = async (make, options) => {
      const warnings = [];
      const { data } = generated(600, make, { dtype: "float64" });
      await denoise(device, data, { ...options, onWarning: (message) => warnings.push(message) });
      return warnings.join();
    };
    assert.match(await warningsOf(([u, v, w]) => [8 + u / 1000, 47 + v / 1000, 300 + w]), /look like degrees/);
    assert.equal(await warningsOf(([u, v, w]) => [8 + u, 47 + v, 30 * w]), "");
    assert.match(await warningsOf(([u, v]) => [u, v, 0], { normals: { radius: 100 } }), /a radius of 100 takes in/);
  });

  test("takes clouds of no, one and two points through every stage", async (device) => {
    for (const count of [0, 1, 2]) {
      const positions = numbers(Float64Array, 3 * count);
      const { cloud, movement } = await denoise(device, positions, {
        removeOutliers: true,
        voxelSize: 1,
        normals: true,
      });
      assert.deepEqual(
        [cloud.positions, cloud.attributes.nz.length, movement],
        [positions, count, { mean: 0, rms: 0, max: 0, unmoved: count }],
      );
    }
  });

  test("refuses bad arguments before it begins", { once: true }, async (device) => {
    const { data: positions } = SHEET.points;
    const onProgress = () => assert.fail("a stage began");
    for (const [name, options] of Object.entries({
      radius: { radius: -1 },
      voxelSize: { voxelSize: 0 },
      stdRatio: { removeOutliers: { stdRatio: -1 } },
      viewpoint: { normals: { viewpoint: [0] } },
      sigma: { sigma: 1 },
    })) {
      await assertRefuses(() => denoise(device, positions, { ...options, onProgress }), "denoise", `\`${name}\``);
    }
    await assertRefuses(
      () => denoise(device, { positions, attributes: { red: new Uint8Array(7) } }),
      "denoise",
      "attributes.red",
    );
    await assertRefuses(() => denoise(device, device.array(SHEET.points)), "denoise", "`cloud`");
    await assertRefuses(() => denoise(positions), "denoise", "`device`");
  });
});
