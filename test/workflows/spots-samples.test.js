import assert from "node:assert/strict";
import { label, zoom } from "voxkiln/image";
import { readImage } from "voxkiln/io";
import { spots } from "voxkiln/workflows";
import { onEveryDevice } from "../support/devices.js";
import { normalDeviate } from "../support/generators.js";
import { mapped } from "../support/host-arrays.js";
import { f1Score } from "../support/nuclei.js";
import { NO_SAMPLE_DATA, sampleVolume } from "../support/sample-data.js";

/** `contrast` is that of the nuclei over their background. */
const SAMPLES = [
  { name: "embryo-16-nuclei", truth: "truth-mask", contrast: 208, least: 1 },
  { name: "nuclei-2d", truth: "truth-labels", contrast: 40, least: 0.72 },
  { name: "synthetic-nuclei-3d", truth: "truth-labels", contrast: 56, least: 0.5 },
];

const CHANGES = {
  "as it is": {},
  "with more noise": { added: (at) => 0.5 * normalDeviate(at, 3) },
  "on a ramp": { added: (at, width) => (2 * (at % width)) / width },
  shrunk: { factor: 0.7 },
  enlarged: { factor: 1.5 },
};

onEveryDevice("spots on real images", (test) => {
  for (const { name, truth, contrast, least } of SAMPLES) {
    test(`reaches an F1 of ${least} on ${name} without options`, { large: true, slow: true }, async (device, t) => {
      const paths = [`${name}.tif`, `${name}-${truth}.tif`].map(sampleVolume);
      if (paths.includes(undefined)) return t.skip(NO_SAMPLE_DATA);
      const [stack, outlines] = await Promise.all(paths.map((path) => readImage(path)));
      const drawn = truth === "truth-mask" ? (await label(device.array(outlines))).labels : device.array(outlines);
      const scoreOf = async (image, factor, options) => {
        const { labels } = await spots(zoom(device.array(image), { zoom: factor, order: 1 }), options);
        return f1Score(await labels.read(), await zoom(drawn, { zoom: factor, order: 0 }).read());
      };
      for (const [change, { added = () => 0, factor = 1 }] of Object.entries(CHANGES)) {
        const image = mapped(stack, "float32", (value, at) => value + contrast * added(at, stack.shape.at(-1)));
        const score = await scoreOf(image, factor);
        t.diagnostic(`${change}: ${score.toFixed(2)}`);
        assert.ok(score >= least, `${change}, F1 is ${score}`);
      }
      if (least === 1) assert.equal(await scoreOf(stack, 1, { sigma: 2, minDistance: 3 }), 1);
    });
  }
});
