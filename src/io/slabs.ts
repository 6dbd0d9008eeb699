/** Passes through an image of any size in boxes that suit both its storage and a writer, in bounded memory. */
import { itemSize, type TypedArray } from "../dtype.js";
import { ceilDivide, roundUp, type Shape, sizeOf } from "../shape.js";
import { type Box, cellsUnder, intersection, runOf, wholeBox } from "./boxes.js";
import type { HostImage } from "./host-image.js";
import { allocate, inMemory, type StoredImage } from "./stored-image.js";

/** A `HostImage` is not copied where a view of it will do. */
export type AnyImage = StoredImage | HostImage;

export interface Slab {
  readonly box: Box;
  /** In C order, and only valid until the next slab is asked for. */
  readonly values: TypedArray;
}

export interface SlabOptions {
  /** What the slabs may take together. It is exceeded only if a single chunk or grain is too large for it. */
  readonly memoryBytes: number;
  /** A grid whose cells are never cut, or "sequence" if each slab has to continue the last one in C order. */
  readonly grain?: Shape | "sequence";
  /** Hears how many values were dealt with since the last call. */
  readonly onSlab?: (count: number) => void;
}

/** One is being written and one read, and a source may need as much again to fill it. */
const SLABS_AT_ONCE = 3;
/** Larger slabs are no faster, unless they spare a chunk from being read twice. */
const AMPLE_SLAB_BYTES = 2 ** 24;

export function asStored(image: AnyImage): StoredImage {
  return "data" in image ? inMemory(image) : image;
}

function greatestCommonDivisor(a: number, b: number): number {
  return b === 0 ? a : greatestCommonDivisor(b, a % b);
}

/** The least box of whole grains that cuts no chunk, or else the one within `room` values that cuts the fewest. */
function leastSlab(shape: Shape, chunk: Shape, grain: Shape, room: number): number[] {
  const clipped = (lengths: number[]): number[] => lengths.map((length, axis) => Math.min(length, shape[axis]));
  const common = clipped(chunk.map((step, axis) => (step / greatestCommonDivisor(step, grain[axis])) * grain[axis]));
  if (sizeOf(common) <= room) return common;
  const slab = clipped(chunk.map((step, axis) => roundUp(step, grain[axis])));
  for (const axis of slab.keys()) {
    while (sizeOf(slab) > room && slab[axis] > grain[axis]) slab[axis] = roundUp(slab[axis] / 2, grain[axis]);
  }
  return slab;
}

function chooseSlabShape({ shape, dtype, chunkShape }: StoredImage, options: SlabOptions): number[] {
  const ones = shape.map(() => 1);
  const { memoryBytes, grain = ones } = options;
  const chunk = chunkShape.map((length, axis) => Math.min(length, shape[axis]));
  // Reading a part of a chunk takes the memory of all of it anyway.
  const room = Math.max(memoryBytes / SLABS_AT_ONCE / itemSize(dtype), sizeOf(chunk));
  const isInside = (box: Shape, axis: number): boolean => box.slice(0, axis).some((length) => length > 1);
  const widened = chunk.map((length, axis) => (isInside(chunk, axis) ? shape[axis] : length));
  const slab = grain === "sequence" ? leastSlab(shape, widened, ones, room) : leastSlab(shape, chunk, grain, room);
  for (let axis = shape.length - 1; axis >= 0; axis--) {
    // Until a slab is one run of values, a wider one is written in fewer pieces.
    const limit = isInside(slab, axis) ? room : Math.min(room, AMPLE_SLAB_BYTES / itemSize(dtype));
    const repeats = Math.max(Math.floor(limit / sizeOf(slab)), 1);
    const isWhole = repeats >= ceilDivide(shape[axis], slab[axis]);
    slab[axis] = isWhole ? shape[axis] : repeats * slab[axis];
    if (!isWhole) break;
  }
  return slab;
}

/** All of an image, in the C order of the slabs. The next one is read while the caller works on this one. */
export async function* slabsOf(image: AnyImage, options: SlabOptions): AsyncGenerator<Slab> {
  if (sizeOf(image.shape) === 0) return;
  const stored = asStored(image);
  const whole = wholeBox(image.shape);
  const slabShape = chooseSlabShape(stored, options);
  const cells = cellsUnder(whole, slabShape);
  const buffers: TypedArray[] = [];

  async function readNext(turn: number): Promise<Slab | undefined> {
    const cell = cells.next();
    if (cell.done) return undefined;
    const box = intersection(cell.value, whole);
    const inPlace = "data" in image && runOf(image.data, whole, box);
    if (inPlace) return { box, values: inPlace };
    buffers[turn % 2] ??= allocate(image.dtype, sizeOf(slabShape));
    const values = buffers[turn % 2].subarray(0, sizeOf(box.shape));
    await stored.readBox(box, values);
    return { box, values };
  }

  let ahead: Promise<unknown> | undefined;
  try {
    for (let turn = 1, slab = await readNext(0); slab; turn++) {
      const next = readNext(turn);
      ahead = next.catch(() => {});
      yield slab;
      options.onSlab?.(slab.values.length);
      slab = await next;
    }
  } finally {
    // Even after a failure, no read may be left running when the source is closed.
    await ahead;
  }
}
