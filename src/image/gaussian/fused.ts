/**
 * The GPU shape for short filters: all axes in one trip through memory. A group takes a 32 x 32 tile through the
 * planes. It filters each plane in shared memory, and its threads keep the unfinished sums along z in registers.
 */

import { libraryKernel } from "../../array/kernel.js";
import type { Capabilities } from "../../backends/contract.js";
import type { Float, In, Int, Out, Thread } from "../../compiler/language.js";
import type { DType } from "../../dtype.js";
import { ceilDivide, type Shape } from "../../shape.js";
import { type Border, type BorderMode, borderIndex, orFill } from "../border.js";
import type { AxisFilter, Pass } from "./pass.js";
import { BUCKET, filterSamples, padToBucket, reachOf, type Weights } from "./short-filter.js";

const SIDE = 32;
const MOST_PLANE_RADIUS = 16;
/** Each step along z takes two registers per output. */
export const MOST_DEPTH_RADIUS = 8;

/** Adds one plane's sample to all the outputs that it reaches, and gives the output that this completes. */
function advanceDepth(
  k: Thread & { BUCKET: number; isOdd: readonly boolean[] },
  pending: Out,
  sample: number,
  weights: Weights,
  radius: number,
): number {
  const reach = weights.length - 1;
  if (reach === 0) return weights[0] * sample;
  const add = (tap: number, sum: number): number => {
    const distance = Math.abs(tap - reach);
    const weight = k.isOdd[0] && tap > reach ? -weights[distance] : weights[distance];
    return k.fma(weight, distance <= reach - k.BUCKET + 1 || distance <= radius ? sample : 0, sum);
  };
  const finished = add(0, pending[0]);
  for (const tap of k.unroll(1, 2 * reach + 1)) pending[tap - 1] = add(tap, tap < 2 * reach ? pending[tap] : 0);
  return finished;
}

