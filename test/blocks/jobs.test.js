import assert from "node:assert/strict";
import fc from "fast-check";
import * as blocks from "voxkiln/blocks";
import { particles, spots } from "voxkiln/workflows";
import { onEveryDevice } from "../support/devices.js";
import { normalDeviate, smoothNoise } from "../support/generators.js";
import { fromPoints, mapped } from "../support/host-arrays.js";
import { someOptions } from "../support/properties.js";
import { assertSameJob, forAllCuts } from "./support.js";

const SPOTS = [blocks.spots, spots];
const PARTICLES = [blocks.particles, particles];

/** Blobs of all shapes that hang together across the volume. A low `ceiling` saturates them into plateaus. */
function blobs(shape, seed, { radius, ceiling = 1000, noise = 10 }) {
  const smooth = smoothNoise(shape, { seed, radius, low: 0, high: 1000 });
  return mapped(smooth, "uint16", (value, at) =>
    Math.min(Math.round(100 + value + noise * normalDeviate(at, seed)), 100 + ceiling),
  );
}

const textures = fc.record({
  radius: fc.constantFrom(1, 2, 3),
  ceiling: fc.constantFrom(1000, 1000, 560),
  noise: fc.constantFrom(0, 10),
});

onEveryDevice("any blocks give what the whole volume gives", (test) => {
  test("spots by intensity", async (device) => {
    const options = fc.tuple(
      fc.record({ sigma: fc.constantFrom(0, 0.6, 1.5) }),
      someOptions({
        minDistance: fc.integer({ min: 0, max: 4 }),
        threshold: fc.constantFrom(300, 600, "otsu"),
        minSize: fc.constant(20),
      }),
    );
    let total = 0;
    await forAllCuts(device, { textures, options }, 12, async ({ shape, seed, where, textures, options }) => {
      total += await assertSameJob(SPOTS, blobs(shape, seed, textures), Object.assign({}, ...options), where);
    });
    assert.ok(total > 0);
  });

  test("spots with chosen parameters, and by shape", { once: true, slow: true }, async (device) => {
    const options = someOptions({ diameter: fc.constantFrom(5, 9), split: fc.constantFrom("shape", "intensity") });
    await forAllCuts(device, { textures, options }, 6, async ({ shape, seed, where, textures, options }) => {
      await assertSameJob(SPOTS, blobs(shape, seed, textures), options, where);
    });
  });

  test("particles", { once: true }, async (device) => {
    const options = someOptions({
      threshold: fc.constantFrom(480, 650),
      fill: fc.boolean(),
      split: fc.boolean(),
      neck: fc.constantFrom(0.2, 1),
      clearBorder: fc.boolean(),
    });
    await forAllCuts(
      device,
      { textures, options, step: fc.constantFrom(1, 1.7) },
      8,
      async ({ shape, seed, where, textures, options, step }) => {
        await assertSameJob(
          PARTICLES,
          blobs(shape, seed, textures),
          { ...options, spacing: shape.map((_, axis) => (axis ? 1 : step)) },
          where,
        );
      },
    );
  });

  test("particles in an image much wider than the halo", { large: true, slow: true }, async (device) => {
    for (const [seed, threshold] of [560, 480, 650].entries()) {
      const count = await assertSameJob(
        PARTICLES,
        blobs([190, 210], seed, { radius: 2 + seed }),
        { threshold },
        { device, blockShape: [50, 75] },
      );
      assert.ok(count > 20);
    }
  });

  test("particles that are labelled already", { once: true }, async (device) => {
    await forAllCuts(device, {}, 2, async ({ shape, seed, where }) => {
      const image = mapped(smoothNoise(shape, { seed, dtype: "uint8", low: 0, high: 9 }), "int32", (id) => id * 70_000);
      await assertSameJob(PARTICLES, image, { labels: true, minSize: 30 }, where);
    });
  });
});

onEveryDevice("an object that outgrows the halo", (test) => {
  /** A ridge that rises all along x, among small spots. */
  const image = fromPoints([120, 400], "uint16", ([y, x]) =>
    Math.abs(y - 60) < 30 ? 500 + x - 4 * Math.abs(y - 60) : 1000 * (y % 100 === 10 && x % 20 === 10),
  );
  const options = { sigma: 1, threshold: 100 };

  test("is done again with a wider one", { large: true }, async (device) => {
    assert.equal(await assertSameJob(SPOTS, image, options, { device, blockShape: [70, 50] }), 41);
  });

  test("is named if no wider one fits", { large: true }, async (device) => {
    const wanted = await (await spots(device.array(image), options)).labels.read();
    const { labels, objects, uncertain } = await blocks.spots(await blocks.openVolume(image), {
      ...options,
      device,
      memory: "500K",
    });
    const { data } = await blocks.readVolume(labels);
    await labels.close();
    const isGuessed = (at) =>
      uncertain.boxes.some(({ start, shape }) =>
        [Math.floor(at / 400), at % 400].every((own, axis) => own >= start[axis] && own < start[axis] + shape[axis]),
      );
    const ridge = wanted[60 * 400];
    const onRidge = new Set(data.filter((label, at) => label > 0 && wanted[at] === ridge));
    assert.ok(onRidge.size > 1, "the ridge should have come out in pieces");
    assert.deepEqual(new Set(uncertain.labels), onRidge);
    assert.ok(data.every((label, at) => label > 0 === wanted[at] > 0 || isGuessed(at)));
    assert.equal(objects.label.length - onRidge.size, 40);
  });
});
