// Reading TIFF stacks that are in the system's cache. The device only makes them.
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { readImage, writeImage } from "voxkiln/io";
import { isEqual } from "../checks/arrays.js";
import { withPeer } from "../compare.js";
import { figure } from "../figures.js";
import { copyToHost } from "../host.js";
import { crowdedStack } from "../inputs/stacks.js";
import { input } from "../inputs/store.js";
import { scratchFolder } from "../scratch.js";

const SHAPE = [256, 512, 512];

/** Whether it could be written. The peer's strips and codecs are those of users' files. */
async function writeStack({ peer }, path, image, { compression, predictor = false }) {
  if (compression) return Boolean(await peer?.compute("write_tiff", { path, image, compression, predictor }));
  await writeImage(path, await copyToHost(image));
  return true;
}

function readingRow(name, { atLeast, target, ...storage }) {
  return {
    name: `read TIFF, ${name}`,
    inputs: { image: input(crowdedStack, SHAPE) },
    async run(bench, { image }) {
      const path = join(scratchFolder(), "stack.tif");
      if (!(await writeStack(bench, path, image, storage))) return { skipped: "it needs tifffile and imagecodecs" };
      const ours = await bench.stopwatch.measure(async () => {
        const { data, shape } = await readImage(path);
        return { data, shape };
      });
      const row = await withPeer(bench, ours, { task: "read_tiff", args: { path }, check: isEqual, target });
      await rm(path);
      const rate = figure(ours.result.data.byteLength / ours.timing.median / 1000, "MB/s", { atLeast });
      return { ...row, figures: [rate, ...row.figures] };
    },
  };
}

export function imageFileRows() {
  return Object.entries({
    uncompressed: { atLeast: 1000 },
    LZW: { compression: "lzw", target: 0.8 },
    "LZW with a predictor": { compression: "lzw", predictor: true, target: 0.8 },
    deflate: { compression: "zlib", target: 0.8 },
    "deflate with a predictor": { compression: "zlib", predictor: true, target: 0.8 },
    zstd: { compression: "zstd" },
  }).map(([name, settings]) => readingRow(name, settings));
}
