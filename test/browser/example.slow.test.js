import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { writeImage } from "voxkiln/io";
import { fixturePath } from "../io/support.js";
import { NO_SAMPLE_DATA, sampleVolume } from "../support/sample-data.js";
import { Rig, ROOT, withoutBrowser } from "./support.js";
import { watchWorkers, workersTakePart } from "./watch-workers.js";

const [DEPTH, HEIGHT, WIDTH] = [12, 40, 96];
/** Balls on the middle row of the middle slice, as x and brightness. The first channel's first two nearly touch. */
const CHANNELS = [
  [
    [14, 1000],
    [23, 900],
    [50, 800],
    [78, 700],
  ],
  [
    [30, 900],
    [66, 900],
  ],
];
const UNIT = "<i>µm</i>";

function twoChannelStack() {
  const shape = [DEPTH, CHANNELS.length, HEIGHT, WIDTH];
  const data = new Uint16Array(shape.reduce((size, length) => size * length)).map((_, place) => {
    const plane = Math.floor(place / (HEIGHT * WIDTH));
    const [z, y, x] = [plane >> 1, Math.floor(place / WIDTH) % HEIGHT, place % WIDTH];
    const glow = ([at, brightness]) => brightness * Math.exp(-((z - 6) ** 2 + (y - 20) ** 2 + (x - at) ** 2) / 12);
    return CHANNELS[plane & 1].reduce((sum, ball) => sum + glow(ball), 100);
  });
  return { data, shape, axes: "ZCYX", spacing: [2, 0.5, 0.5], unit: UNIT };
}

const settle = (page) => page.waitForSelector('#result[aria-busy="false"]');
const picture = (page) => page.locator("#view").evaluate((canvas) => canvas.toDataURL());

async function countOf(page) {
  await settle(page);
  assert.equal(await page.textContent("#error"), "");
  return Number(await page.textContent("#count"));
}

async function drop(page, name, bytes) {
  const dataTransfer = await page.evaluateHandle(
    ([name, values]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([Uint8Array.from(values)], name));
      return transfer;
    },
    [name, [...bytes]],
  );
  await page.dispatchEvent("#stage", "drop", { dataTransfer });
}

describe("the example, built and run in Chromium", { skip: withoutBrowser }, () => {
  let rig;
  let urls;
  let stackPath;
  before(async () => {
    rig = new Rig();
    urls = await rig.serveBuild(join(ROOT, "examples", "browser"));
    stackPath = join(rig.folder, "balls.ome.tif");
    await writeImage(stackPath, twoChannelStack());
  });
  after(() => rig.close());

  for (const { title, site, device, shown } of [
    { title: "the CPU with threads", site: "isolated", device: "cpu", shown: /^cpu.*on 3 threads/ },
    { title: "the CPU without isolation", site: "plain", device: "cpu", shown: /^cpu.*on 1 thread/ },
    { title: "WebGPU", site: "plain", device: "webgpu", shown: /^webgpu/ },
  ]) {
    test(`counts, follows the controls and saves the table on ${title}`, async (t) => {
      const page = await rig.open(t, `${urls[site]}?device=${device}`, watchWorkers);
      await page.setInputFiles("#file", stackPath);
      assert.equal(await countOf(page), 4);
      assert.match(await page.textContent("#device"), shown);
      const [firstPicture, memory] = [await picture(page), await page.textContent("#memory")];

      const [download] = await Promise.all([page.waitForEvent("download"), page.press("#download", "Enter")]);
      assert.equal(download.suggestedFilename(), "balls-objects.csv");
      const lines = readFileSync(await download.path(), "utf8")
        .trimEnd()
        .split("\n");
      const [header, ...rows] = lines.map((line) => line.split(","));
      const column = (name) => rows.map((row) => Number(row[header.indexOf(name)]));
      assert.deepEqual(column("peak_x"), [14, 23, 50, 78]);
      assert.deepEqual(
        column("volume"),
        column("voxel_count").map((count) => count / 2),
      );

      await page.fill("#sigma", "5");
      assert.equal(await countOf(page), 3);
      assert.notEqual(await picture(page), firstPicture);
      await page.press("#threshold", "End");
      assert.equal(await countOf(page), 0);
      await page.fill("#sigma", "2");
      await page.check("#automatic");
      assert.equal(await countOf(page), 4);
      assert.equal(await picture(page), firstPicture);
      await page.press("#slice", "ArrowLeft");
      assert.notEqual(await picture(page), firstPicture);

      await page.selectOption("#channel", "1");
      assert.equal(await countOf(page), 2);
      assert.equal((await page.textContent("#memory")).split(",")[0], memory.split(",")[0]);
      if (site === "isolated") {
        const work = (round) => page.fill("#sigma", String(3 + (round % 2))).then(() => settle(page));
        assert.ok(await workersTakePart(page, work));
      } else assert.equal(page.workers().length, 0);
      assert.deepEqual(page.complaints, []);
    });

    const embryo = sampleVolume("embryo-16-nuclei.tif");
    const skip = !embryo && NO_SAMPLE_DATA;
    test(`finds the embryo's 16 nuclei on ${title}`, { skip }, async (t) => {
      const page = await rig.open(t, `${urls[site]}?device=${device}`);
      await page.setInputFiles("#file", embryo);
      assert.equal(await countOf(page), 16);
    });
  }

  test("finds the sample's 12 nuclei, and computes only the newest of many requests", async (t) => {
    const page = await rig.open(t, urls.isolated);
    await page.press("#sample", "Enter");
    assert.equal(await countOf(page), 12);
    assert.ok(await page.isHidden("#channel"));
    await page.evaluate(() => {
      globalThis.results = 0;
      new MutationObserver(() => globalThis.results++).observe(document.getElementById("count"), { childList: true });
      const slider = document.getElementById("threshold");
      for (let step = 20; step >= 1; step--) {
        slider.value = slider.max / step;
        slider.dispatchEvent(new Event("input"));
      }
    });
    assert.equal(await countOf(page), 0);
    assert.equal(await page.evaluate(() => globalThis.results), 1);
  });

  test("shows errors, names and units as text, and recovers", async (t) => {
    const page = await rig.open(t, `${urls.plain}?device=cpu`);
    await drop(page, "<b>notes.tif", Buffer.from("These are no pixels."));
    await settle(page);
    assert.match(await page.textContent("#error"), /<b>notes\.tif: this is not a TIFF/);
    await page.setInputFiles("#file", fixturePath("imagej-tzcyx.tif"));
    await settle(page);
    assert.match(await page.textContent("#error"), /of one time point/);
    await drop(page, "<b>balls.tif", readFileSync(stackPath));
    assert.equal(await countOf(page), 4);
    assert.match(await page.textContent("#caption"), new RegExp(`^<b>balls\\.tif.*${UNIT}`));
    assert.deepEqual(page.complaints, []);
  });

  test("says so when the device asked for is not there", async (t) => {
    const page = await rig.open(t, `${urls.plain}?device=cuda`);
    assert.match(await page.textContent("#error:not(:empty)"), /No device matches "cuda"/);
  });
});
