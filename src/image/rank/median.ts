import { requireOptions } from "../../array/arguments.js";
import { libraryKernel } from "../../array/kernel.js";
import { NDArray } from "../../array/ndarray.js";
import { Workspace } from "../../array/workspace.js";
import type { In, Int, Out } from "../../compiler/language.js";
import { type DType, itemSize } from "../../dtype.js";
import { ceilDivide, sizeOf } from "../../shape.js";
import { IMAGE } from "../volume.js";
import { filterVolume, RANK_OPTIONS, type RankFilterOptions, requireReading } from "./filter.js";
import { ANY_FORMAT, decode, formatOf } from "./keys.js";
import { merge, mergeAll, slidingMedians } from "./network.js";
import { type Padded, padWithBorders, ROWS_PER_THREAD } from "./padded.js";
import { runsOf } from "./runs.js";
import { requireWindow, type Window } from "./window.js";

/** A larger network takes too long to compile, and more registers than a GPU has. */
const MOST_NETWORK_CELLS = 125;
/** Above this, a network serves two rows. */
const MOST_CELLS_FOR_ALL_ROWS = 49;

/** The window is `k.height` slices, a row apart, each with a cell at each of `offsets`. */
const mediansByNetwork = libraryKernel(
  function mediansByNetwork(
    k,
    keys: In,
    target: Out<DType, 3>,
    offsets: readonly Int[],
    [planePitch, rowPitch]: readonly Int[],
  ) {
    const [z, y, x] = [k.index[0], k.index[1] * k.rows, k.index[2]];
    const slices = k.unroll(k.height + k.rows - 1).map((row) => {
      const corner = z * planePitch + (y + row) * rowPitch + x;
      return k.mergeAll(offsets.map((offset) => [keys[corner + offset]]));
    });
    for (const [row, median] of k.slidingMedians(slices, k.height).entries())
      if (y + row < target.shape[1]) target.set(z, y + row, x, k.decode(median, false));
  },
  { constants: { ...ANY_FORMAT, height: 0, rows: 0 }, helpers: { decode, merge, mergeAll, slidingMedians } },
);

/** The median is the greatest key that at most half of the window lies below. It is found from its top bit down. */
const mediansByBits = libraryKernel(
  function mediansByBits(
    k,
    keys: In,
    target: Out<DType, 3>,
    offsets: In<"int32">,
    bounds: In<"int32">,
    [planePitch, rowPitch]: readonly Int[],
    bits: Int,
  ) {
    const [z, y, x] = [k.index[0], k.index[1] * k.rows, k.index[2]];
    const rows = k.unroll(k.rows);
    const corners = rows.map((row) => z * planePitch + (y + row) * rowPitch + x);
    const count = bounds[0];
    const medians = k.local(k.keyType, k.rows);
    for (let bit = bits - 1; bit >= 0; bit--) {
      const trials = rows.map((row) => medians[row] | (k.cast(k.keyType, 1) << bit));
      const below = k.local("int32", k.rows);
      for (let cell = 0; cell < count; cell++) {
        const offset = offsets[cell];
        for (const row of rows) below[row] += k.int32(keys[corners[row] + offset] < trials[row]);
      }
      for (const row of rows) medians[row] = below[row] <= count >> 1 ? trials[row] : medians[row];
    }
    for (const row of rows)
      if (y + row < target.shape[1]) target.set(z, y + row, x, count > 0 ? k.decode(medians[row], false) : 0);
  },
  { constants: { ...ANY_FORMAT, rows: 0 }, helpers: { decode } },
);

/** A window that the host knows to be small, as equal slices along y. Only a box has more than one. */
function slicesOf({ shape, flags }: Window, { pitches }: Padded): { offsets: number[]; height: number } | undefined {
  if (flags instanceof NDArray) return undefined;
  if ((flags?.filter(Boolean).length ?? sizeOf(shape)) > MOST_NETWORK_CELLS) return undefined;
  const [depth, height, width] = flags ? shape : shape.with(1, 1);
  const offsets: number[] = [];
  for (let row = 0; row < depth * height; row++) {
    const start = Math.floor(row / height) * pitches[0] + (row % height) * pitches[1];
    for (let x = 0; x < width; x++) if (!flags || flags[row * width + x]) offsets.push(start + x);
  }
  return { offsets, height: shape[1] / height };
}

/**
 * The median of a box or footprint around each voxel, as `scipy.ndimage.median_filter` gives it. The default is a box
 * of 3. An even count gives the upper of the two middle values, and an even side reaches one further towards lower
 * indices. NaN counts as greater than every number, as in `sort`, and -0 is less than 0. Up to 125 cells that are known
 * on the host take a selection network (Adams 2021); other windows cost their cells times the dtype's bits.
 */
export function medianFilter<D extends DType>(image: NDArray<D>, options: RankFilterOptions<D> = {}): NDArray<D> {
  using work = new Workspace("medianFilter");
  const plain = work.borrow("image", image, IMAGE);
  requireOptions(work.operation, options, RANK_OPTIONS);
  const { footprint, size = footprint === undefined ? 3 : undefined } = options;
  const window = requireWindow(work, plain.ndim, { size, footprint });
  const reading = requireReading(work.operation, plain.dtype, options, false);
  return filterVolume(work, plain, options.out, (source, target) => {
    const [depth, height, width] = source.shape;
    const padded = padWithBorders(work, source, window, reading);
    const { keys, pitches } = padded;
    const format = formatOf(source.dtype);
    const slices = slicesOf(window, padded);
    const gridFor = (rows: number): number[] => [depth, ceilDivide(height, rows), width];
    const mostRows = height > 1 ? ROWS_PER_THREAD : 1;
    if (slices) {
      const sharing = slices.height === 1 ? 1 : sizeOf(window.shape) > MOST_CELLS_FOR_ALL_ROWS ? 2 : mostRows;
      const rows = Math.min(sharing, mostRows);
      mediansByNetwork
        .with({ ...format, height: slices.height, rows })
        .launch(gridFor(rows), keys, target, slices.offsets, pitches);
    } else {
      const { offsets, bounds } = runsOf(work, window, padded, 1);
      const bits = plain.dtype === "bool" ? 1 : 8 * itemSize(plain.dtype);
      mediansByBits
        .with({ ...format, rows: mostRows })
        .launch(gridFor(mostRows), keys, target, offsets, bounds, pitches, bits);
    }
  });
}
