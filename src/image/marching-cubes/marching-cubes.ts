import {
  type NumberRule,
  POSITIVE,
  requireBoolean,
  requireChoice,
  requireNumber,
  requireOptions,
  requirePerAxis,
} from "../../array/arguments.js";
import { extrema } from "../../array/extrema.js";
import { libraryKernel } from "../../array/kernel.js";
import type { NDArray } from "../../array/ndarray.js";
import { lowerBound } from "../../array/ordering.js";
import { Workspace } from "../../array/workspace.js";
import type { Bound, In, Int, Out, Thread } from "../../compiler/language.js";
import { ceilDivide, roundUp } from "../../shape.js";
import { type isWithin, listCells, runsOf } from "./cells.js";
import { type Mesh, mesherOf, type Volume } from "./mesher.js";

export interface MarchingCubesOptions {
  /** Default: halfway between the least and the greatest finite value. */
  level?: number;
  /** The size of a voxel, for all axes or along z, y and x. Default 1. */
  spacing?: number | readonly number[] | undefined;
  /** "descent", the default, if objects are above the level, and "ascent" if they are at or below it. */
  gradientDirection?: "descent" | "ascent";
  /** Caps objects that touch the volume's edge, half a voxel beyond the outermost centres. Default false. */
  closed?: boolean;
}

const FLOAT32: NumberRule = {
  expected: "a number within the range of float32",
  holds: (value) => Number.isFinite(Math.fround(value)),
};

/** `keys` holds the level as the sum of two floats, and then 1 if objects are above it. */
function heightOf(k: Thread, value: number, keys: In): number {
  return k.float32(value) - keys[0] - keys[1];
}

function encloses(k: Thread, height: number, keys: In): boolean {
  return !k.isNaN(height) && height > 0 === keys[2] > 0;
}

type LevelThread = Thread &
  Bound<{ heightOf: typeof heightOf; isWithin: typeof isWithin; lowerBound: typeof lowerBound }>;

function heightAt(k: LevelThread, position: readonly number[], _item: number, volume: Volume, keys: In): number {
  const [z, y, x] = position;
  return k.isWithin(position, volume.shape) ? k.heightOf(volume.get(z, y, x), keys) : NaN;
}

function seek(k: LevelThread, cell: number, _item: number, cells: In<"int32">, runStarts: In<"int32">): number {
  return k.lowerBound(cells, cell, runStarts[cell >> 5], runStarts[(cell >> 5) + 1]);
}

const meshLevel = mesherOf({ heightAt, encloses, seek }, { heightOf, lowerBound });

/** One bit for each voxel, set if it is inside. This is the only pass over the volume. */
const packInside = libraryKernel(
  function packInside(k, values: In, keys: In<"float32">, bits: Out<"uint32">) {
    const [word] = k.index;
    const pieces = k.unroll(8).map((piece) => k.load4(values, Math.min(32 * word + 4 * piece, values.length - 4)));
    let packed = k.uint32(0);
    for (const bit of k.unroll(32))
      packed |= k.uint32(k.encloses(k.heightOf(pieces[bit >> 2][bit & 3], keys), keys)) << bit;
    bits[word] = packed;
  },
  { helpers: { heightOf, encloses } },
);

/** Flags the cells that have corners on both sides, 32 at a time. All beyond the volume is outside. */
const flagCrossed = libraryKernel(function flagCrossed(
  k,
  bits: In<"uint32">,
  depth: Int,
  height: Int,
  width: Int,
  runs: Out<"uint32", 3>,
) {
  const [z, y, run] = k.index;
  const left = width - 32 * run;
  let [some, all] = [k.uint32(0), ~k.uint32(0)];
  for (const slice of [z - 1, z]) {
    for (const row of [y - 1, y]) {
      let [upper, before] = [k.uint32(0), k.uint32(0)];
      if (slice >= 0 && slice < depth && row >= 0 && row < height) {
        const first = (slice * height + row) * width + 32 * run;
        const [word, shift] = [first >> 5, first & 31];
        upper = (bits[word] >>> shift) | ((bits[word + 1] << 1) << (31 - shift));
        if (left < 32) upper &= (k.uint32(1) << left) - 1;
        if (run > 0) before = (bits[(first - 1) >> 5] >>> ((first - 1) & 31)) & 1;
      }
      const lower = (upper << 1) | before;
      some |= lower | upper;
      all &= lower & upper;
    }
  }
  runs.set(z, y, run, some & ~all);
});

async function middleOf(volume: NDArray): Promise<number> {
  const range = volume.size > 0 ? await extrema(volume, { finiteOnly: true }) : undefined;
  return range ? Math.fround(Math.fround(Number(range.least)) / 2 + Math.fround(Number(range.greatest)) / 2) : 0;
}

/**
 * The surface at which a volume, taken as float32, crosses a level (Lorensen and Cline 1987), with the vertices and
 * the winding of scikit-image's `marching_cubes`: in x, y, z order, triangles are anticlockwise from outside.
 *
 * There is one vertex on each crossed edge, in C order of the edges' lower voxels and then along z, y and x. Every side
 * of a triangle is in exactly one other, the other way round, except where an open surface meets the volume's edge.
 * Voxels of an object that share no face get separate surfaces. A voxel at the level counts as below it, and may give
 * triangles without area. NaN is outside, with the vertex halfway. Normals point to lower values in physical space.
 * Without a surface the arrays are empty.
 */
export async function marchingCubes(volume: NDArray, options: MarchingCubesOptions = {}): Promise<Mesh> {
  using work = new Workspace("marchingCubes");
  const { operation } = work;
  const source = work.borrow("volume", volume, { ranks: [3, 3] });
  requireOptions(operation, options, ["level", "spacing", "gradientDirection", "closed"]);
  const spacing = requirePerAxis(operation, "spacing", options.spacing ?? 1, 3, POSITIVE);
  const { gradientDirection = "descent" } = options;
  const isAbove = requireChoice(operation, "gradientDirection", gradientDirection, ["descent", "ascent"]) === "descent";
  const closed = requireBoolean(operation, "closed", options.closed ?? false);
  const level = requireNumber(operation, "level", options.level ?? (await middleOf(source)), FLOAT32);

  const keys = work.upload([level, level - Math.fround(level), Number(isAbove)], "float32");
  const runs = work.empty(runsOf(work, source.shape), "uint32");
  // The last cells of a row start their reads up to two words past its voxels.
  const bits = work.empty([ceilDivide(source.size, 32) + 2], "uint32");
  const padded = source.reinterpret(source.dtype, [roundUp(source.size, 4)]);
  if (source.size > 0) packInside.launch([bits.size - 2], padded, keys, bits);
  const [depth, height, width] = source.shape;
  flagCrossed.launch(runs.shape, bits, depth, height, width, runs);

  const { cells, runStarts } = await listCells(work, runs);
  const mesh = await meshLevel(work, { volume: source, cells, keys, guide: runStarts, spacing, closed });
  return { vertices: work.result(mesh.vertices), faces: work.result(mesh.faces), normals: work.result(mesh.normals) };
}
