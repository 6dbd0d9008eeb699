/** The options that say where and in what pieces a volume is computed. None of them changes a result. */
import { requireFunction, requirePerAxis, wholeFrom } from "../../array/arguments.js";
import { type Device, requireDevice } from "../../array/device.js";
import { openDevice } from "../../array/open.js";
import { itemSize } from "../../dtype.js";
import { MAX_ELEMENTS, type Shape } from "../../shape.js";
import { addHalos } from "../boxes.js";
import type { Volume } from "../volume/volume.js";
import { chooseBlockShape } from "./grid.js";
import { type Cost, mostVoxels, requireMemory } from "./memory.js";

/** Where and in what pieces a volume is computed. None of these changes a result. */
export interface BlockOptions {
  /** One device, or several that share the blocks. Default: the best one. */
  device?: Device | readonly Device[];
  /** The most memory to use, in bytes or as "512M" or "2G". Default: most of the device's. */
  memory?: number | string;
  /** The blocks' size, less their halo. By default it follows from the memory. */
  blockShape?: number | readonly number[];
  /** Hears of each block that is done. */
  onBlock?: (progress: BlockProgress) => void;
}

/** How far a pass over the blocks has come. */
export interface BlockProgress {
  /** The name of the pass over the volume. */
  readonly step: string;
  /** How many blocks of this pass are finished. */
  readonly done: number;
  /** How many it has in all. */
  readonly count: number;
}

export const BLOCK_OPTIONS = ["device", "memory", "blockShape", "onBlock"] as const;

export interface Resources {
  readonly operation: string;
  readonly devices: readonly Device[];
  readonly memory: number | undefined;
  readonly blockShape?: Shape;
  readonly onBlock?: BlockOptions["onBlock"];
}

export async function resourcesFor(operation: string, { shape }: Volume, options: BlockOptions): Promise<Resources> {
  const memory = requireMemory(operation, options.memory);
  const { device = await openDevice(), onBlock } = options;
  const devices = Array.isArray(device) && device.length > 0 ? device : [device];
  for (const each of devices) requireDevice(operation, each);
  if (onBlock !== undefined) requireFunction(operation, "onBlock", onBlock);
  const blockShape =
    options.blockShape === undefined
      ? undefined
      : requirePerAxis(operation, "blockShape", options.blockShape, shape.length, wholeFrom(1, MAX_ELEMENTS));
  return { operation, devices, memory, blockShape, onBlock };
}

/** What some work adds to the needs of its input. */
export interface Needs {
  readonly halo: readonly number[];
  /** On the device, per voxel of a block with its halo. */
  readonly bytes: number;
  readonly grain?: Shape;
}

/** One block of the input is being computed and one read, and a reader may need as much again. */
const HOST_COPIES = 3;

export function costOf(input: Volume, bytes: number): Cost {
  return { device: input.bytesPerVoxel + bytes, host: HOST_COPIES * itemSize(input.dtype) };
}

/** Several devices share a stated memory. */
export function voxelsThatFit({ devices, memory }: Resources, cost: Cost): number {
  return Math.min(...devices.map((device) => mostVoxels(device, memory && memory / devices.length, cost)));
}

export function blockShapeFor(resources: Resources, input: Volume, { halo, bytes, grain }: Needs): Shape {
  const demands = {
    halo: addHalos(input.halo, halo),
    mostVoxels: voxelsThatFit(resources, costOf(input, bytes)),
    grain,
  };
  return resources.blockShape ?? chooseBlockShape(resources.operation, resources.devices[0], input.shape, demands);
}
