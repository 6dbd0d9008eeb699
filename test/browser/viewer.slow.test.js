import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { fromIndices, fromPoints } from "../support/host-arrays.js";
import { Rig, withoutBrowser } from "./support.js";
import { Viewer } from "./viewer-driver.js";

const isWhite = (...colour) => colour.every((level) => level > 245);
const isGrey = (red, green, blue) => red > 40 && red === green && green === blue;
const isColourful = (...colour) => Math.max(...colour) - Math.min(...colour) > 60;

function assertNear(actual, expected, tolerance) {
  const isNear = [actual].flat().every((value, place) => Math.abs(value - [expected].flat()[place]) <= tolerance);
  assert.ok(isNear, `${actual} is not within ${tolerance} of ${expected}`);
}

const within = (point, low, high) => point.every((place, axis) => place >= low[axis] && place < high[axis]);

describe("the viewer", { skip: withoutBrowser }, () => {
  let rig;
  before(() => {
    rig = new Rig();
  });
  after(() => rig.close());

  test("of an anisotropic stack", async (t) => {
    // 30 x 20 x 40 µm, with a bright box of 12 x 8 x 16 µm that is off centre along every axis.
    const shape = [15, 40, 80];
    const stack = fromPoints(shape, "uint16", (point) => (within(point, [2, 6, 12], [8, 22, 44]) ? 1000 : 250));
    const ids = [7, 7 + 65536, 185_284_128];
    const corners = [
      [6, 28, 10],
      [6, 28, 30],
      [12, 4, 66],
    ];
    const labels = fromPoints(
      shape,
      "int32",
      (point) => ids[corners.findIndex((low) => within(point, low, [low[0] + 3, low[1] + 8, low[2] + 8]))] ?? 0,
    );
    const viewer = await Viewer.open(t, rig, [
      { image: stack, spacing: [2, 0.5, 0.5], unit: "µm", contrastLimits: [0, 1000] },
      { labels, opacity: 1, visible: false },
      { points: [[11, 32, 70]], visible: false },
      { table: { label: ids, size: [192, 192, 192] } },
    ]);
    const { page } = viewer;
    const show = (name, isShown) => viewer.layer(name).getByRole("checkbox").setChecked(isShown);
    const xy = await viewer.picture("xy");
    const frame = xy.find(isGrey);
    const pixelOf = (y, x) => [
      frame.left + ((x + 0.5) * frame.width) / 80,
      frame.top + ((y + 0.5) * frame.height) / 40,
    ];

    await t.test(
      "has three slices in true proportions, with y and z running down, and scale bars to match",
      async () => {
        for (const [title, size, boxSize, boxStart] of [
          ["xy", [40, 20], [16, 8], [6, 3]],
          ["zy", [30, 20], [12, 8], [4, 3]],
          ["xz", [40, 30], [16, 12], [6, 4]],
        ]) {
          const [picture, scale] = [await viewer.picture(title), await viewer.pixelsPerUnit(title)];
          const [whole, box] = [picture.find(isGrey), picture.find(isWhite)];
          const measured = [
            whole.width,
            whole.height,
            box.width,
            box.height,
            box.left - whole.left,
            box.top - whole.top,
          ];
          assertNear(
            measured,
            [...size, ...boxSize, ...boxStart].map((length) => length * scale),
            1.5,
          );
        }
        assert.match(await viewer.panel("xy").locator(".scale-bar").textContent(), /^\d+ µm$/);
      },
    );

    await t.test("has a maximum projection in true proportions, which turns", async () => {
      const { x, y, width, height } = await viewer.panel("3D").boundingBox();
      const drag = async (right, down) => {
        await page.mouse.move(x + width / 2, y + height / 2);
        await page.mouse.down();
        await page.mouse.move(x + width / 2 + right, y + height / 2 + down);
        await page.mouse.up();
      };
      const assertBox = async (size) => {
        const [box, scale] = [(await viewer.picture("3D")).find((red) => red > 160), await viewer.pixelsPerUnit("3D")];
        assertNear([box.width / scale, box.height / scale], size, 0.8);
      };
      // These undo the first view's two turns, and then make a quarter turn.
      await drag(0, -45);
      await drag(55, 0);
      await assertBox([16, 8]);
      await drag(196, 0);
      await assertBox([12, 8]);
    });

    await t.test("tells the position and the value under the cursor", async () => {
      assert.equal(await viewer.hover(pixelOf(6, 12)), "z 7 y 6 x 12 at 14, 3, 6 µm image 1000");
      assert.equal(await viewer.hover(pixelOf(5, 12)), "z 7 y 5 x 12 at 14, 2.5, 6 µm image 250");
      assert.equal(await viewer.hover(pixelOf(-2, 12)), "");
    });

    await t.test("follows contrast, opacity, colour map and visibility", async () => {
      const background = async () => (await viewer.picture("xy")).at(pixelOf(2, 2));
      assertNear(xy.at(pixelOf(2, 2)), [64, 64, 64], 2);
      await viewer.enter("image", "High limit", 500);
      await viewer.enter("image", "Low limit", 100);
      assertNear(await background(), [96, 96, 96], 2);
      await viewer.enter("image", "Opacity", 0.5);
      await viewer.layer("image").getByLabel("Colour map").selectOption("magenta");
      assertNear(await background(), [48, 0, 48], 2);
      await viewer.enter("image", "Low contrast", 300);
      assert.deepEqual(await background(), [0, 0, 0]);
      await show("image", false);
      for (const title of ["xy", "3D"]) assert.equal((await viewer.picture(title)).find((red) => red > 20).count, 0);
    });

    await t.test("shows a point only near its slice", async () => {
      await show("points", true);
      const pointAt = async (z) => {
        await page.getByLabel("z slice").fill(String(z));
        return (await viewer.picture("xy")).find(isWhite);
      };
      const [on, beside, far] = [await pointAt(11), await pointAt(12), await pointAt(9)];
      assertNear(on.middle, pixelOf(32, 70), 1.5);
      assert.ok(on.count > beside.count && beside.count > 0);
      assert.equal(far.count, 0);
      assert.ok((await viewer.picture("3D")).find(isWhite).count > 0);
      await show("points", false);
    });

    await t.test("keeps large labels apart, in colour and id", async () => {
      await show("labels", true);
      await viewer.layer("labels").getByLabel("Style").selectOption("filled");
      await page.getByLabel("z slice").fill("7");
      const picture = await viewer.picture("xy");
      const [first, second] = [14, 34].map((x) => picture.at(pixelOf(32, x)));
      assert.ok(
        isColourful(...first) && isColourful(...second) && isColourful(...first.map((level, at) => level - second[at])),
      );
      assert.match(await viewer.hover(pixelOf(32, 34)), / labels 65543$/);
      assert.ok((await viewer.picture("3D")).find(isColourful).count > 100);
    });

    await t.test("jumps to the object of a row, and finds the row of an object", async () => {
      await page.getByRole("gridcell", { name: "185284128" }).click();
      assert.match(await viewer.readout(), /^z 13 y [78] x (69|70) .* labels 185284128$/);
      assertNear((await viewer.picture("xy")).find(isWhite).middle, pixelOf(7.5, 69.5), 1.5);
      await page.getByLabel("z slice").fill("7");
      await page.mouse.click(...pixelOf(32, 34));
      assert.equal(await page.locator('[aria-selected="true"]').textContent(), "65543192");
    });

    await t.test("zooms about the cursor, and the scale bar follows", async () => {
      const [before, scale] = [await viewer.hover(pixelOf(32, 14)), await viewer.pixelsPerUnit("xy")];
      await page.mouse.wheel(0, -400);
      await page.waitForFunction(() => new Promise((done) => requestAnimationFrame(() => done(true))));
      const zoomed = await viewer.pixelsPerUnit("xy");
      assert.ok(zoomed > 2 * scale);
      assertNear((await viewer.picture("xy")).find(isColourful).height, 4 * zoomed, 1.5);
      assert.equal(await viewer.hover(pixelOf(32, 14)), before);
      await viewer.press("Reset view");
      assertNear(await viewer.pixelsPerUnit("xy"), scale, 0.01);
    });

    assert.deepEqual([viewer.complaints, viewer.requests], [[], [page.url()]]);
  });

  test("of 2D channels with hostile names and 400,000 rows", async (t) => {
    const hostile = `</script><!--<script>"'&amp;<img src=x onerror="window.hacked=1">`;
    const count = 400_000;
    // Values this small are closer together than NiiVue's own contrast allows.
    const image = fromPoints([2, 600, 2100], "float32", ([channel, y, x]) =>
      (channel ? y < 300 : x < 1050) ? 2 ** -30 : 0,
    );
    const column = (cellAt) => new Float64Array(count).map((_, row) => cellAt(row));
    const table = {
      label: column((row) => row + 1),
      [hostile]: Array.from({ length: count }, (_, row) => (row === 0 ? hostile : "")),
      score: column((row) => (row === 123_456 ? 1e6 : row === 5 ? NaN : row % 1000)),
      centroid_y: column((row) => row % 600),
      centroid_x: column((row) => row % 2100),
    };
    const sources = [
      { image: { ...image, axes: "CYX" }, name: hostile, spacing: [1, 1], unit: hostile },
      { table, name: hostile },
    ];
    const viewer = await Viewer.open(t, rig, sources, { title: `</title>${hostile}` });
    const { page } = viewer;
    await viewer.layer("centroids").getByRole("checkbox").uncheck();

    await t.test("is one panel in which the channels add up, and says that it is downsampled", async () => {
      assert.equal(await page.getByRole("region").count(), 1);
      const picture = await viewer.picture("xy");
      const both = picture.find(isWhite);
      const [x, y] = both.middle;
      assertNear(both.width / both.height, 3.5, 0.1);
      assert.deepEqual(
        [picture.at([x, y + both.height]), picture.at([x + both.width, y])],
        [
          [0, 255, 0],
          [255, 0, 255],
        ],
      );
      assert.match(await page.textContent("#notes"), /^Downsampled from 600 × 2100 to 600 × 1050/);
      assert.match(await viewer.hover([x, y]), / ≈ 9.3132e-10$/);
    });

    await t.test("keeps text as text", async () => {
      assert.equal(await page.title(), `</title>${hostile}`);
      assert.equal(await page.getByRole("gridcell").nth(1).textContent(), hostile);
      assert.equal(await page.getByRole("columnheader").nth(1).textContent(), hostile);
      assert.equal(await viewer.layer(`channel 0 of ${hostile}`).count(), 1);
      assert.deepEqual(await page.evaluate(() => [window.hacked, document.images.length]), [undefined, 0]);
    });

    await t.test("sorts and scrolls through all rows, with few of them on the page", async () => {
      const labels = page.locator('[role="gridcell"]:first-child');
      for (let times = 0; times < 2; times++) await page.getByRole("columnheader", { name: "score" }).click();
      assert.deepEqual((await labels.allTextContents()).slice(0, 3), ["123457", "1000", "2000"]);
      await labels.first().click();
      assert.match(await viewer.readout(), /^y 456 x 1656 /);
      await page.getByRole("grid").evaluate((grid) => grid.scrollTo(0, grid.scrollHeight));
      await page.getByRole("gridcell", { name: "NaN" }).waitFor();
      assert.equal(await labels.last().textContent(), "6");
      assert.ok((await labels.count()) < 30);
    });

    assert.deepEqual([viewer.complaints, viewer.requests], [[], [page.url()]]);
  });

  test("of layers on different grids puts each where it belongs", async (t) => {
    const coarse = fromPoints([4, 5, 10], "uint8", ([, , x]) => (x >= 5 ? 255 : 0));
    const viewer = await Viewer.open(t, rig, [
      {
        image: fromIndices([8, 20, 40], "int8", () => -1),
        spacing: [1, 1, 1],
        colormap: "red",
        contrastLimits: [-2, -1],
      },
      { image: coarse, spacing: [2, 2, 2], colormap: "blue" },
      { labels: fromPoints([4, 4], "uint8", () => 1), spacing: [1, 1], opacity: 1 },
    ]);
    const [picture, scale] = [await viewer.picture("xy"), await viewer.pixelsPerUnit("xy")];
    const [red, both] = [0, 255].map((level) => picture.find((r, g, b) => r === 255 && g === 0 && b === level));
    const label = picture.find((_, green) => green > 20);
    const placed = [
      both.left - red.left,
      both.left + both.width - red.left,
      both.top + both.height - red.top,
      label.left - red.left,
      label.width,
    ];
    // The coarse image is resampled onto the finest grid, which can move its edges by half a voxel of that.
    assertNear(
      placed.map((pixels) => pixels / scale),
      [9.5, 19.5, 9.5, 0, 4],
      0.6,
    );
  });

  test("of two clouds in map coordinates shows both from one camera, to the millimetre", async (t) => {
    // A square of 2 cm, where float32 has steps of half a metre.
    const sheet = (columns) => ({
      positions: fromPoints(
        [columns, 21, 3],
        "float64",
        ([x, y, axis]) => [4684683.677 + x / 1000, 5123456.001 + y / 1000, 250][axis],
      ).data,
      attributes: Object.fromEntries(
        ["red", "green", "blue"].map((name) => [name, new Uint8Array(columns * 21).fill(name === "green" ? 255 : 0)]),
      ),
    });
    const viewer = await Viewer.open(t, rig, [
      { points: sheet(21), name: "before" },
      { points: sheet(11), name: "after" },
    ]);
    const find = async (title) => (await viewer.picture(title)).find((red, green) => green > 100 && red === 0);
    const [before, after, scale] = [await find("before"), await find("after"), await viewer.pixelsPerUnit("after")];
    assertNear([before.width - after.width, before.height - after.height], [0.01 * scale, 0], 1.5);
    const rightOfMiddle = [before.middle[0] + 0.003 * scale, before.middle[1] - 0.002 * scale];
    assert.equal(await viewer.hover(rightOfMiddle), "x 4684683.6900000 y 5123456.0130000 z 250.0000000");

    await viewer.press("Together");
    await viewer.layer("before").getByRole("checkbox").uncheck();
    const alone = await find("before, after");
    assertNear(alone.width / alone.height, 0.5, 0.05);
    assert.deepEqual(viewer.complaints, []);
  });

  test("says so if there is no WebGL2", async (t) => {
    const prepare = (page) =>
      page.addInitScript(() => Object.assign(HTMLCanvasElement.prototype, { getContext: () => null }));
    const { page } = await Viewer.open(t, rig, fromIndices([2, 2], "uint8", Number), { prepare });
    assert.match(await page.getByRole("alert").innerText(), /needs WebGL2/);
  });
});
