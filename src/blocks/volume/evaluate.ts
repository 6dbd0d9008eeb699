/** From a lazy volume to values: in a file, or in memory. */

import { requireOptions } from "../../array/arguments.js";
import type { NDArray } from "../../array/ndarray.js";
import { readView, valuesInPlace } from "../../array/read.js";
import { itemSize, type TypedArray } from "../../dtype.js";
import { type Box, cellsUnder, copyBox, copyStrided, intersection, runOf } from "../../io/boxes.js";
import type { HostImage } from "../../io/host-image.js";
import type { WriteImageOptions } from "../../io/image-format.js";
import { type Selection, select } from "../../io/select.js";
import { allocateForFilling, headerOf, readWhole, type StoredImage } from "../../io/stored-image.js";
import { WRITE_IMAGE_OPTIONS } from "../../io/write-image.js";
import { imageFormatOf, writeStoredImage } from "../../io/write-stored-image.js";
import { planZarrLayout } from "../../io/zarr/write-layout.js";
import { takingTurns } from "../../overlap.js";
import { type Shape, sizeOf } from "../../shape.js";
import { Grid } from "../plan/grid.js";
import { BLOCK_OPTIONS, type BlockOptions, blockShapeFor, type Resources, resourcesFor } from "../plan/options.js";
import { type Loader, requireVolume, type Volume } from "./volume.js";

/** The writer holds two blocks of results, and one more is on its way from the device. */
const RESULT_COPIES = 3;

/** While a block is computed, the next one is read, in the hope that it is the next to be asked for. */
function computedInBlocks(
  volume: Volume,
  resources: Resources,
  grain?: Shape,
): StoredImage & { settle(): Promise<unknown> } {
  const needs = { halo: volume.shape.map(() => 0), bytes: RESULT_COPIES * itemSize(volume.dtype), grain };
  const grid = new Grid(volume.shape, blockShapeFor(resources, volume, needs));
  const count = grid.blocks.length;
  let ahead: { block: number; loader: Promise<Loader> } | undefined;
  const settle = (): Promise<unknown> => Promise.allSettled([ahead?.loader]);
  const inTurn = takingTurns();
  let staging: TypedArray | undefined;

  /** Room for a block that is not one run of its target. Fresh pages for each would take longer than the copy. */
  async function stage(length: number): Promise<TypedArray> {
    if (!staging || staging.length < length) staging = await allocateForFilling(volume.dtype, length);
    return staging.subarray(0, length);
  }

  /** Copies the values of `part` to their place among those of `box`. */
  async function deliver(values: NDArray, part: Box, target: TypedArray, box: Box): Promise<void> {
    const { operation } = resources;
    const view = values.viewFor(operation);
    const inPlace = view.strides.every((stride) => stride >= 0) && (await valuesInPlace(view));
    if (inPlace) return copyStrided(inPlace, view.strides, part, target, box);
    const home = runOf(target, box, part);
    const read = await readView(operation, view, home ?? (await stage(values.size)));
    if (!home) copyBox(read, part, target, box);
  }

  async function loaderOf(block: number, part: Box): Promise<Loader> {
    const isWhole = sizeOf(part.shape) === sizeOf(grid.boxOf(block).shape);
    await settle();
    const loader = await (isWhole && ahead?.block === block ? ahead.loader : volume.fetch(part));
    ahead =
      isWhole && grid.has(block + 1) ? { block: block + 1, loader: volume.fetch(grid.boxOf(block + 1)) } : undefined;
    void settle();
    return loader;
  }

  return {
    ...headerOf(volume),
    chunkShape: grid.blockShape,
    settle,
    readBox: (box, target) =>
      inTurn(async () => {
        for (const cell of cellsUnder(box, grid.blockShape)) {
          const [block, part] = [grid.blockAt(cell.start), intersection(cell, box)];
          using scope = resources.devices[block % resources.devices.length].scope();
          await deliver(await (await loaderOf(block, part))(scope, true), part, target, box);
          resources.onBlock?.({ step: "compute", done: block + 1, count });
        }
      }),
  };
}

/**
 * Computes a volume block by block into any format of `writeImage`. The result appears whole or not at all.
 *
 * @example
 * await writeVolume("smooth.ome.zarr", gaussian(volume, { sigma: 2 }), { memory: "2G" });
 */
export async function writeVolume(
  path: string | URL,
  volume: Volume,
  options: WriteImageOptions & BlockOptions = {},
): Promise<void> {
  const operation = "writeVolume";
  requireVolume(operation, "volume", volume);
  requireOptions(operation, options, [...WRITE_IMAGE_OPTIONS, ...BLOCK_OPTIONS]);
  const resources = await resourcesFor(operation, volume, options);
  if (volume.stored)
    return await writeStoredImage(operation, path, volume.stored, {
      ...options,
      memoryBytes: resources.memory && resources.memory / 4,
    });
  const isZarr = imageFormatOf(String(path))?.isFolder;
  const image = computedInBlocks(
    volume,
    resources,
    isZarr ? planZarrLayout(operation, volume, options).levels[0].chunkShape : undefined,
  );
  const memoryBytes = RESULT_COPIES * sizeOf(image.chunkShape) * itemSize(volume.dtype);
  await writeStoredImage(operation, path, image, { ...options, memoryBytes }).finally(image.settle);
}

/** Computes a volume, or a region of it, into ordinary memory. */
export async function readVolume(
  volume: Volume,
  options: Pick<Selection, "region"> & BlockOptions = {},
): Promise<HostImage> {
  const operation = "readVolume";
  requireVolume(operation, "volume", volume);
  requireOptions(operation, options, ["region", ...BLOCK_OPTIONS]);
  const read = (image: StoredImage): Promise<HostImage> => readWhole(select(operation, image, "the volume", options));
  if (volume.stored) return await read(volume.stored);
  const image = computedInBlocks(volume, await resourcesFor(operation, volume, options));
  return await read(image).finally(image.settle);
}
