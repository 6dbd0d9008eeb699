import assert from "node:assert/strict";
import { LinAlgError, qr } from "voxkiln/linalg";
import { isDouble } from "../support/features.js";
import { onEverySetup, toleranceOf } from "./support.js";

const sample = (place) => Math.sin(place * place + 1);

/** The column of a flat index into the parts of a matrix's elements. */
const columnAt = (place, columns, dtype) => Math.floor(place / (dtype.startsWith("complex") ? 2 : 1)) % columns;

function assertClose(actual, expected, tolerance) {
  assert.equal(actual.length, expected.length);
  for (const [place, value] of expected.entries()) {
    assert.ok(Math.abs(actual[place] - value) <= tolerance, `${actual[place]} is not ${value} at ${place}`);
  }
}

onEverySetup("qr of columns of very different sizes", (test, each) => {
  test("keeps the small column of a matrix whose factors are known", async (device) => {
    const { q, r } = await qr(
      device.array([
        [3e8, -1e-8],
        [4e8, 7e-8],
      ]),
    );
    assertClose(await q.read(), [0.6, -0.8, 0.8, 0.6], 1e-6);
    const unscaled = (await r.read()).map((value, place) => value / [1e8, 1e-8][place % 2]);
    assertClose(unscaled, [5, 5, 0, 5], 1e-5);
  });

  for (const shape of [
    [2, 5, 3],
    [4, 6],
    [160, 110],
  ]) {
    const name = `scales the columns of r alike and leaves q as it is, for shape ${shape}`;
    each(name, { large: shape[0] > 100 }, async (device, dtype) => {
      const columns = shape.at(-1);
      const scales = isDouble(dtype) ? [1e-200, 1e200, 1] : [1e-25, 1e25, 1];
      const scaleAt = (place) => scales[columnAt(place, columns, dtype) % 3];
      const length = shape.reduce((size, side) => size * side, dtype.startsWith("complex") ? 2 : 1);
      const factorise = (valueAt) => {
        const data = Float64Array.from({ length }, (_, place) => valueAt(place));
        return qr(device.array(data, { shape, dtype }));
      };
      const even = await factorise(sample);
      const uneven = await factorise((place) => sample(place) * scaleAt(place));
      assertClose(await uneven.q.read(), await even.q.read(), toleranceOf(dtype));
      const unscaled = (await uneven.r.read()).map((value, place) => value / scaleAt(place));
      assertClose(unscaled, await even.r.read(), 10 * toleranceOf(dtype));
    });
  }

  test("names the matrix that is not finite, and not its column", async (device) => {
    const batch = device.array(Float32Array.of(1, 2, 3, 4, 1, 2, 3, NaN, 1, 2, 3, 4), { shape: [3, 2, 2] });
    await assert.rejects(qr(batch), (error) => error instanceof LinAlgError && String(error.index) === "1");
  });
});
