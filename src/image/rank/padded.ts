/** A volume as keys with its borders written out, in which each cell of a window lies at a fixed flat offset. */
import { distantBorderIndex } from "../../array/border.js";
import { libraryKernel } from "../../array/kernel.js";
import type { NDArray } from "../../array/ndarray.js";
import type { View } from "../../array/view.js";
import type { Workspace } from "../../array/workspace.js";
import type { In, Int, Out } from "../../compiler/language.js";
import type { DType } from "../../dtype.js";
import { ArgumentError } from "../../errors.js";
import { ceilDivide, MAX_ELEMENTS, sizeOf } from "../../shape.js";
import { type BorderMode, borderIndex, orFill } from "../border.js";
import { ANY_FORMAT, encode, formatOf, type Reading } from "./keys.js";
import type { Window } from "./window.js";

export interface Padded {
  /** The window of output (z, y, x) has its first corner at those coordinates. */
  readonly keys: NDArray;
  /** The distances between planes and between rows. */
  readonly pitches: readonly [number, number];
}

const padKeys = libraryKernel(
  function padKeys(
    k,
    source: In<DType, 3>,
    keys: Out,
    [planePitch, rowPitch, paddedHeight]: readonly Int[],
    before: readonly Int[],
    cval: number,
    isReversed: boolean,
  ) {
    const [depth, height, width] = source.shape;
    const rows = k.unroll(k.rows).map((row) => Math.min(k.index[1] * k.rows + row, paddedHeight - 1));
    const [z, x] = [k.index[0] - before[0], k.index[2] - before[2]];
    const indexOf = (position: number, length: number): number =>
      k.reachesFar ? k.distantBorderIndex(position, length) : k.borderIndex(position, length);
    const samples = rows.map((row) => {
      const y = row - before[1];
      const sample = source.get(indexOf(z, depth), indexOf(y, height), indexOf(x, width));
      return k.orFill(k.orFill(k.orFill(sample, x, width, cval), y, height, cval), z, depth, cval);
    });
    for (const [turn, row] of rows.entries())
      keys[k.index[0] * planePitch + row * rowPitch + k.index[2]] = k.encode(samples[turn], isReversed);
  },
  {
    constants: { ...ANY_FORMAT, mode: "nearest" as BorderMode, reachesFar: false, rows: 0 },
    helpers: { borderIndex, distantBorderIndex, orFill, encode },
  },
);

/** How many rows a thread takes, here and in the kernels that read the keys. */
export const ROWS_PER_THREAD = 4;
/** The longest tile of a kernel that reads the keys. */
export const MOST_TILE = 1024;

/** Whole tiles and runs of rows can be read: after the last key come arbitrary ones. */
export function padWithBorders(work: Workspace, source: View, window: Window, reading: Reading): Padded {
  const shape = source.shape.map((length, axis) => length + window.shape[axis] - 1);
  const [depth, height, width] = shape;
  const pitches = [height * width, width] as const;
  const format = formatOf(source.dtype);
  const spareRows = source.shape[1] > 1 ? ROWS_PER_THREAD - 1 : 0;
  const room = sizeOf(shape) + spareRows * width + MOST_TILE;
  if (room > MAX_ELEMENTS) {
    throw new ArgumentError(work.operation, {
      argument: window.flags ? "footprint" : "size",
      expected: `small enough that the image with its borders has at most ${MAX_ELEMENTS} voxels`,
      received: `one that makes them ${room}`,
      remedy: "Take a smaller window, or work on the image in parts.",
    });
  }
  const keys = work.empty([room], format.keyType);
  const reachesFar = window.shape.some((side, axis) => side > source.shape[axis]);
  const rows = height > 1 ? ROWS_PER_THREAD : 1;
  padKeys
    .with({ ...format, mode: reading.mode, reachesFar, rows })
    .launch(
      [depth, ceilDivide(height, rows), width],
      source,
      keys,
      [...pitches, height],
      window.before,
      reading.cval,
      reading.isReversed,
    );
  return { keys, pitches };
}
