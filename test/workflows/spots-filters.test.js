import assert from "node:assert/strict";
import { spots } from "voxkiln/workflows";
import { assertArraysEqual } from "../support/assertions.js";
import { assertRefuses } from "../support/bad-input.js";
import { onEveryDevice } from "../support/devices.js";
import { spotsInNoise } from "../support/generators.js";
import { download, mapped } from "../support/host-arrays.js";

const SPOTS = [
  { centre: [8, 10, 12], radius: 7, height: 900 },
  { centre: [8, 22, 40], radius: 4, height: 1400 },
  { centre: [8, 10, 68], radius: 5.5, height: 700 },
];
const EVEN = spotsInNoise([16, 32, 80], { seed: 1, spots: SPOTS, background: 100, noise: 5 });
const SLOPED = mapped(EVEN, "uint16", (value, index) => value + 25 * (index % 80));

onEveryDevice("spots' filters", (test) => {
  test("subtracting the background finds spots on a slope that is higher than they are", {
    once: true,
  }, async (device) => {
    const image = device.array(SLOPED);
    assert.ok((await spots(image, { sigma: 1 })).count > 10, "without it, the high ground is taken for objects");
    const { objects } = await spots(image, { sigma: 1, background: 8 });
    assert.deepEqual(
      [...objects.peak_x].sort((a, b) => a - b),
      [12, 40, 68],
    );
    assert.ok(objects.intensity_min[objects.peak_x.indexOf(68)] > 1400, "intensities stay those of the image");
  });

  test("size limits drop objects, and the rest keep their order and rows", { once: true }, async (device) => {
    const image = device.array(EVEN);
    const all = await spots(image, { sigma: 1 });
    const sizes = all.objects.voxel_count.toSorted();
    const row = all.objects.voxel_count.indexOf(sizes[0]);
    const kept = await spots(image, { sigma: 1, minSize: sizes[1], maxSize: sizes[2] });
    assert.deepEqual([all.count, kept.count, [...kept.objects.label]], [3, 2, [1, 2]]);
    for (const name of ["voxel_count", "peak_x", "intensity_sum"])
      assert.deepEqual([...kept.objects[name]], [...all.objects[name]].toSpliced(row, 1));
    const renumbered = mapped(await download(all.labels), "int32", (label) =>
      label === row + 1 ? 0 : label - (label > row),
    );
    assertArraysEqual(await download(kept.labels), renumbered);
    assert.equal((await spots(image, { sigma: 1, maxSize: 1 })).count, 0);
  });

  test("refuses bad limits", { once: true }, async (device) => {
    for (const bad of [{ background: 0 }, { background: [1, 1] }, { minSize: -1 }, { maxSize: "9" }]) {
      await assertRefuses(() => spots(device.array(EVEN), bad), "spots", `\`${Object.keys(bad)}\``);
    }
  });
});
