import assert from "node:assert/strict";
import { test } from "node:test";
import { decode } from "fast-png";
import { openDevice } from "voxkiln";
import { chooseContrast } from "../../dist/viewer/contrast.js";
import { layOut } from "../../dist/viewer/layout.js";
import { chooseColours } from "../../dist/viewer/outlines.js";
import { renderPreview } from "../../dist/viewer/preview.js";
import { chooseScaleBar } from "../../dist/viewer/scale-bar.js";
import { filled, fromIndices, fromPoints, mapped } from "../support/host-arrays.js";

/** Per panel, a function from fractions of its height and width to the colour there. */
async function render(image, labels, calibration = {}) {
  const scope = (await openDevice("cpu")).scope();
  const png = decode(
    await renderPreview(scope.array(image), { labels: scope.array(labels), objects: {} }, calibration),
  );
  scope.dispose();
  const panels = layOut(image.shape, calibration.spacing).panels.map(
    ({ top, left, height, width }) =>
      (down, across) => {
        const first = 3 * ((top + Math.floor(down * height)) * png.width + left + Math.floor(across * width));
        return [...png.data.subarray(first, first + 3)];
      },
  );
  return { panels, png };
}

const isGrey = ([red, green, blue]) => red === green && green === blue;
const sizes = (...input) => layOut(...input).panels.map(({ height, width }) => [height, width]);

test("outlines an object at its place in each panel, in one colour", async () => {
  const labels = fromPoints(
    [8, 16, 32],
    "int32",
    ([z, y, x]) => z >= 4 && z < 6 && y >= 4 && y < 8 && x >= 24 && x < 28,
  );
  const image = mapped(labels, "float32", (label, index) => (index === 0 ? Number.NaN : 10 + 90 * label));
  const { panels } = await render(image, labels, { spacing: [2, 1, 1], unit: "µm" });
  const corners = [
    [0.25, 0.75],
    [0.5, 0.75],
    [0.25, 0.5],
  ];
  const colour = panels[0](...corners[0]);
  assert.ok(!isGrey(colour));
  for (const [place, [down, across]] of corners.entries()) {
    assert.deepEqual(panels[place](down, across), colour);
    assert.deepEqual(panels[place](down + 0.05, across + 0.05), [255, 255, 255]);
    assert.deepEqual(panels[place](down - 0.05, across - 0.05), [0, 0, 0]);
  }
});

test("draws flat, all-NaN and one-voxel images black, without outlines", async () => {
  for (const image of [
    filled([4, 5], "uint8", 7),
    filled([2, 4, 5], "float32", Number.NaN),
    filled([1, 1, 1], "uint8", 0),
  ]) {
    const { panels, png } = await render(image, filled(image.shape, "int32", 0));
    assert.equal(panels.length, image.shape.length === 2 ? 1 : 3);
    for (const panel of panels) assert.deepEqual(panel(0.5, 0.5), [0, 0, 0]);
    assert.ok(png.data.every((value, index) => value === png.data[index - (index % 3)]));
  }
});

test("lets the image show through a crowd of objects", async () => {
  const shape = [200, 800];
  const image = fromPoints(shape, "uint8", ([, x]) => (x < 400 ? 0 : 200));
  const { panels } = await render(
    image,
    fromIndices(shape, "int32", (index) => index + 1),
  );
  const [dark, bright] = [panels[0](0.5, 0.25), panels[0](0.5, 0.75)];
  assert.ok(!isGrey(dark));
  assert.ok(Math.max(...dark) < 100 && Math.min(...bright) > 155, `${dark} and ${bright}`);
});

test("lays panels out in true proportions, neither tiny nor huge", () => {
  assert.deepEqual(sizes([10, 32, 64], [2, 0.5, 0.5]), [
    [256, 512],
    [320, 512],
    [256, 320],
  ]);
  assert.deepEqual(sizes([4000, 8000]), [[800, 1600]]);
  assert.deepEqual(sizes([1, 1_000_000]), [[1, 1600]]);
});

test("contrast ignores a hot pixel and values that are not finite, but not a rare object", () => {
  const maxima = Float32Array.from({ length: 10_000 }, (_, pixel) => 100 + (pixel % 10));
  maxima.set([60_000, Number.NaN, Infinity, -Infinity, 900]);
  const labels = new Int32Array(maxima.length);
  assert.deepEqual(chooseContrast([{ maxima, labels }]), { black: 100, white: 109 });
  labels[4] = 1;
  assert.deepEqual(chooseContrast([{ maxima, labels }]), { black: 100, white: 900 });
});

test("touching objects differ in colour, whatever their labels", () => {
  for (let other = 2; other < 40; other++) {
    const colourOf = chooseColours([{ labels: Int32Array.of(1, other), height: 1, width: 2 }]);
    assert.notDeepEqual(colourOf(1), colourOf(other));
  }
});

test("the scale bar is a round length, in pixels where the unit is unknown", () => {
  assert.deepEqual(chooseScaleBar(4, 0.1, "micron"), { pixels: 80, text: "2 µm" });
  assert.deepEqual(chooseScaleBar(1, 0.007, "mm"), { pixels: 71, text: "0.5 mm" });
  assert.deepEqual(chooseScaleBar(6, undefined, undefined), { pixels: 60, text: "10 px" });
  assert.deepEqual(chooseScaleBar(6, 0.5, "furlong"), { pixels: 60, text: "10 px" });
});
