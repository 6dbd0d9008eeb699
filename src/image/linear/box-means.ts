/**
 * Means along one axis in two additions per voxel, whatever the box's size. The line is cut into blocks as long as the
 * box, so every box is the end of one block and the start of the next (van Herk, 1992). Unlike in a running sum nothing
 * is subtracted, so neither rounding errors nor NaNs outlast the box.
 */
import { distantBorderIndex } from "../../array/border.js";
import { libraryKernel } from "../../array/kernel.js";
import type { NDArray } from "../../array/ndarray.js";
import type { Workspace } from "../../array/workspace.js";
import type { Float, In, Int, Out } from "../../compiler/language.js";
import type { FloatType } from "../../dtype.js";
import { ceilDivide, linesAlong } from "../../shape.js";
import { type Border, type BorderMode, borderIndex, orFill } from "../border.js";

import { filteredType } from "./filter.js";

/** Samples that are loaded together. They are also summed apart from the total, which keeps long sums precise. */
const BATCH = 8;
/** For boxes that would leave most of a batch idle. */
const SHORT_BATCH = 2;
/** Neighbouring lines per CPU thread. They share the work on the border, and run as SIMD lanes. */
const CPU_LINES = { rows: 8, columns: 512 };
/** A GPU turns a volume of at least this many rows, so that neighbouring threads can read neighbouring voxels. */
const LEAST_ROWS_TO_TURN = 32;

const averageBlocks = libraryKernel(
  function averageBlocks(
    k,
    source: In,
    target: Out,
    [length, lines, size, lead]: readonly Int[],
    share: Float,
    cval: Float,
  ) {
    const [outer, block, strip] = k.alongRows ? [0, k.index[2], k.index[1]] : k.index;
    const [stride, apart] = k.alongRows ? [1, length] : [lines, 1];
    const start = outer * length * stride + strip * k.lines * apart;
    const begin = block * size;
    const count = Math.min(size, length - begin);
    const totals = k.local(target.dtype, k.lines);
    const forLines = (visit: (line: number) => void): void => {
      if (k.lines === 1) visit(0);
      else for (const line of k.spread(Math.min(k.lines, lines - strip * k.lines))) visit(line);
    };

    // Output j takes the block's samples from j on, and then the first j of the next block.
    for (const isBackwards of [true, false]) {
      const steps = isBackwards ? size : count;
      for (let done = 0; done < steps; done += k.batch) {
        const batch = k.unroll(k.batch).map((step) => {
          const j = isBackwards ? size - 1 - done - step : done + step;
          const position = begin - lead + j + (isBackwards ? 0 : size);
          const index = k.isDistant ? k.distantBorderIndex(position, length) : k.borderIndex(position, length);
          const from = start + index * stride;
          const to = start + (begin + Math.min(Math.max(j, 0), count - 1)) * stride;
          return { position, from, to, exists: j >= 0 && j < count };
        });
        forLines((line) => {
          const samples = batch.map(({ from, position }) =>
            k.orFill(k.cast(target.dtype, source[from + line * apart]), position, length, cval),
          );
          const ends = isBackwards ? [] : batch.map(({ to }) => target[to + line * apart]);
          const total = done === 0 ? 0 : totals[line];
          let sum = k.cast(target.dtype, 0);
          for (const [step, { to, exists }] of batch.entries()) {
            if (isBackwards) sum += samples[step];
            if (exists) target[to + line * apart] = isBackwards ? total + sum : (ends[step] + (total + sum)) * share;
            if (!isBackwards) sum += samples[step];
          }
          totals[line] = total + sum;
        });
      }
    }
  },
  {
    constants: { batch: BATCH, lines: 1, isDistant: false, alongRows: false, mode: "reflect" as BorderMode },
    helpers: { borderIndex, distantBorderIndex, orFill },
  },
);

export interface Box {
  readonly size: number;
  /** How many of its samples lie before the output. */
  readonly lead: number;
}

/** `target` must not be the image. */
export function writeBoxMeans(
  work: Workspace,
  image: NDArray,
  target: NDArray<FloatType>,
  axis: number,
  box: Box,
  border: Border,
): void {
  const [outer, length, inner] = linesAlong(image.shape, axis);
  const { wideGroups } = work.device.capabilities;
  if (wideGroups && inner === 1 && outer >= LEAST_ROWS_TO_TURN) {
    using turned = work.borrow("image", image.reshape([outer, length]).T);
    using means = work.empty(turned.shape, filteredType(image));
    using turnedBack = means.T;
    writeBoxMeans(work, turned, means, 0, box, border);
    using rows = target.reshape([outer, length]);
    rows.assign(turnedBack);
    return;
  }
  const alongRows = inner === 1;
  const lines = wideGroups ? 1 : CPU_LINES[alongRows ? "rows" : "columns"];
  const batch = box.size <= BATCH / 2 ? SHORT_BATCH : BATCH;
  const blocks = ceilDivide(length, box.size);
  const grid = alongRows ? [1, ceilDivide(outer, lines), blocks] : [outer, blocks, ceilDivide(inner, lines)];
  using source = image.ravel();
  using flat = target.ravel();
  averageBlocks
    .with({ batch, lines, alongRows, isDistant: box.size > length, mode: border.mode })
    .launch(grid, source, flat, [length, alongRows ? outer : inner, box.size, box.lead], 1 / box.size, border.cval);
}
