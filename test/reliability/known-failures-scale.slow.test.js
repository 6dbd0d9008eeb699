// Where other libraries have slowed to a crawl or run out of memory. Work is judged by counts, never by the clock.
import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as blocks from "voxkiln/blocks";
import { peakLocalMax, regionProps } from "voxkiln/image";
import { svd } from "voxkiln/linalg";
import { nearestNeighbors } from "voxkiln/points";
import { assertArraysEqual, assertNear } from "../support/assertions.js";
import { onEveryDevice } from "../support/devices.js";
import { uniformNoise } from "../support/generators.js";
import { fromIndices, mapped } from "../support/host-arrays.js";
import { modelLabel } from "../support/models/label.js";
import { temporaryFolder } from "../support/temporary-folder.js";
import { counted } from "./counting.js";

const countsOf = ({ result: _, ...counts }) => JSON.stringify(counts);

/** From a small input to one `times` as large, memory grows in proportion, and launches and reads far less. */
function assertScales(small, large, times) {
  const account = `from ${countsOf(small)} to ${countsOf(large)}`;
  assert.ok(large.launches <= 3 * small.launches && large.reads <= 3 * small.reads, account);
  assert.ok(large.bytes <= 1.5 * times * small.bytes, account);
}

/** A Zarr array of bytes in chunks of 64^3. Where a chunk is missing, it holds `fill`. */
function storeWithoutChunks(t, shape, fill) {
  const store = join(temporaryFolder(t), "huge.zarr");
  const layout = { shape, chunks: [64, 64, 64], dtype: "|u1", order: "C", compressor: null, filters: null };
  mkdirSync(store);
  writeFileSync(join(store, ".zarray"), JSON.stringify({ zarr_format: 2, ...layout, fill_value: fill }));
  return store;
}

onEveryDevice("known failures at scale", (test) => {
  // Counts do not show a slow loop within a kernel. The benchmark's peaks of raw noise do.
  test("many peaks take few more rounds than some", { large: true }, async (device) => {
    const peaksIn = (side) => {
      // Few levels make ties, which are what must be thinned out.
      const noise = device.array(uniformNoise([side, side, side], { seed: 1, dtype: "uint8", high: 50 }));
      return counted(device, () => peakLocalMax(noise, { minDistance: 2 }));
    };
    const [small, large] = [await peaksIn(32), await peaksIn(128)];
    assert.ok(large.result.shape[0] > 50 * small.result.shape[0] && small.result.shape[0] > 100);
    assertScales(small, large, 64);
  });

  test("100,000 small labels are measured with no launch per label", { large: true }, async (device) => {
    const measure = (count) => {
      const labels = device.array(fromIndices([count / 100, 400], "int32", (index) => 1 + (index >> 2)));
      return counted(device, () => regionProps(labels, { properties: ["voxel_count", "centroid", "bbox"] }));
    };
    const [small, large] = [await measure(70_000), await measure(100_000)];
    assert.deepEqual([...large.result.voxel_count], new Array(100_000).fill(4));
    // On a GPU, each of the sort's four passes takes a scan of up to three launches from some length on.
    assert.ok(large.launches <= small.launches + 12 && large.launches < 100, [small, large].map(countsOf).join());
  });

  // At 6400 x 6400 this is a benchmark's work. What was slow elsewhere was a launch or a wait for each rotation.
  test("a complex SVD takes launches in proportion to its side, and no read per step", {
    large: true,
  }, async (device) => {
    const decompose = async (side) => {
      const { data } = uniformNoise([2 * side * side], { seed: 1, low: -1 });
      const counts = await counted(device, () => svd(device.array({ data, shape: [side, side], dtype: "complex64" })));
      const energyOf = (values) => values.reduce((sum, value) => sum + value * value, 0);
      assertNear(energyOf(await counts.result.s.read()) / energyOf(data), 1, 1e-4);
      return counts;
    };
    const [small, large] = [await decompose(100), await decompose(400)];
    assert.ok(large.launches <= 5 * small.launches && large.reads === small.reads, [small, large].map(countsOf).join());
  });

  test("the neighbours of a million points come from one call of few launches", { large: true }, async (device) => {
    const search = async (count) => {
      const cloud = uniformNoise([count, 3], { seed: 1 });
      const points = device.array(cloud);
      return { cloud, counts: await counted(device, () => nearestNeighbors(points, points, { k: 2 })) };
    };
    const [small, { cloud, counts }] = [await search(10_000), await search(1_000_000)];
    assertScales(small.counts, counts, 100);

    const [{ data }, distances] = [cloud, await counts.result.distances.read()];
    for (const query of [0, 456_789, 999_999]) {
      let least = Infinity;
      for (let other = 0; other < 1_000_000; other++) {
        const gap = (axis) => data[3 * other + axis] - data[3 * query + axis];
        if (other !== query) least = Math.min(least, Math.hypot(gap(0), gap(1), gap(2)));
      }
      assertNear(distances[2 * query + 1], least, 1e-7);
    }
  });

  test(
    "labelling 5120^3 in blocks starts within its memory, and blocks change no label",
    { large: true },
    async (device, t) => {
      const store = storeWithoutChunks(t, [5120, 5120, 5120], 1);
      const [memory, enough] = [256 * 2 ** 20, new Error("enough")];
      const onBlock = ({ done }) => {
        if (done >= 3) throw enough;
      };
      const huge = await blocks.openVolume(store);
      const before = process.resourceUsage().maxRSS;
      const { bytes } = await counted(device, () =>
        assert.rejects(blocks.label(huge, { device, memory, onBlock }), enough),
      );
      assert.ok(bytes > 0 && bytes <= memory, `${bytes} bytes on the device`);
      assert.ok(1024 * (process.resourceUsage().maxRSS - before) <= 2 * memory);

      const mask = mapped(uniformNoise([12, 20, 24], { seed: 1 }), "uint8", (value) => value > 0.85);
      for (const blockShape of [7, [12, 3, 24]]) {
        const { labels } = await blocks.label(await blocks.openVolume(mask), { device, blockShape });
        const { data, shape, dtype } = await blocks.readVolume(labels, { device });
        await labels.close();
        assertArraysEqual({ data, shape, dtype }, modelLabel(mask).labels);
      }
    },
  );

  test("voxels beyond the 2^31st are labelled, in blocks", { large: true }, async (device, t) => {
    const store = storeWithoutChunks(t, [58 * 64, 768, 768], 0);
    const corners = new Uint8Array(64 ** 3).with(0, 1).with(-1, 1);
    for (const chunk of ["0.0.0", "57.11.11"]) writeFileSync(join(store, chunk), corners);
    const { labels, count } = await blocks.label(await blocks.openVolume(store), { device });
    const region = { z: [57 * 64, 58 * 64], y: [704, 768], x: [704, 768] };
    const { data } = await blocks.readVolume(labels, { device, region }).finally(() => labels.close());
    assert.equal(count, 4);
    assert.deepEqual(data, new Int32Array(64 ** 3).with(0, 3).with(-1, 4));
  });
});
