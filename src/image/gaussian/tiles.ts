/**
 * The GPU shape for one axis and any radius. A group holds a piece of 32 lines in shared memory. Each thread makes a
 * run of outputs on one line from a window of samples in its registers, so a tap costs one load per run.
 */
import { libraryKernel } from "../../array/kernel.js";
import type { Workspace } from "../../array/workspace.js";
import type { Bound, Float, In, Int, Out, Thread } from "../../compiler/language.js";
import type { FloatType } from "../../dtype.js";
import { ceilDivide, type Shape } from "../../shape.js";
import { type BorderMode, borderIndex, orFill } from "../border.js";
import { type Border, linesAlong, type Pass } from "./pass.js";

/** 256 threads are 32 lines by 8 runs. A tile covers those runs, and 6 more runs' worth of taps. */
const constants = { LINES: 32, RUNS: 8, TAP_RUNS: 6, PITCH: 33, run: 16, mode: "nearest" as BorderMode };

type TileThread = Thread & typeof constants & Bound<{ borderIndex: typeof borderIndex; orFill: typeof orFill }>;

/** Adds `count` taps to a run's sums. `first` is the place in the tile of the first output's first sample. */
function addTaps(k: TileThread, tile: In, first: number, taps: In, count: number, sums: Out): void {
  const steps = k.unroll(k.run);
  // A ring: the sample for tap t and output j is at (t + j) % run.
  const window = k.local(tile.dtype, k.run);
  for (const j of k.unroll(k.run - 1)) window[j] = tile[first + j * k.PITCH];
  const addTap = (base: number, step: number, weight: number): void => {
    window[(step + k.run - 1) % k.run] = tile[first + (base + step + k.run - 1) * k.PITCH];
    for (const j of steps) sums[j] = k.fma(weight, window[(step + j) % k.run], sums[j]);
  };

  let base = 0;
  for (; base + k.run <= count; base += k.run) {
    for (const quad of k.unroll(k.run / 4)) {
      const weights = k.load4(taps, base + 4 * quad);
      for (const step of k.unroll(4)) addTap(base, 4 * quad + step, weights[step]);
    }
  }
  // No tap is padded with a zero weight, which would spread a NaN too far.
  for (const step of k.unroll(k.run - 1)) {
    if (base + step >= count) break;
    addTap(base, step, taps[base + step]);
  }
}

/** Works through the taps as many at a time as fit. `fill(shift, rows)` must load that many rows of the tile. */
function filterRun(
  k: TileThread & Bound<{ addTaps: typeof addTaps }>,
  tile: In,
  weights: In,
  isNeeded: boolean,
  fill: (shift: number, rows: number) => void,
): Out {
  const chunk = k.TAP_RUNS * k.run;
  const taps = k.shared(tile.dtype, chunk);
  const sums = k.local(tile.dtype, k.run);
  const radius = weights.length - 1;
  for (let shift = -radius; shift <= radius; shift += chunk) {
    const count = Math.min(radius + 1 - shift, chunk);
    if (k.thread < count) taps[k.thread] = weights[Math.abs(shift + k.thread)];
    fill(shift, k.RUNS * k.run + count - 1);
    k.barrier();
    if (isNeeded) k.addTaps(tile, (k.thread >> 5) * k.run * k.PITCH + (k.thread & 31), taps, count, sums);
    k.barrier();
  }
  return sums;
}

const options = { constants, helpers: { borderIndex, orFill, addTaps, filterRun }, groupSize: 256 };

