/**
 * The GPU shape for one axis and any radius. A group holds a piece of 32 lines in shared memory. Each thread makes a
 * run of outputs on one line, so a tap costs one load per run.
 */
import { libraryKernel } from "../../array/kernel.js";
import type { Workspace } from "../../array/workspace.js";
import type { Bound, Float, In, Int, Out, Thread } from "../../compiler/language.js";
import type { FloatType } from "../../dtype.js";
import { ceilDivide, linesAlong, type Shape } from "../../shape.js";
import { type Border, type BorderMode, borderIndex, orFill } from "../border.js";
import { type AxisFilter, hasRoomForTiles, type Pass } from "./pass.js";
import { BUCKET, filterSamples, padToBucket, reachOf, type Weights } from "./short-filter.js";

/** 256 threads are 32 lines by 8 runs. A tile has the rows for those runs, and `halo` more for the taps. */
const constants = {
  BUCKET,
  LINES: 32,
  RUNS: 8,
  PITCH: 33,
  run: 16,
  halo: 96,
  isOdd: false,
  mode: "nearest" as BorderMode,
};
/** The tile then takes 29 KiB. */
const MOST_HALO_RUNS = 6;

/** A short filter's weights come as numbers. A long one's come in an array, and its list of numbers is empty. */
type Filter = [short: Weights, long: In, radius: Int];
type TileThread = Thread & typeof constants & Bound<{ filterSamples: typeof filterSamples }>;

/** Adds `count` taps to a run's sums. `first` is the place in the tile of the first output's first sample. */
function addTaps(k: TileThread, tile: In, first: number, taps: In, count: number, sums: Out): void {
  const steps = k.unroll(k.run);
  // A ring: the sample for tap t and output j is at (t + j) % run.
  const window = k.local(tile.dtype, k.run);
  for (const j of k.unroll(k.run - 1)) window[j] = tile[first + j * k.PITCH];
  const addTap = (base: number, step: number): void => {
    window[(step + k.run - 1) % k.run] = tile[first + (base + step + k.run - 1) * k.PITCH];
    const weight = taps[base + step];
    for (const j of steps) sums[j] = k.fma(weight, window[(step + j) % k.run], sums[j]);
  };

  let base = 0;
  for (; base + k.run <= count; base += k.run) for (const step of steps) addTap(base, step);
  for (const step of k.unroll(k.run - 1)) {
    if (base + step >= count) break;
    addTap(base, step);
  }
}

/** This thread's outputs. `fill(shift)` must load the tile, starting that far from the group's first output. */
function filterRun(
  k: TileThread & Bound<{ addTaps: typeof addTaps }>,
  tile: In,
  [short, long, radius]: Filter,
  fill: (shift: number) => void,
): readonly number[] {
  const first = (k.thread >> 5) * k.run * k.PITCH + (k.thread & 31);
  if (short.length > 0) {
    fill(-k.halo / 2);
    k.barrier();
    return k.filterSamples(
      k.unroll(k.run + k.halo).map((row) => tile[first + row * k.PITCH]),
      k.run,
      short,
      radius,
      k.isOdd,
    );
  }

  const taps = k.shared(tile.dtype, k.halo);
  const sums = k.local(tile.dtype, k.run);
  for (let shift = -radius; shift <= radius; shift += k.halo) {
    const count = Math.min(radius + 1 - shift, k.halo);
    k.barrier();
    if (k.thread < count) {
      const weight = long[Math.abs(shift + k.thread)];
      taps[k.thread] = k.isOdd && shift + k.thread < 0 ? -weight : weight;
    }
    fill(shift);
    k.barrier();
    k.addTaps(tile, first, taps, count, sums);
  }
  return k.unroll(k.run).map((j) => sums[j]);
}

const options = { constants, helpers: { borderIndex, orFill, filterSamples, addTaps, filterRun }, groupSize: 256 };

