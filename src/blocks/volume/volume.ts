import type { Device } from "../../array/device.js";
import type { NDArray } from "../../array/ndarray.js";
import { valuesInPlace } from "../../array/read.js";
import { type DType, itemSize, type TypedArray } from "../../dtype.js";
import { ArgumentError, describeValue, VoxkilnError } from "../../errors.js";
import type { Box } from "../../io/boxes.js";
import { allocateForFilling, type ImageHeader, type StoredImage } from "../../io/stored-image.js";
import { sizeOf } from "../../shape.js";

/** The device's half of getting a block. It is called once. Only with `takesView` may the array have strides. */
export type Loader = (scope: Device, takesView?: boolean) => Promise<NDArray>;

interface Recipe {
  /** How far beyond a block its files are read. */
  readonly halo: readonly number[];
  /** What computing it takes on the device, per voxel read. */
  readonly bytesPerVoxel: number;
  /** The host's half, which may run while another block is computed. */
  fetch(box: Box): Promise<Loader>;
  /** There if its values need no device. */
  readonly stored?: StoredImage;
  close?(): Promise<void>;
}

/** A 1D, 2D or 3D image of any size. Nothing is read or computed until a function asks for its blocks. */
export class Volume {
  /** The length of each of `axes`. */
  readonly shape: number[];
  /** The type of the values. */
  readonly dtype: DType;
  /** A letter per axis, among Z, Y and X. */
  readonly axes: string;
  /** The voxel size in z, y, x order; undefined without a calibration. */
  readonly spacing: number[] | undefined;
  /** The unit of `spacing`. */
  readonly unit: string | undefined;
  readonly #recipe: Recipe;

  /** @internal */
  constructor({ shape, dtype, axes, spacing, unit }: ImageHeader, recipe: Recipe) {
    this.shape = shape;
    this.dtype = dtype;
    this.axes = axes;
    this.spacing = spacing;
    this.unit = unit;
    this.#recipe = recipe;
  }

  /** @internal */
  get halo(): readonly number[] {
    return this.#recipe.halo;
  }

  /** @internal */
  get bytesPerVoxel(): number {
    return this.#recipe.bytesPerVoxel;
  }

  /** @internal */
  get stored(): StoredImage | undefined {
    return this.#recipe.stored;
  }

  /** @internal */
  fetch(box: Box): Promise<Loader> {
    return this.#recipe.fetch(box);
  }

  /** Closes its file, or deletes the temporary one of labels. Volumes that were made from it cannot be read after that. */
  async close(): Promise<void> {
    await this.#recipe.close?.();
  }
}

export function requireVolume(operation: string, argument: string, volume: unknown): Volume {
  if (volume instanceof Volume) return volume;
  const problem = { expected: "a volume", received: describeValue(volume), remedy: "Make one with openVolume()." };
  throw new ArgumentError(operation, { argument, ...problem });
}

/** Buffers that are left to the garbage collector pile up, and fresh pages are slow. */
const MOST_SPARE_BUFFERS = 2;

export function storedVolume(source: StoredImage, close?: () => Promise<void>): Volume {
  const { dtype } = source;
  let isClosed = false;
  const stored: StoredImage = {
    ...source,
    async readBox(box, target) {
      if (isClosed) throw new VoxkilnError("blocks", "This volume, or one that it was made from, has been closed.");
      await source.readBox(box, target);
    },
  };
  const spare: TypedArray[] = [];
  const take = async (length: number): Promise<TypedArray> => {
    const buffer = spare.pop();
    return buffer && buffer.length >= length ? buffer : await allocateForFilling(dtype, length);
  };
  return new Volume(stored, {
    halo: stored.shape.map(() => 0),
    bytesPerVoxel: itemSize(dtype),
    stored,
    async close() {
      isClosed = close !== undefined;
      await close?.();
    },
    async fetch(box) {
      const buffer = await take(sizeOf(box.shape));
      const data = buffer.subarray(0, sizeOf(box.shape));
      await stored.readBox(box, data);
      return async (scope) => {
        const array = scope.array({ data, shape: box.shape, dtype });
        if (spare.length < MOST_SPARE_BUFFERS) spare.push(buffer);
        return array;
      };
    },
  });
}

/** For an image in memory. There is no reading to do ahead, so a block goes straight into a device that allows it. */
export function volumeInMemory(source: StoredImage): Volume {
  const staged = storedVolume(source);
  const { halo, bytesPerVoxel, stored } = staged;
  async function load(box: Box, scope: Device): Promise<NDArray> {
    if (!scope.engine.backend.bytesInPlace) return await (await staged.fetch(box))(scope);
    const array = scope.allocate("blocks", box.shape, source.dtype);
    const values = (await valuesInPlace(array.viewFor("blocks"))) as TypedArray;
    await source.readBox(box, values.subarray(0, array.size));
    return array;
  }
  return new Volume(source, { halo, bytesPerVoxel, stored, fetch: async (box) => (scope) => load(box, scope) });
}
