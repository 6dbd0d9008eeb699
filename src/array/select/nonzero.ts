/** Where the elements that are not zero lie. NaN is not zero. */

import type { In, Int, Out, Thread } from "../../compiler/language.js";
import { type DType, isComplex } from "../../dtype.js";
import { ArgumentError } from "../../errors.js";
import { describeShape, sameShape } from "../../shape.js";
import { requireOptions } from "../arguments.js";
import { placesOfNonzero } from "../compact.js";
import { flagNonzero } from "../elementwise/logic.js";
import { libraryMap } from "../elementwise/map.js";
import { libraryKernel } from "../kernel.js";
import { NDArray } from "../ndarray.js";
import { onDevice } from "../on-device.js";
import { unravelIndex } from "../unravel.js";
import { contiguousStrides, type View } from "../view.js";
import { ANY_ARRAY, Workspace } from "../workspace.js";
import { selectedAxis, takeAlong } from "./take.js";

/** The options of `compress`. */
export interface CompressOptions {
  /** The axis to pick slices along. Left out, the array is flattened. */
  axis?: number | null;
}

const pickCoordinate = libraryMap(
  "nonzero",
  (_k: Thread, place: number, stride: Int, length: Int): number => ((place / stride) | 0) % length,
);

const listCoordinates = libraryKernel(
  function listCoordinates(k, places: In<"int32">, shape: readonly Int[], rows: Out<"int32", 2>) {
    rows.set(k.index[0], k.unravelIndex(places[k.index[0]], shape));
  },
  { helpers: { unravelIndex } },
);

function placesOf(work: Workspace, view: View): Promise<NDArray<"int32">> {
  if (view.dtype === "bool") return placesOfNonzero(work.plain(view));
  return placesOfNonzero(isComplex(view.dtype) ? flagNonzero(work, view) : new NDArray(view, work.device));
}

/** The indices in C order of the elements that are not zero, ascending. */
export async function flatnonzero(a: NDArray): Promise<NDArray<"int32">> {
  using work = new Workspace("flatnonzero");
  return work.result(await placesOf(work, work.view("a", a, ANY_ARRAY)));
}

/** A row of indices for each element that is not zero, in C order. */
export async function argwhere(a: NDArray): Promise<NDArray<"int32">> {
  using work = new Workspace("argwhere");
  const places = await placesOf(work, work.view("a", a, ANY_ARRAY));
  const rows = work.empty([places.size, a.ndim], "int32");
  if (a.ndim > 0) listCoordinates.launch([places.size], places, [...a.shape], rows);
  return work.result(rows);
}

/**
 * For each axis, the indices of the elements that are not zero, in C order. An array without axes is an
 * `ArgumentError`.
 */
export async function nonzero(a: NDArray): Promise<NDArray<"int32">[]> {
  using work = new Workspace("nonzero");
  const view = work.view("a", a, ANY_ARRAY);
  if (a.ndim === 0) {
    const remedy = "Use flatnonzero(), or reshape([1]) first.";
    throw new ArgumentError("nonzero", { argument: "a", expected: "an array with axes", received: "0-d", remedy });
  }
  const places = await placesOf(work, view);
  const lists = contiguousStrides(a.shape).map((stride, axis) => {
    if (a.ndim === 1) return places;
    const list = work.empty(places.shape, "int32");
    pickCoordinate().run(list.viewFor("nonzero"), [places.viewFor("nonzero"), stride, a.shape[axis]]);
    return list;
  });
  return lists.map((list) => work.result(list));
}

/**
 * The elements, or the slices along an axis, for which a list of conditions is true. Without `axis` the condition may
 * also have the shape of `a`, which gives NumPy's `a[condition]`.
 */
export async function compress<D extends DType>(
  condition: NDArray | readonly (boolean | number)[],
  a: NDArray<D>,
  options: CompressOptions = {},
): Promise<NDArray<D>> {
  using work = new Workspace("compress");
  const source = work.view("a", a, ANY_ARRAY);
  requireOptions("compress", options, ["axis"]);
  const [axis, length] = selectedAxis(work, source, options.axis);
  const flags = work.view("condition", onDevice(work, "condition", condition, "bool"), ANY_ARRAY);
  const refusal = (expected: string, received: string, remedy = "Check its shape, and `axis`."): ArgumentError =>
    new ArgumentError("compress", { argument: "condition", expected, received, remedy });
  if (flags.shape.length !== 1 && !(axis === undefined && sameShape(flags.shape, a.shape)))
    throw refusal("a list, or without `axis` of the shape of `a`", `of shape ${describeShape(flags.shape)}`);
  // NumPy's compress would pick among the first few elements, where its `a[condition]` picks rows.
  if (options.axis === undefined && a.ndim > 1 && flags.size !== length)
    throw refusal(
      `one for each of the ${length} elements`,
      `a list of ${flags.size}`,
      "To pick rows, pass { axis: 0 }.",
    );

  const held = work.copy(source);
  const places = await placesOf(work, flags);
  const last = flags.size > length && places.size > 0 ? await places.get(-1) : -1;
  if (last >= length) throw refusal(`false beyond the length of \`a\`, ${length}`, `true at index ${last}`);
  return takeAlong(work, held.viewFor("compress"), places.viewFor("compress"), axis, "clip");
}
