/** The least and greatest elements, and their places. NaN beats every number. */
import type { DType, RealType } from "../../dtype.js";
import { MAX_ELEMENTS } from "../../shape.js";
import type { NDArray } from "../ndarray.js";
import { Workspace } from "../workspace.js";
import { keepState, type Parts, type Reducer, type ReducerThread, stateType } from "./reducer.js";
import { type ReduceOptions, reduce, reductionOf, requireElements } from "./reduction.js";

function mergeValues(k: ReducerThread, [a]: Parts, [b]: Parts): Parts {
  return [k.reducer.name === "min" ? Math.min(a, b) : Math.max(a, b)];
}

function mergePlaced(k: ReducerThread, [a, placeOfA]: Parts, [b, placeOfB]: Parts): Parts {
  const [low, high] = k.reducer.name === "argmin" ? [b, a] : [a, b];
  const isAsGood = low <= high || k.isNaN(b);
  const isBetter = isAsGood && !(high <= low || k.isNaN(a));
  return isBetter || (isAsGood && placeOfB < placeOfA) ? [b, placeOfB] : [a, placeOfA];
}

function withPlace(_k: ReducerThread, [value]: Parts, _centre: Parts, place: number): Parts {
  return [value, place];
}

function onlyPlace(_k: ReducerThread, [, place]: Parts): Parts {
  return [place];
}

function findExtreme<Out extends DType>(
  name: "min" | "max" | "argmin" | "argmax",
  a: NDArray,
  options: ReduceOptions,
): NDArray<Out> {
  using work = new Workspace(name);
  const reduction = reductionOf(work, work.view("a", a), options, ["out"]);
  requireElements(name, reduction);
  const type = a.dtype as RealType;
  // As an integer, an infinity becomes the end of the range.
  const worst = name.endsWith("min") ? Infinity : -Infinity;
  const reducer: Reducer = name.startsWith("arg")
    ? {
        name,
        type: "int32",
        stateTypes: [stateType(type), "int32"],
        identity: [worst, MAX_ELEMENTS],
        needsPlace: true,
        lift: withPlace,
        merge: mergePlaced,
        finish: onlyPlace,
      }
    : {
        name,
        type,
        stateTypes: [stateType(type)],
        identity: [worst],
        lift: keepState,
        merge: mergeValues,
        finish: keepState,
      };
  return reduce(work, reduction, reducer.type, reducer);
}

/** The least element, or NaN if there is one. An empty axis is an `ArgumentError`. */
export function min<A extends DType, Out extends DType = A>(
  a: NDArray<A>,
  options: ReduceOptions<Out> = {},
): NDArray<NoInfer<Out>> {
  return findExtreme("min", a, options);
}

/** The greatest element, or NaN if there is one. An empty axis is an `ArgumentError`. */
export function max<A extends DType, Out extends DType = A>(
  a: NDArray<A>,
  options: ReduceOptions<Out> = {},
): NDArray<NoInfer<Out>> {
  return findExtreme("max", a, options);
}

/** The index of the first least element, or of the first NaN. Over several axes it counts in C order. */
export function argmin<Out extends DType = "int32">(
  a: NDArray,
  options: ReduceOptions<Out> = {},
): NDArray<NoInfer<Out>> {
  return findExtreme("argmin", a, options);
}

/** The index of the first greatest element, or of the first NaN. Over several axes it counts in C order. */
export function argmax<Out extends DType = "int32">(
  a: NDArray,
  options: ReduceOptions<Out> = {},
): NDArray<NoInfer<Out>> {
  return findExtreme("argmax", a, options);
}
