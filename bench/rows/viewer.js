// The size of the page for a noisy stack with its labels and its table. The time is that of `view` alone.
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { writeImage } from "voxkiln/io";
import { view } from "voxkiln/viewer";
import { spots } from "voxkiln/workflows";
import { randomFraction } from "../../test/support/generators.js";
import { readPage } from "../../test/support/viewer-page.js";
import { figure } from "../figures.js";
import { copyToHost } from "../host.js";
import { crowdedStack } from "../inputs/stacks.js";
import { input } from "../inputs/store.js";
import { scratchFolder } from "../scratch.js";
import { SPOTS_OPTIONS } from "./spots.js";

const SHAPE = [256, 512, 512];
const PROBES = 10_000;

/** The voxels that a cell of the page stands for. */
function voxelsOf({ data }, { size, step }, cell) {
  const [width, height] = [size[0] / step[0], size[1] / step[1]];
  const corner = [cell % width, Math.floor(cell / width) % height, Math.floor(cell / width / height)];
  return Array.from({ length: step[0] * step[1] * step[2] }, (_, part) => {
    const within = [part % step[0], Math.floor(part / step[0]) % step[1], Math.floor(part / step[0] / step[1])];
    const [x, y, z] = corner.map((place, axis) => place * step[axis] + within[axis]);
    return data[(z * size[1] + y) * size[0] + x];
  });
}

function checkPage(path, stack, labels, count) {
  const { layers, tables, notes, unpack } = readPage(path);
  const [means, ids] = layers.slice(0, 2).map(({ values }) => unpack(values));
  const quantum = Number(notes.join().match(/multiples of (\d+)/)?.[1] ?? 0);
  const cells = Array.from({ length: PROBES }, (_, probe) => Math.floor(randomFraction(probe, 1) * means.length));
  const wrong = cells.filter((cell) => {
    const voxels = voxelsOf(stack, layers[0].grid, cell);
    const mean = voxels.reduce((sum, value) => sum + value) / voxels.length;
    return (
      Math.abs(means[cell] - mean) > 0.5 + quantum / 2 || !voxelsOf(labels, layers[1].grid, cell).includes(ids[cell])
    );
  });
  const shown = new Set(ids).size - 1;
  return {
    passed: wrong.length === 0 && shown === count && tables[0].count === count,
    detail: `${wrong.length} of ${PROBES} cells differ from their voxels; ${shown} of ${count} objects show`,
  };
}

function sizeRow(name, spoil) {
  return {
    name: `viewer, ${name}`,
    inputs: { image: input(crowdedStack, SHAPE) },
    async run({ device }, { image }) {
      const result = await spots(image, SPOTS_OPTIONS);
      const [stack, labels] = [spoil(await copyToHost(image)), await copyToHost(result.labels)];
      result.labels.dispose();
      const folder = scratchFolder();
      const [stackPath, labelsPath, output] = ["stack.tif", "labels.tif", "page.html"].map((file) =>
        join(folder, file),
      );
      await writeImage(stackPath, stack);
      await writeImage(labelsPath, labels);
      let page;
      const write = async () => {
        page = await view([stackPath, labelsPath, { table: result.objects }], { output, open: false });
      };
      const timing = await device.time(write, { repeats: 1, warmups: 0 });
      const check = checkPage(output, stack, labels, result.count);
      await Promise.all([stackPath, labelsPath, output].map((path) => rm(path)));
      return { timing, figures: [figure(page.bytes / 1e6, "MB", { atMost: 40 })], check, note: page.notes.join(" ") };
    },
  };
}

export function viewerRows() {
  const toWhiteNoise = (stack) => ({ ...stack, data: stack.data.map((_, at) => 65536 * randomFraction(at, 2)) });
  return [
    sizeRow("256x512x512 with labels", (stack) => stack),
    sizeRow("the same with noise in all 16 bits", toWhiteNoise),
  ];
}
