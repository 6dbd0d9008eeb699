/** The CPU shape: a thread copies a block with its border into scratch memory, and filters it there in SIMD strips. */
import { libraryKernel } from "../../array/kernel.js";
import type { Workspace } from "../../array/workspace.js";
import type { Float, In, Int, Out, Thread } from "../../compiler/language.js";
import type { FloatType } from "../../dtype.js";
import { ceilDivide, linesAlong, type Shape } from "../../shape.js";
import { type Border, type BorderMode, borderIndex, orFill } from "../border.js";
import type { AxisFilter, Pass } from "./pass.js";

/** Outputs along the axis per block. An axis that is no longer can be filtered in place. */
const SPAN = 1024;
const ROWS_PER_BLOCK = 16;
const COLUMNS_PER_BLOCK = 256;
/** Not a power of two, so that a strip's rows spread over the cache's sets. */
const PITCH = COLUMNS_PER_BLOCK + 16;

/**
 * Filters `k.strip` neighbouring outputs, and stores the first `count` of them. A strip is four vectors: V8 makes all
 * the loads of a step before any arithmetic, and with more they would spill out of the registers.
 */
function filterStrip(
  k: Thread & { strip: number; isOdd: boolean },
  block: In,
  centre: number,
  pitch: number,
  weights: In,
  target: Out,
  first: number,
  count: number,
): void {
  const vectors = k.unroll(k.strip / 4);
  for (const lane of k.spread(4)) {
    const sums = k.local(target.dtype, vectors.length);
    for (let distance = weights.length - 1; distance > 0; distance--) {
      const weight = weights[distance];
      const [before, after] = [centre + lane - distance * pitch, centre + lane + distance * pitch];
      if (k.isOdd) for (const v of vectors) sums[v] += weight * (block[after + 4 * v] - block[before + 4 * v]);
      else for (const v of vectors) sums[v] += weight * (block[before + 4 * v] + block[after + 4 * v]);
    }
    for (const v of vectors) sums[v] += weights[0] * block[centre + lane + 4 * v];
    if (count >= k.strip) for (const v of vectors) target[first + lane + 4 * v] = sums[v];
    else for (const v of vectors) if (lane + 4 * v < count) target[first + lane + 4 * v] = sums[v];
  }
}

const options = {
  constants: {
    SPAN,
    ROWS_PER_BLOCK,
    COLUMNS_PER_BLOCK,
    PITCH,
    mode: "nearest" as BorderMode,
    strip: 16,
    mostRadius: 0,
    isOdd: false,
  },
  helpers: { borderIndex, orFill, filterStrip },
  groupSize: 1,
};

const blurRows = libraryKernel(function blurRows(
  k,
  source: In,
  target: Out,
  weights: In,
  [rows, length]: readonly Int[],
  cval: Float,
) {
  const line = k.shared(target.dtype, k.SPAN + 2 * k.mostRadius + k.strip);
  const radius = weights.length - 1;
  const begin = k.group[1] * k.SPAN;
  const count = Math.min(length - begin, k.SPAN);
  const origin = begin - radius;
  // Whole strips are computed, and stale denormal numbers in their spare lanes would be slow.
  const end = begin + Math.ceil(count / k.strip) * k.strip + radius;
  const [insideBegin, insideEnd] = [Math.max(origin, 0), Math.min(end, length)];

  const firstRow = k.group[0] * k.ROWS_PER_BLOCK;
  for (let row = firstRow; row < Math.min(firstRow + k.ROWS_PER_BLOCK, rows); row++) {
    const start = row * length;
    const copyBorder = (x: number): void => {
      line[x - origin] = k.orFill(k.cast(target.dtype, source[start + k.borderIndex(x, length)]), x, length, cval);
    };
    for (const x of k.spread(origin, insideBegin)) copyBorder(x);
    for (const x of k.spread(insideBegin, insideEnd)) line[x - origin] = source[start + x];
    for (const x of k.spread(insideEnd, end)) copyBorder(x);
    for (let x = 0; x < count; x += k.strip)
      k.filterStrip(line, radius + x, 1, weights, target, start + begin + x, count - x);
  }
}, options);

const blurColumns = libraryKernel(function blurColumns(
  k,
  source: In,
  target: Out,
  weights: In,
  [length, inner]: readonly Int[],
  cval: Float,
) {
  const block = k.shared(target.dtype, (k.SPAN + 2 * k.mostRadius) * k.PITCH);
  const radius = weights.length - 1;
  const [outer, segment, columnBlock] = k.group;
  const begin = segment * k.SPAN;
  const count = Math.min(length - begin, k.SPAN);
  const columns = Math.min(inner - columnBlock * k.COLUMNS_PER_BLOCK, k.COLUMNS_PER_BLOCK);
  const corner = outer * length * inner + columnBlock * k.COLUMNS_PER_BLOCK;

  for (let row = 0; row < count + 2 * radius; row++) {
    const position = begin - radius + row;
    const start = corner + k.borderIndex(position, length) * inner;
    for (const x of k.spread(columns))
      block[row * k.PITCH + x] = k.orFill(k.cast(target.dtype, source[start + x]), position, length, cval);
    for (const x of k.spread(columns, Math.ceil(columns / k.strip) * k.strip)) block[row * k.PITCH + x] = 0;
  }
  for (let row = 0; row < count; row++) {
    for (let x = 0; x < columns; x += k.strip) {
      k.filterStrip(
        block,
        (row + radius) * k.PITCH + x,
        k.PITCH,
        weights,
        target,
        corner + (begin + row) * inner + x,
        columns - x,
      );
    }
  }
}, options);

export function cacheBlockPass(
  work: Workspace,
  shape: Shape,
  dtype: FloatType,
  axis: number,
  { weights, isOdd }: AxisFilter,
  { mode, cval }: Border,
): Pass {
  const [outer, length, inner] = linesAlong(shape, axis);
  const segments = ceilDivide(length, SPAN);
  const onDevice = work.upload([...weights], dtype);
  const constants = {
    mode,
    isOdd,
    strip: dtype === "float32" ? 16 : 8,
    mostRadius: Math.max(512, 2 ** Math.ceil(Math.log2(weights.length))),
  };
  return {
    worksInPlace: segments === 1,
    run(source, target) {
      if (inner === 1) {
        blurRows
          .with(constants)
          .launch([ceilDivide(outer, ROWS_PER_BLOCK), segments], source, target, onDevice, [outer, length], cval);
      } else {
        const grid = [outer, segments, ceilDivide(inner, COLUMNS_PER_BLOCK)];
        blurColumns.with(constants).launch(grid, source, target, onDevice, [length, inner], cval);
      }
    },
  };
}
