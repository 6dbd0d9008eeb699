// Decides the arrays of an OME-Zarr image: their axes, their chunks, and the levels of the pyramid.

import { isBigInteger } from "../../dtype.js";
import { ArgumentError, describeValue } from "../../errors.js";
import { ceilDivide, describeShape, type Shape, sizeOf } from "../../shape.js";
import { type Refusal, refusalFor } from "../arguments.js";
import { arrangeHeader } from "../arrange-axes.js";
import { axisLength, axisSpacing } from "../host-image.js";
import { NPY_HOLDS_ALL, type WriteStoredOptions } from "../image-format.js";
import type { ImageHeader } from "../stored-image.js";

interface ZarrLevel {
  readonly shape: Shape;
  readonly chunkShape: Shape;
  /** How many voxels of level 0 one of its own spans, along each axis. */
  readonly factors: readonly number[];
}

/** Plain data, which can go to another process as JSON. */
export interface ZarrLayout extends ImageHeader {
  readonly version: "0.4" | "0.5";
  readonly compression: "zstd" | "none";
  readonly labels: boolean;
  readonly reduction: "mean" | "nearest";
  readonly levels: readonly ZarrLevel[];
}

const CHUNK_VOXELS = 2 ** 20;
const CHUNK_DEPTH = 64;
const MOST_CHUNK_VOXELS = 2 ** 27;
/** The pyramid ends with a level that a viewer can load at once. */
const TOP_LEVEL_SIDE = 256;

/** The image's axes in the order that OME-Zarr demands: time, one other, z, y, x. Further ones must have length 1. */
export function zarrAxisOrder(operation: string, { axes, shape }: ImageHeader): number[] {
  const others = [...shape.keys()].filter((axis) => !"TZYX".includes(axes[axis]));
  const long = others.filter((axis) => shape[axis] > 1);
  if (long.length > 1 || !axes.includes("Y") || !axes.includes("X")) {
    const expected = "Y, X and at most T, Z and one other, such as C, for OME-Zarr";
    const received = describeValue(axes);
    throw new ArgumentError(operation, { argument: "image.axes", expected, received, remedy: NPY_HOLDS_ALL });
  }
  const [t, z, y, x] = [..."TZYX"].map((letter) => axes.indexOf(letter));
  return [t, long[0] ?? axes.indexOf("C"), z, y, x].filter((axis) => axis >= 0);
}

function defaultChunkShape(header: ImageHeader): number[] {
  const depth = Math.min(axisLength(header, "Z"), CHUNK_DEPTH);
  const side = 2 ** Math.round(Math.log2(CHUNK_VOXELS / depth) / 2);
  return [...header.axes].map((axis) => (axis === "Z" ? depth : "YX".includes(axis) ? side : 1));
}

/** Halves the axes with the finest spacing, so that voxels come nearer to cubes. Undefined at a single voxel. */
function nextFactors(header: ImageHeader, { shape, factors }: ZarrLevel): number[] | undefined {
  const sizes = [...header.axes].map((letter, axis) =>
    "ZYX".includes(letter) && shape[axis] > 1 ? (axisSpacing(header, letter) ?? 1) * factors[axis] : Infinity,
  );
  const finest = Math.min(...sizes);
  if (finest === Infinity) return undefined;
  return factors.map((factor, axis) => (sizes[axis] < Math.SQRT2 * finest ? 2 * factor : factor));
}

function planLevels(header: ImageHeader, chunkShape: Shape, count: number | undefined): ZarrLevel[] {
  const isSmall = (shape: Shape): boolean =>
    shape.every((length, axis) => length <= TOP_LEVEL_SIDE || !"ZYX".includes(header.axes[axis]));
  const levels: ZarrLevel[] = [];
  for (let factors: number[] | undefined = header.shape.map(() => 1); factors; ) {
    const shape: Shape = factors.map((factor, axis) => ceilDivide(header.shape[axis], factor));
    const level: ZarrLevel = {
      shape,
      chunkShape: shape.map((length, axis) => Math.min(length, chunkShape[axis])),
      factors,
    };
    levels.push(level);
    const isLast = count === undefined ? isSmall(shape) : levels.length === count;
    factors = isLast ? undefined : nextFactors(header, level);
  }
  return levels;
}

/** Its axes are those of the image in the order of `zarrAxisOrder`, with colour samples as channels. */
export function planZarrLayout(operation: string, image: ImageHeader, options: WriteStoredOptions = {}): ZarrLayout {
  const refuse: Refusal = refusalFor(operation);
  const isCount = (value: number): boolean => Number.isSafeInteger(value) && value >= 1;
  if (sizeOf(image.shape) === 0) refuse("image.shape", "non-empty for OME-Zarr", describeShape(image.shape));
  const arranged = arrangeHeader(image, zarrAxisOrder(operation, image));
  const header = { ...arranged, axes: arranged.axes.replace("S", "C") };
  const { omeZarrVersion: version = "0.5", compression = "zstd", labels = false, pyramidLevels } = options;
  const { chunkShape = defaultChunkShape(header) } = options;
  if (version !== "0.4" && version !== "0.5") refuse("omeZarrVersion", '"0.5" or "0.4"', describeValue(version));
  if (compression === "deflate") refuse("compression", '"zstd" or "none" for .zarr', describeValue(compression));
  if (pyramidLevels !== undefined && !isCount(pyramidLevels)) {
    refuse("pyramidLevels", "a whole number of 1 or more", describeValue(pyramidLevels));
  }
  if (
    chunkShape.length !== header.shape.length ||
    !chunkShape.every(isCount) ||
    sizeOf(chunkShape) > MOST_CHUNK_VOXELS
  ) {
    const expected = `a length for each of ${header.axes}, with at most ${MOST_CHUNK_VOXELS} values in all`;
    refuse("chunkShape", expected, describeValue(chunkShape));
  }
  // Masks have no mean, and 64-bit integers are nearly always identifiers.
  const reduction = labels || header.dtype === "bool" || isBigInteger(header.dtype) ? "nearest" : "mean";
  return { ...header, version, compression, labels, reduction, levels: planLevels(header, chunkShape, pyramidLevels) };
}