/** Neighbouring lines are neighbours in memory, so threads load and store along their own line. */
const blurAcrossRows = libraryKernel(function blurAcrossRows(
  k,
  source: In,
  target: Out,
  [lines, length, inner]: readonly Int[],
  cval: Float,
  ...filter: Filter
) {
  const steps = k.unroll(k.run + k.halo / k.RUNS);
  const tile = k.shared(target.dtype, steps.length * k.RUNS * k.PITCH);
  const [lane, warp] = [k.thread & 31, k.thread >> 5];
  const line = k.group[1] * k.LINES + lane;
  const loadedLine = Math.min(line, lines - 1);
  const start = loadedLine + ((loadedLine / inner) | 0) * (length - 1) * inner;
  const begin = k.group[0] * k.RUNS * k.run;

  const sums = k.filterRun(tile, filter, (shift) => {
    // All the loads come before the first store, so that they are in flight together.
    const samples = steps.map((step) => {
      const position = begin + shift + step * k.RUNS + warp;
      return k.orFill(
        k.cast(target.dtype, source[start + k.borderIndex(position, length) * inner]),
        position,
        length,
        cval,
      );
    });
    for (const step of steps) tile[(step * k.RUNS + warp) * k.PITCH + lane] = samples[step];
  });
  const first = begin + warp * k.run;
  const count = line < lines ? length - first : 0;
  const at = start + first * inner;
  if (count >= k.run) for (const j of k.unroll(k.run)) target[at + j * inner] = sums[j];
  else for (const j of k.unroll(k.run)) if (j < count) target[at + j * inner] = sums[j];
}, options);

/** Lines are pieces of rows. They are turned on their way into the tile and out of it, to keep accesses coalesced. */
const blurAlongRows = libraryKernel(
  function blurAlongRows(
    k,
    source: In,
    target: Out,
    [rows, length, segments]: readonly Int[],
    cval: Float,
    ...filter: Filter
  ) {
    const span = k.RUNS * k.run;
    const steps = k.unroll(Math.ceil((span + k.halo) / 32));
    const tile = k.shared(target.dtype, steps.length * 32 * k.PITCH);
    const [lane, warp] = [k.thread & 31, k.thread >> 5];
    // Many rows give a tile the same piece of each. A few long ones fill it with their successive pieces.
    const carried = k.unroll(k.LINES / k.RUNS).map((turn) => {
      const column = turn * k.RUNS + warp;
      const line = k.group[0] * k.LINES + column;
      const row = k.splitsRows ? (line / segments) | 0 : line;
      const segment = k.splitsRows ? line - row * segments : k.group[1];
      return { column, exists: row < rows, start: Math.min(row, rows - 1) * length, begin: segment * span };
    });

    const sums = k.filterRun(tile, filter, (shift) => {
      const samples = carried.map(({ start, begin }) =>
        steps.map((step) => {
          const position = begin + shift + 32 * step + lane;
          return k.orFill(
            k.cast(target.dtype, source[start + k.borderIndex(position, length)]),
            position,
            length,
            cval,
          );
        }),
      );
      for (const turn of k.unroll(carried.length)) {
        for (const step of steps) tile[(32 * step + lane) * k.PITCH + carried[turn].column] = samples[turn][step];
      }
    });

    k.barrier();
    for (const j of k.unroll(k.run)) tile[(warp * k.run + j) * k.PITCH + lane] = sums[j];
    k.barrier();
    for (const { column, exists, start, begin } of carried) {
      const room = exists ? length - begin - lane : 0;
      for (const step of k.unroll(span / 32)) {
        const sum = tile[(32 * step + lane) * k.PITCH + column];
        if (32 * step < room) target[start + begin + lane + 32 * step] = sum;
      }
    }
  },
  { ...options, constants: { ...constants, splitsRows: false } },
);

export function tilePass(
  work: Workspace,
  shape: Shape,
  dtype: FloatType,
  axis: number,
  { weights, isOdd }: AxisFilter,
  { mode, cval }: Border,
): Pass {
  const [outer, length, inner] = linesAlong(shape, axis);
  const run = !hasRoomForTiles(work.device.capabilities) ? 4 : dtype === "float32" ? 16 : 8;
  const isShort = dtype === "float32" && weights.length > 1 && 2 * reachOf(weights) <= MOST_HALO_RUNS * run;
  const variant = { mode, run, isOdd, halo: isShort ? 2 * reachOf(weights) : MOST_HALO_RUNS * run };
  const segments = ceilDivide(length, constants.RUNS * run);
  return {
    worksInPlace: false,
    run(source, target) {
      const filter = [
        isShort ? padToBucket(weights) : [],
        isShort ? source : work.upload([...weights], dtype),
        weights.length - 1,
      ] as const;
      if (inner > 1) {
        const grid = [segments, ceilDivide(outer * inner, constants.LINES)];
        blurAcrossRows.with(variant).launch(grid, source, target, [outer * inner, length, inner], cval, ...filter);
        return;
      }
      const splitsRows = outer < constants.LINES;
      const grid = splitsRows
        ? [ceilDivide(outer * segments, constants.LINES), 1]
        : [ceilDivide(outer, constants.LINES), segments];
      blurAlongRows
        .with({ ...variant, splitsRows })
        .launch(grid, source, target, [outer, length, segments], cval, ...filter);
    },
  };
}