/** Neighbouring lines are neighbours in memory, so threads load and store along their own line. */
const blurAcrossRows = libraryKernel(function blurAcrossRows(
  k,
  source: In,
  target: Out,
  weights: In,
  [lines, length, inner]: readonly Int[],
  cval: Float,
) {
  const tile = k.shared(target.dtype, (k.RUNS + k.TAP_RUNS) * k.run * k.PITCH);
  const [lane, warp] = [k.thread & 31, k.thread >> 5];
  const line = k.group[1] * k.LINES + lane;
  const loadedLine = Math.min(line, lines - 1);
  const outer = (loadedLine / inner) | 0;
  const start = loadedLine + outer * (length - 1) * inner;
  const begin = k.group[0] * k.RUNS * k.run;
  const first = begin + warp * k.run;

  const sums = k.filterRun(tile, weights, first < length, (shift, rows) => {
    // Loads go in batches without a branch between them, so that they are in flight together.
    const batch = k.RUNS + k.TAP_RUNS;
    for (const part of k.unroll(k.run / k.RUNS)) {
      if (part * batch * k.RUNS >= rows) continue;
      const row = (step: number): number => (part * batch + step) * k.RUNS + warp;
      const samples = k.unroll(batch).map((step) => {
        const position = begin + shift + row(step);
        return k.orFill(
          k.cast(target.dtype, source[start + k.borderIndex(position, length) * inner]),
          position,
          length,
          cval,
        );
      });
      for (const step of k.unroll(batch)) tile[row(step) * k.PITCH + lane] = samples[step];
    }
  });
  if (line >= lines) return;
  for (const j of k.unroll(k.run)) if (first + j < length) target[start + (first + j) * inner] = sums[j];
}, options);

/** Lines are pieces of rows. They are turned on their way into the tile and out of it, to keep accesses coalesced. */
const blurAlongRows = libraryKernel(function blurAlongRows(
  k,
  source: In,
  target: Out,
  weights: In,
  [rows, length, segments]: readonly Int[],
  cval: Float,
) {
  const tileRows = (k.RUNS + k.TAP_RUNS) * k.run;
  const tile = k.shared(target.dtype, Math.ceil(tileRows / 32) * 32 * k.PITCH);
  const [lane, warp] = [k.thread & 31, k.thread >> 5];
  const span = k.RUNS * k.run;
  const carried = k.unroll(k.LINES / k.RUNS).map((turn) => {
    const column = turn * k.RUNS + warp;
    const line = k.group[0] * k.LINES + column;
    const row = (line / segments) | 0;
    return {
      column,
      exists: row < rows,
      start: Math.min(row, rows - 1) * length,
      begin: (line - row * segments) * span,
    };
  });

  const sums = k.filterRun(tile, weights, warp * k.run < length, (shift) => {
    const steps = k.unroll(Math.ceil(tileRows / 32));
    for (const { column, start, begin } of carried) {
      const samples = steps.map((step) => {
        const position = begin + shift + 32 * step + lane;
        return k.orFill(k.cast(target.dtype, source[start + k.borderIndex(position, length)]), position, length, cval);
      });
      for (const step of steps) tile[(32 * step + lane) * k.PITCH + column] = samples[step];
    }
  });

  for (const j of k.unroll(k.run)) tile[(warp * k.run + j) * k.PITCH + lane] = sums[j];
  k.barrier();
  for (const { column, exists, start, begin } of carried) {
    for (const step of k.unroll(span / 32)) {
      const place = 32 * step + lane;
      if (exists && begin + place < length) target[start + begin + place] = tile[place * k.PITCH + column];
    }
  }
}, options);

export function tilePass(
  work: Workspace,
  shape: Shape,
  dtype: FloatType,
  axis: number,
  weights: Float64Array,
  { mode, cval }: Border,
): Pass {
  const [outer, length, inner] = linesAlong(shape, axis);
  const run = dtype === "float32" ? 16 : 8;
  const segments = ceilDivide(length, constants.RUNS * run);
  const onDevice = work.upload([...weights], dtype);
  return {
    worksInPlace: false,
    run(source, target) {
      if (inner === 1) {
        const grid = [ceilDivide(outer * segments, constants.LINES)];
        blurAlongRows.with({ mode, run }).launch(grid, source, target, onDevice, [outer, length, segments], cval);
      } else {
        const grid = [segments, ceilDivide(outer * inner, constants.LINES)];
        blurAcrossRows.with({ mode, run }).launch(grid, source, target, onDevice, [outer * inner, length, inner], cval);
      }
    },
  };
}
