/** Grey and binary morphology with flat footprints, as in `skimage.morphology` (Serra 1982). */
import { requireChoice, requireOptions } from "../array/arguments.js";
import { libraryMap } from "../array/elementwise/map.js";
import type { NDArray } from "../array/ndarray.js";
import { Workspace } from "../array/workspace.js";
import type { Thread } from "../compiler/language.js";
import type { DType } from "../dtype.js";
import { BORDER_MODES, type BorderMode } from "./border.js";
import { ball } from "./footprints.js";
import { findExtremes } from "./rank/extremes.js";
import { filterVolume, RANK_OPTIONS, type RankFilterOptions, requireReading } from "./rank/filter.js";
import type { Reading } from "./rank/keys.js";
import { mirrored, requireWindow } from "./rank/window.js";
import { IMAGE } from "./volume.js";

/** Past the edge lies the dtype's least value ("min"), its greatest ("max"), or whichever has no effect ("ignore"). */
export type MorphologyMode = BorderMode | "ignore" | "min" | "max";

/** Without `size` or `footprint`, the footprint is the cross of a voxel and its face neighbours. */
export type MorphologyOptions<D extends DType = DType> = RankFilterOptions<D, MorphologyMode>;

/**
 * The least value under the footprint, or NaN if there is one. An even side reaches one further towards higher indices,
 * which is the other way than in `minimumFilter`.
 */
export function erosion<D extends DType>(image: NDArray<D>, options: MorphologyOptions<D> = {}): NDArray<D> {
  return morph("erosion", image, options, ["erode"]);
}

/** The greatest value under the footprint, which lies as it does in `erosion` and is not mirrored. */
export function dilation<D extends DType>(image: NDArray<D>, options: MorphologyOptions<D> = {}): NDArray<D> {
  return morph("dilation", image, options, ["dilate"]);
}

/** An erosion, then a dilation with the mirrored footprint. It removes bright details that the footprint does not fit in. */
export function opening<D extends DType>(image: NDArray<D>, options: MorphologyOptions<D> = {}): NDArray<D> {
  return morph("opening", image, options, ["erode", "dilate"]);
}

/** A dilation, then an erosion with the mirrored footprint. It fills dark details that the footprint does not fit in. */
export function closing<D extends DType>(image: NDArray<D>, options: MorphologyOptions<D> = {}): NDArray<D> {
  return morph("closing", image, options, ["dilate", "erode"]);
}

/** The image less its `opening`: the bright details without their background. Integers wrap, and bools take the xor. */
export function whiteTophat<D extends DType>(image: NDArray<D>, options: MorphologyOptions<D> = {}): NDArray<D> {
  return morph("whiteTophat", image, options, ["erode", "dilate"], true);
}

type Step = "erode" | "dilate";

const difference = libraryMap("tophat", (k: Thread & { isBool: boolean }, a: number, b: number): number =>
  k.isBool ? a ^ b : a - b,
);

function readingFor(operation: string, dtype: DType, options: MorphologyOptions, step: Step): Reading {
  const mode = requireChoice(operation, "mode", options.mode ?? "reflect", [...BORDER_MODES, "ignore", "min", "max"]);
  const erodes = step === "erode";
  const cval = { min: -Infinity, max: Infinity, ignore: erodes ? Infinity : -Infinity }[mode];
  return requireReading(operation, dtype, cval ? { mode: "constant", cval } : options, erodes);
}

function morph<D extends DType>(
  operation: string,
  image: NDArray<D>,
  options: MorphologyOptions<D>,
  steps: readonly Step[],
  subtracts = false,
): NDArray<D> {
  using work = new Workspace(operation);
  const plain = work.borrow("image", image, IMAGE);
  const { ndim, dtype } = plain;
  requireOptions(operation, options, RANK_OPTIONS);
  const { size, footprint = size === undefined ? ball(1, { ndim }) : undefined } = options;
  const centred = requireWindow(work, ndim, { size, footprint });
  // scikit-image makes an even side odd by an empty cell at its start.
  const window = { ...centred, before: centred.shape.map((side) => (side - 1) >> 1) };
  const [first, second] = steps.map((step) => readingFor(operation, dtype, options, step));
  return filterVolume(work, plain, options.out, (source, target) => {
    const halfway = second ? work.empty(source.shape, source.dtype).viewFor(operation) : target;
    findExtremes(work, source, halfway, window, first);
    if (second) findExtremes(work, halfway, target, mirrored(work, window), second);
    if (subtracts) difference({ isBool: dtype === "bool" }).run(target, [source, target]);
  });
}
