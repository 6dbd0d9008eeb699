/**
 * The GPU shape for the maximum of a box across the rows. A thread makes a run of outputs in registers.
 * Each is the greatest of a suffix of the run's first samples, a prefix of its last ones, and the middle that all share.
 * Long middles are themselves a box filter of the maxima of blocks, so the cost has a bound for all sizes.
 */
import { libraryKernel } from "../../array/kernel.js";
import type { View } from "../../array/view.js";
import type { Workspace } from "../../array/workspace.js";
import type { In, Int, Out } from "../../compiler/language.js";
import { ceilDivide, roundUp } from "../../shape.js";
import { type BorderMode, borderIndex, orFill } from "../border.js";
import { ANY_FORMAT, decode, encode, formatOf, type Reading } from "./keys.js";
import type { AxisWindow } from "./window.js";

/** A run is a power of two, and no longer than the box. */
const MOST_RUN = 16;
/** Up to this length a thread reads the middle itself. */
const MOST_DIRECT_MIDDLE = 48;
/** So many lines are finished before the next begin, which keeps the samples that runs share in the cache. */
const LINES_PER_STRIP = 1024;

/** Where the middles come from, or "blocks" for the launch that makes only the maximum of each. */
type Stage = "direct" | "blocks" | "fromBlocks";

const maximaAcrossRows = libraryKernel(
  function maximaAcrossRows(
    k,
    source: In,
    target: Out,
    blocks: In,
    [length, inner, strips, stripWidth]: readonly Int[],
    [size, before, blockCount]: readonly Int[],
    cval: number,
    isReversed: boolean,
  ) {
    const [strip, run, lane] = k.index;
    const outer = (strip / strips) | 0;
    const line = (strip - outer * strips) * stripWidth + lane;
    if (line >= inner) return;
    const start = outer * length * inner + line;
    const first = run * k.run;
    const keyAt = (step: number): number => {
      const position = first - before + step;
      const sample = source[start + k.borderIndex(position, length) * inner];
      return k.encode(k.orFill(sample, position, length, cval), isReversed);
    };
    const steps = k.unroll(k.stage === "blocks" ? 0 : k.run);
    const [head, tail] = [steps.map((step) => keyAt(step)), steps.map((step) => keyAt(size - 1 + step))];

    const block = (outer * blockCount + run) * inner + line;
    let greatest = k.cast(k.keyType, 0);
    if (k.stage === "fromBlocks") greatest = k.encode(blocks[block], isReversed);
    else {
      for (let step = k.run; step < size - 1; step += k.batch)
        greatest = Math.max(greatest, ...k.unroll(k.batch).map((turn) => keyAt(Math.min(step + turn, size - 2))));
    }
    if (k.stage === "blocks") target[block] = k.decode(greatest, isReversed);

    const suffixes = steps.map((step) => {
      greatest = Math.max(greatest, head[k.run - 1 - step]);
      return greatest;
    });
    let prefix = k.cast(k.keyType, 0);
    for (const step of steps) {
      prefix = Math.max(prefix, tail[step]);
      const maximum = k.decode(Math.max(prefix, suffixes[k.run - 1 - step]), isReversed);
      if (first + step < length) target[start + (first + step) * inner] = maximum;
    }
  },
  {
    constants: { ...ANY_FORMAT, mode: "nearest" as BorderMode, stage: "direct" as Stage, run: 0, batch: 0 },
    helpers: { borderIndex, orFill, encode, decode },
  },
);

export function filterInRuns(work: Workspace, source: View, target: View, window: AxisWindow, reading: Reading): void {
  const { lines, size, before } = window;
  const [outer, length, inner] = lines;
  const run = Math.min(2 ** Math.floor(Math.log2(size)), MOST_RUN);
  const runs = ceilDivide(length, run);
  const strips = ceilDivide(inner, LINES_PER_STRIP);
  const stripWidth = Math.min(roundUp(inner / strips, 64), inner);
  const middle = size - 1 - run;
  const blocksPerMiddle = Math.floor(middle / run);
  const blockCount = runs + blocksPerMiddle - 1;
  const launch = (stage: Stage, count: number, to: View, blocks: View, reach: number): void =>
    maximaAcrossRows
      .with({ ...formatOf(source.dtype), mode: reading.mode, stage, run, batch: run / 2 })
      .launch(
        [outer * strips, count, stripWidth],
        source,
        to,
        blocks,
        [length, inner, strips, stripWidth],
        [reach, before, blockCount],
        reading.cval,
        reading.isReversed,
      );
  if (middle <= MOST_DIRECT_MIDDLE) {
    launch("direct", runs, target, source, size);
    return;
  }

  const blockLines = [outer, blockCount, inner];
  using blockArray = work.empty(blockLines, source.dtype);
  using middleArray = work.empty(blockLines, source.dtype);
  const [blocks, middles] = [blockArray, middleArray].map((array) => array.viewFor(work.operation));
  // Blocks begin a run apart, and overlap by what is left over of the middle.
  launch("blocks", blockCount, blocks, source, size - (blocksPerMiddle - 1) * run);
  const ofBlocks = { lines: blockLines, size: blocksPerMiddle, before: 0 };
  filterInRuns(work, blocks, middles, ofBlocks, { ...reading, mode: "nearest" });
  launch("fromBlocks", runs, target, middles, size);
}