const blurFused = libraryKernel(
  function blurFused(
    k,
    source: In<DType, 3>,
    target: Out,
    alongZ: Weights,
    alongY: Weights,
    alongX: Weights,
    radii: readonly Int[],
    planesPerGroup: Int,
    cval: Float,
  ) {
    const [depth, height, width] = source.shape;
    const [depthReach, reach] = [alongZ.length - 1, alongX.length - 1];
    const side = k.SIDE + 2 * reach;
    const steps = k.unroll(Math.ceil(side / 16));
    // Pitches of an odd number of quads keep 16-byte accesses free of bank conflicts.
    const [planePitch, rowsPitch] = [16 * steps.length + 4, k.SIDE + 4];
    const plane = k.shared("float32", 16 * steps.length * planePitch);
    const rows = k.shared("float32", side * rowsPitch);
    const [top, left] = [k.group[1] * k.SIDE, k.group[2] * k.SIDE];

    // For loading, the threads form a square of 16 x 16, in which a warp's two rows are four apart for the banks' sake.
    const loadX = k.thread & 15;
    const loadY = ((k.thread >> 5) & 3) + ((k.thread >> 4) & 1) * 4 + (k.thread >> 7) * 8;
    const ys = steps.map((step) => top - reach + Math.min(loadY + 16 * step, side - 1));
    const xs = steps.map((step) => left - reach + Math.min(loadX + 16 * step, side - 1));
    const places = ys.map((y) => xs.map((x) => k.borderIndex(y, height) * width + k.borderIndex(x, width)));
    const ahead = k.local(source.dtype, steps.length ** 2);
    const fetch = (z: number): void => {
      const start = k.borderIndex(z, depth) * (height * width);
      for (const i of steps) for (const j of steps) ahead[i * steps.length + j] = source[start + places[i][j]];
    };

    const [outX, outY] = [k.thread & 31, (k.thread >> 5) * 4];
    const corner = (top + outY) * width + left + outX;
    const room = left + outX < width ? height - top - outY : 0;
    const pending = k.unroll(4).map(() => k.local("float32", Math.max(2 * depthReach, 1)));
    const begin = k.group[0] * planesPerGroup;
    const end = Math.min(begin + planesPerGroup, depth);
    fetch(begin - depthReach);
    for (let z = begin - depthReach; z < end + depthReach; z++) {
      for (const i of steps) {
        for (const j of steps) {
          const inRow = k.orFill(k.float32(ahead[i * steps.length + j]), xs[j], width, cval);
          plane[(loadY + 16 * i) * planePitch + loadX + 16 * j] = k.orFill(
            k.orFill(inRow, ys[i], height, cval),
            z,
            depth,
            cval,
          );
        }
      }
      k.barrier();
      // The next plane travels while this one is filtered.
      fetch(z + 1);

      // Not all warps have a row. They take turns, so that each of the GPU's schedulers gets as much to do.
      const [row, x] = [(k.thread >> 2) ^ ((z & 1) << 4), (k.thread & 3) * 8];
      if (row < side) {
        const quads = k.unroll(2 + reach / 2).map((quad) => k.load4(plane, row * planePitch + x + 4 * quad));
        const samples = k.unroll(8 + 2 * reach).map((place) => quads[place >> 2][place & 3]);
        const [a, b, c, d, ...rest] = k.filterSamples(samples, 8, alongX, radii[2], k.isOdd[2]);
        k.store4(rows, row * rowsPitch + x, [a, b, c, d]);
        k.store4(rows, row * rowsPitch + x + 4, rest);
      }
      k.barrier();

      const column = k.unroll(4 + 2 * reach).map((place) => rows[(outY + place) * rowsPitch + outX]);
      const filtered = k.filterSamples(column, 4, alongY, radii[1], k.isOdd[1]);
      const finished = filtered.map((sample, j) => k.advanceDepth(pending[j], sample, alongZ, radii[0]));
      if (z - depthReach >= begin) {
        const first = (z - depthReach) * (height * width) + corner;
        if (room >= 4) for (const j of k.unroll(4)) target[first + j * width] = finished[j];
        else for (const j of k.unroll(3)) if (j < room) target[first + j * width] = finished[j];
      }
    }
  },
  {
    constants: { SIDE, BUCKET, isOdd: [false, false, false], mode: "nearest" as BorderMode },
    helpers: { borderIndex, orFill, filterSamples, advanceDepth },
    groupSize: 256,
  },
);

/** Whether the fused kernel can take the y and x axes. */
export function fusesPlanes(alongY: Float64Array, alongX: Float64Array): boolean {
  const reach = reachOf(alongX);
  return reach > 0 && reach <= MOST_PLANE_RADIUS && reach === reachOf(alongY);
}

/** More cuts along z fill the device more evenly, but each one filters the planes around it twice. */
function choosePlanesPerGroup(depth: number, tiles: number, reach: number, { residentGroups }: Capabilities): number {
  const cost = (planes: number): number =>
    ceilDivide(tiles * ceilDivide(depth, planes), residentGroups) * (planes + 2 * reach + 2);
  let best = depth;
  for (let cuts = 2; cuts <= Math.min(depth, 64); cuts++) {
    if (cost(ceilDivide(depth, cuts)) < cost(best)) best = ceilDivide(depth, cuts);
  }
  return best;
}

export function fusedPass(
  capabilities: Capabilities,
  [depth, height, width]: Shape,
  filters: readonly AxisFilter[],
  { mode, cval }: Border,
): Pass {
  const [alongZ, alongY, alongX] = filters.map(({ weights }) => padToBucket(weights));
  const radii = filters.map(({ weights }) => weights.length - 1);
  const tiles = [ceilDivide(height, SIDE), ceilDivide(width, SIDE)];
  const planes = choosePlanesPerGroup(depth, tiles[0] * tiles[1], alongZ.length - 1, capabilities);
  return {
    worksInPlace: false,
    run: (source, target) =>
      blurFused
        .with({ mode, isOdd: filters.map(({ isOdd }) => isOdd) })
        .launch([ceilDivide(depth, planes), ...tiles], source, target, alongZ, alongY, alongX, radii, planes, cval),
  };
}
