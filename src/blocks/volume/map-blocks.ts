import {
  COUNT,
  NOT_NEGATIVE,
  requireChoice,
  requireFunction,
  requireNumber,
  requireOptions,
  requirePerAxis,
} from "../../array/arguments.js";
import { NDArray } from "../../array/ndarray.js";
import { DTYPES, type DType, isComplex, itemSize } from "../../dtype.js";
import { ArgumentError, describeValue } from "../../errors.js";
import { headerOf } from "../../io/stored-image.js";
import { describeShape, type Shape, sameShape } from "../../shape.js";
import { addHalos, grown, partOf, viewOf } from "../boxes.js";
import { requireVolume, Volume } from "./volume.js";

/** What `mapBlocks` must know of a function before it runs. */
export interface MapOptions {
  /** How many voxels around a block its result depends on, for all axes or for each. Default 0. */
  halo?: number | readonly number[];
  /** That of the results. Default: that of the first volume. */
  dtype?: DType;
  /** What the function allocates per voxel, from which the blocks' size follows. Default: four results' worth. */
  bytesPerVoxel?: number;
}

/** Where a block lies. */
export interface BlockPlace {
  /** Where the block starts in the volume, its halo included. */
  readonly start: readonly number[];
}

type Mapped = NDArray | Promise<NDArray>;

const OPERATION = "mapBlocks";
/** No image file holds complex values. */
const REAL_TYPES = DTYPES.filter((dtype) => !isComplex(dtype));

function requireResult(result: unknown, shape: Shape, dtype: DType): NDArray {
  if (result instanceof NDArray && result.dtype === dtype && sameShape(result.shape, shape)) return result;
  const isArray = result instanceof NDArray;
  throw new ArgumentError(OPERATION, {
    argument: "work",
    expected: `a function that gives a ${dtype} array of its block's shape, ${describeShape(shape)}`,
    received: `one that gave ${isArray ? `a ${result.dtype} array of shape ${describeShape(result.shape)}` : describeValue(result)}`,
    remedy: isArray && result.dtype !== dtype ? `Say { dtype: "${result.dtype}" }.` : undefined,
  });
}

/**
 * A volume whose blocks are what `work` makes of those of one volume, or of several of one shape. A block comes with its
 * halo wherever the volume goes on, and the halo is cut off the result. All that is made from a block is freed for you.
 *
 * @example
 * const edges = mapBlocks(volume, (block) => gaussianGradientMagnitude(block, { sigma: 2 }), { halo: 8, dtype: "float32" });
 */
export function mapBlocks(
  volume: Volume,
  work: (block: NDArray, place: BlockPlace) => Mapped,
  options?: MapOptions,
): Volume;
export function mapBlocks(
  volumes: readonly Volume[],
  work: (blocks: NDArray[], place: BlockPlace) => Mapped,
  options?: MapOptions,
): Volume;
export function mapBlocks(
  given: Volume | readonly Volume[],
  work: (blocks: never, place: BlockPlace) => Mapped,
  options: MapOptions = {},
): Volume {
  const isList = Array.isArray(given) && given.length > 0;
  const sources = (isList ? given : [given]).map((each) => requireVolume(OPERATION, "volume", each));
  const [{ shape }] = sources;
  const other = sources.find((each) => !sameShape(each.shape, shape));
  if (other) {
    const problem = {
      expected: `all of shape ${describeShape(shape)}`,
      received: `one of ${describeShape(other.shape)}`,
    };
    throw new ArgumentError(OPERATION, { argument: "volumes", ...problem });
  }
  requireFunction(OPERATION, "work", work);
  requireOptions(OPERATION, options, ["halo", "dtype", "bytesPerVoxel"]);
  const halo = requirePerAxis(OPERATION, "halo", options.halo ?? 0, shape.length, COUNT);
  const dtype = requireChoice(OPERATION, "dtype", options.dtype ?? sources[0].dtype, REAL_TYPES);
  const ownBytes = requireNumber(
    OPERATION,
    "bytesPerVoxel",
    options.bytesPerVoxel ?? 4 * Math.max(itemSize(dtype), 4),
    NOT_NEGATIVE,
  );
  const widest = shape.map((_, axis) => Math.max(...sources.map((each) => each.halo[axis])));
  const held = sources.reduce((bytes, each) => bytes + itemSize(each.dtype), 0);

  return new Volume(
    { ...headerOf(sources[0]), dtype },
    {
      halo: addHalos(widest, halo),
      bytesPerVoxel: held + Math.max(ownBytes, ...sources.map((each) => each.bytesPerVoxel)),
      async fetch(box) {
        const padded = grown(box, halo, shape);
        const loaders = await Promise.all(sources.map((each) => each.fetch(padded)));
        return async (outer, takesView) => {
          using scope = outer.scope();
          const blocks: NDArray[] = [];
          for (const load of loaders) blocks.push(await load(scope));
          const result = await work((isList ? blocks : blocks[0]) as never, { start: padded.start });
          const part = (takesView ? viewOf : partOf)(requireResult(result, padded.shape, dtype), padded, box);
          part.moveTo(outer);
          return part;
        };
      },
    },
  );
}
