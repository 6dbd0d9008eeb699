/** The maxima over space and scale, found with three scales in memory at a time. */
import { extrema } from "../../array/extrema.js";
import { libraryKernel } from "../../array/kernel.js";
import type { NDArray } from "../../array/ndarray.js";
import type { In, Out } from "../../compiler/language.js";
import type { DType, FloatType } from "../../dtype.js";
import { nearMaxima } from "../peaks/near-maxima.js";
import { ravelIndex, unravel } from "../volume.js";

export interface Spot {
  /** The voxel's flat index. */
  readonly place: number;
  readonly scale: number;
  readonly response: number;
}

export interface ScaleSearch {
  readonly scales: number;
  readonly threshold: number;
  readonly thresholdRel: number | undefined;
  /** For z, y and x. */
  readonly border: readonly number[];
  /** A new volume with the filter's response at a scale. */
  respond(scale: number): NDArray<FloatType>;
}

/** Gives each maximum of one scale its response, or -Infinity if it is beaten at a neighbouring scale. */
const compareScales = libraryKernel(
  function compareScales(k, own: In<DType, 3>, finer: In, coarser: In, places: In<"int32">, responses: Out) {
    const [spot] = k.index;
    const centre = k.unravel(places[spot], own.shape);
    const response = own[places[spot]];
    let isBeaten = false;
    for (let row = 0; row < 9; row++) {
      for (const column of k.unroll(3)) {
        const steps = [(row / 3) | 0, row % 3, column];
        const point = steps.map((step, axis) => Math.min(Math.max(centre[axis] + step - 1, 0), own.shape[axis] - 1));
        const i = k.ravelIndex(point, own.shape);
        for (const rival of [finer[i], coarser[i]]) isBeaten ||= rival > response;
      }
    }
    responses[spot] = isBeaten ? -Infinity : response;
  },
  { helpers: { unravel, ravelIndex } },
);

/** The strongest first; ties in C order, and then by scale. */
export async function findSpots({ scales, threshold, thresholdRel, border, respond }: ScaleSearch): Promise<Spot[]> {
  const spots: Spot[] = [];
  let cutoff = threshold;
  let own = respond(0);
  let finer = own;
  for (let scale = 0; scale < scales; scale++) {
    const coarser = scale + 1 < scales ? respond(scale + 1) : own;
    if (thresholdRel !== undefined) {
      const range = await extrema(own);
      if (range) cutoff = Math.max(cutoff, thresholdRel * range.greatest);
    }
    using places = await nearMaxima(own, cutoff, border);
    using responses = own.device.allocate("blobLog", places.shape, own.dtype);
    compareScales.launch(places.shape, own, finer, coarser, places, responses);
    const [found, values] = await Promise.all([places.read(), responses.read()]);
    for (const [spot, response] of values.entries())
      if (response > cutoff) spots.push({ place: found[spot], scale, response });
    if (finer !== own) finer.dispose();
    [finer, own] = [own, coarser];
  }
  return spots
    .filter(({ response }) => response > cutoff)
    .sort((a, b) => b.response - a.response || a.place - b.place || a.scale - b.scale);
}
