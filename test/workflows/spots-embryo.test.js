import assert from "node:assert/strict";
import { readImage } from "voxkiln/io";
import { spots } from "voxkiln/workflows";
import { onEveryDevice } from "../support/devices.js";
import { download } from "../support/host-arrays.js";
import { connectedSets, voxelsByLabel } from "../support/models/components.js";
import { sampleVolume } from "../support/sample-data.js";

function intersectionOverUnion(a, b) {
  const union = new Set([...a, ...b]).size;
  return (a.length + b.length - union) / union;
}

onEveryDevice("spots on a real embryo", (test) => {
  test("finds its 16 nuclei, each at an IoU of 0.5 or more", { once: true }, async (device, t) => {
    const paths = ["embryo-16-nuclei.tif", "embryo-16-nuclei-truth-mask.tif"].map(sampleVolume);
    if (paths.includes(undefined)) return t.skip("no sample data; VOXKILN_SAMPLE_DATA names its folder");
    const [stack, truth] = await Promise.all(paths.map((path) => readImage(path)));
    const [[, foreground]] = voxelsByLabel(truth);
    const nuclei = connectedSets(foreground, truth);
    assert.equal(nuclei.length, 16);

    const { labels, count } = await spots(device.array(stack), { sigma: 2, minDistance: 3 });
    assert.equal(count, 16);
    const objects = voxelsByLabel(await download(labels));
    for (const [row, nucleus] of nuclei.entries()) {
      const best = Math.max(...objects.map(([, voxels]) => intersectionOverUnion(nucleus, voxels)));
      assert.ok(best >= 0.5, `nucleus ${row + 1} has an IoU of ${best}`);
    }
  });
});
