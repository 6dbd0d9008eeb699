// Faults that users have met in other kernel compilers and numeric libraries.
import assert from "node:assert/strict";
import { join } from "node:path";
import { KernelError, kernel, vectorize } from "voxkiln";
import { readPoints, writePoints } from "voxkiln/io";
import { svd } from "voxkiln/linalg";
import { denoise } from "voxkiln/workflows";
import { written } from "../compiler/support.js";
import { assertAllWithin } from "../points/support.js";
import { assertNear } from "../support/assertions.js";
import { onEveryDevice } from "../support/devices.js";
import { widestFloat } from "../support/features.js";
import { temporaryFolder } from "../support/temporary-folder.js";

const INPUTS = [-3, 0, 2, 7];

/** What a kernel of this text writes to `out`, given INPUTS as `values`. */
async function outputOf(device, text, options) {
  const out = device.zeros([INPUTS.length]);
  kernel(written(text), options).launch(out.shape, device.array(INPUTS), out);
  return [...(await out.read())];
}

onEveryDevice("known failures of kernel compilers", (test) => {
  test("a minified kernel gives what it gives as JavaScript", async (device) => {
    const text = "(t,e,n)=>{var r=t.index[0],o=e[r],i=1,u=0;o>0&&(i=o),o<0?u=5:u+=2,o||(u*=3),n[r]=(u++,i*u)}";
    const expected = [];
    for (const index of INPUTS.keys()) written(text)({ index: [index] }, INPUTS, expected);
    assert.deepEqual(await outputOf(device, text), expected);
  });

  test("a captured variable is named in an error, whose remedy works", async (device) => {
    const scaledBy = (name) => `(k, values, out) => { out[k.index[0]] = ${name} * values[k.index[0]]; }`;
    await assert.rejects(outputOf(device, scaledBy("gain")), (error) => {
      assert.ok(error instanceof KernelError);
      assert.match(error.message, /`gain`.*constants/s);
      return true;
    });
    assert.deepEqual(await outputOf(device, scaledBy("k.gain"), { constants: { gain: 2 } }), [-6, 0, 4, 14]);
  });

  test("a kernel with coverage counters in it compiles", async (device) => {
    const text = `(k, values, out) => {
      cov_2f9().f[0]++;
      const value = (cov_2f9().s[0]++, values[k.index[0]]);
      cov_2f9().s[1]++;
      if (value > 0) { cov_2f9().b[0][0]++; cov_2f9().s[2]++; out[k.index[0]] = value; } else { cov_2f9().b[0][1]++; }
    }`;
    assert.deepEqual(await outputOf(device, text), [0, 0, 2, 7]);
  });

  test("integers are divided exactly, and 1 / 5 is 0.2", async (device) => {
    const integers = (value) => device.array(Int32Array.of(value));
    assert.equal(await vectorize((a, b) => (a / b) | 0)(integers(16777217), integers(1)).item(), 16777217);
    assertNear(await vectorize((a, b) => a / b)(integers(1), integers(5)).item(), 0.2, 1e-7);
  });

  test("[1, 2, 3] of one dtype is never read as another", async (device) => {
    const copy = kernel(written("(k, values, out) => { out[k.index[0]] = values[k.index[0]]; }"));
    const out = device.zeros([3]);
    for (const dtype of ["float32", widestFloat(device), "int32"]) {
      copy.launch([3], device.array([1, 2, 3], { dtype }), out);
      assert.deepEqual(await out.read(), Float32Array.of(1, 2, 3));
    }
    const doubles = Float64Array.of(1, 2, 3);
    const mislabelled = device.array({ data: doubles, shape: [3], dtype: "float32" });
    assert.deepEqual(await mislabelled.read(), Float32Array.of(1, 2, 3));
    assert.throws(() => copy.launch([3], doubles, out), { name: "ArgumentError", argument: "argument 1" });
  });
});

onEveryDevice("known failures of numeric libraries", (test) => {
  test("the signs of an SVD follow one rule on every device", async (device) => {
    const { u, vh } = await svd(device.array([1, 2, 3, 4, 5, 6, 7, 8, 10], { shape: [3, 3] }));
    // NumPy's, with each pair of vectors turned so that the largest entry of the left one is positive.
    assertAllWithin(
      await u.read(),
      [0.20934, 0.96439, -0.16168, 0.50385, 0.03532, 0.86307, 0.83804, -0.26213, -0.47851],
      1e-4,
    );
    assertAllWithin(
      await vh.read(),
      [0.46467, 0.55376, 0.69097, -0.83329, 0.0095, 0.55276, -0.29953, 0.83263, -0.46585],
      1e-4,
    );
  });

  test("x = 4684683.677 survives reading, filtering and writing", async (device, t) => {
    // A plane at that x, which the filter has no reason to move.
    const plane = Array.from({ length: 100 }, (_, i) => [4684683.677, 512000 + (i % 10) / 10, Math.floor(i / 10) / 10]);
    const folder = temporaryFolder(t);
    for (const format of ["ply", "las", "xyz", "csv"]) {
      const [before, after] = ["before", "after"].map((name) => join(folder, `${name}.${format}`));
      await writePoints(before, { positions: Float64Array.from(plane.flat()) });
      await writePoints(after, (await denoise(device, await readPoints(before), { radius: 0.25 })).cloud);
      const xs = (await readPoints(after)).positions.filter((_, place) => place % 3 === 0);
      assertAllWithin(xs, new Array(100).fill(4684683.677), 1e-6);
    }
  });
});
