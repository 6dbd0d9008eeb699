/** Means and variances. Integers are summed exactly, and subtracted before they become floats. */
import {
  type ComplexType,
  type DType,
  type FloatType,
  isBigInteger,
  isComplex,
  isInexact,
  partType,
  type RealType,
} from "../../dtype.js";
import { NOT_NEGATIVE, requireChoice, requireNumber } from "../arguments.js";
import type { NDArray } from "../ndarray.js";
import { asPreciseAs, type Inexact, inexactType, promoteTypes, type RealOf, realTypeOf } from "../promotion.js";
import { ANY_ARRAY, Workspace } from "../workspace.js";
import { runReducer } from "./passes.js";
import { addStates, keepState, type Parts, type Reducer, type ReducerThread } from "./reducer.js";
import { reduce, reductionOf, requireWorkingType } from "./reduction.js";
import { type SumOptions, summing } from "./sums.js";

/** The options of `variance` and `std`. */
export interface VarianceOptions<D extends FloatType = FloatType, Out extends DType = D> extends SumOptions<D, Out> {
  /** The divisor is the number of elements less this. Default 0. */
  ddof?: number;
}

type SpreadThread = ReducerThread & { readonly reducer: { readonly unit: number; readonly isRoot: boolean } };

/** The deviations of integers are counted in this unit, so that the squares of 64-bit ones fit a float32. */
const INTEGER_UNIT = 2 ** 32;

function divideByCount(k: ReducerThread, sums: Parts, count: number): Parts {
  return sums.map((total) => (k.int32(count) > 0 ? total / count : NaN));
}

/** The two halves of 64-bit integers are summed apart, so that neither sum can overflow. */
function splitWords(k: ReducerThread, [value]: Parts): Parts {
  return [k.uint32(value), value >> 32];
}

function meanOfWords(k: ReducerThread, [low, high = 0]: Parts, count: number): Parts {
  // With a signed lower word, the two terms cannot cancel.
  const [upper, lower] = [high + ((low + 2 ** 31) >> 32), k.int32(low)].map((word) => k.cast(k.reducer.type, word));
  return [k.int32(count) > 0 ? (upper * 2 ** 32 + lower) / count : NaN];
}

/** The integer nearest to the mean, by long division. */
function roundedMeanOfWords(k: ReducerThread, [low, high = 0]: Parts, count: number): Parts {
  const divisor = k.int64(count);
  const upper = high + (low >> 32);
  const quotient = Math.floor(upper / divisor);
  const rest = ((upper - quotient * divisor) << 32) + k.uint32(low) + (divisor >> 1);
  return [(quotient << 32) + Math.trunc(rest / divisor)];
}

/** The mean as `dtype`. If that is the integer dtype of the elements, it is rounded. */
function averaging(source: DType, dtype: DType): Reducer {
  if (isInexact(source) || isComplex(dtype))
    return { ...summing(promoteTypes(source, dtype)), name: "mean", finish: divideByCount };
  const words: Partial<Reducer> = isBigInteger(source)
    ? { stateTypes: ["int64", "int64"], identity: [0, 0], lift: splitWords }
    : { lift: keepState };
  const finish = isInexact(dtype) ? meanOfWords : roundedMeanOfWords;
  return { ...summing("int64"), ...words, name: "mean of integers", type: dtype as RealType, finish };
}

/** The arithmetic mean. That of integers is float32 unless `dtype` says otherwise, and that of no elements is NaN. */
export function mean<A extends DType, D extends FloatType | ComplexType = Inexact<A>, Out extends DType = D>(
  a: NDArray<A>,
  options: SumOptions<D, Out> = {},
): NDArray<NoInfer<Out>> {
  using work = new Workspace("mean");
  const reduction = reductionOf(work, work.view("a", a, ANY_ARRAY), options, ["dtype", "out"]);
  const dtype = requireWorkingType(
    work,
    reduction.source,
    options.dtype ?? asPreciseAs(options.out, inexactType(a.dtype)),
  );
  requireChoice("mean", "dtype", dtype, ["float32", "float64", "complex64", "complex128"]);
  return reduce(work, reduction, dtype, averaging(a.dtype, dtype));
}

/** The state is the sum of the squared deviations from the centre, and then that of the deviations themselves. */
function deviateFloat(k: ReducerThread, element: Parts, centre: Parts): Parts {
  const [re, im] = [0, 1].map((part) =>
    part < element.length ? k.cast(k.reducer.stateTypes[0], element[part]) - centre[part] : 0,
  );
  return element.length === 1 ? [re * re, re] : [re * re + im * im, re, im];
}

function deviateInteger(k: SpreadThread, [value]: Parts, [centre]: Parts): Parts {
  // The difference may wrap around, but it is right as an unsigned number.
  const whole = (Math.max(value, centre) - Math.min(value, centre)) >>> 0;
  const distance = k.cast(k.reducer.stateTypes[0], whole) * (1 / k.reducer.unit);
  return [distance * distance, value < centre ? -distance : distance];
}

/** The sums of the deviations make up for the centre's rounding (Chan, Golub and LeVeque, 1983). */
function finishSpread(k: SpreadThread, [squares, re, im = 0]: Parts, count: number, divisor: number): Parts {
  const total = Math.max(squares - (re * (re / count) + im * (im / count)), 0);
  const quotient = k.float32(divisor) > 0 ? total / divisor : total > 0 ? Infinity : NaN;
  const { isRoot, unit } = k.reducer;
  return [(isRoot ? Math.sqrt(quotient) : quotient * unit) * unit];
}

function measureSpread<Out extends DType>(
  name: "variance" | "std",
  a: NDArray,
  options: VarianceOptions<FloatType, DType>,
): NDArray<Out> {
  using work = new Workspace(name);
  const reduction = reductionOf(work, work.view("a", a, ANY_ARRAY), options, ["dtype", "ddof", "out"]);
  const { source, axes, keptAxes } = reduction;
  const natural = asPreciseAs(options.out, realTypeOf(a));
  const type = requireChoice<RealType>(name, "dtype", options.dtype ?? natural, ["float32", "float64"]);
  const ddof = requireNumber(name, "ddof", options.ddof ?? 0, NOT_NEGATIVE);

  const working = promoteTypes(a.dtype, type);
  const keptShape = keptAxes.map((axis) => source.shape[axis]);
  const centres = work.empty(keptShape, isInexact(a.dtype) ? working : a.dtype).viewFor(name);
  runReducer(work, averaging(a.dtype, centres.dtype), { source, axes, target: centres });

  const identity = isComplex(working) ? [0, 0, 0] : [0, 0];
  const stateTypes = identity.map(() => partType(working));
  const deviations = isInexact(a.dtype)
    ? { name, lift: deviateFloat, unit: 1 }
    : { name: `${name} of integers`, lift: deviateInteger, unit: INTEGER_UNIT };
  const reducer = {
    ...deviations,
    type,
    stateTypes,
    identity,
    isRoot: name === "std",
    merge: addStates,
    finish: finishSpread,
  };
  return reduce(work, reduction, type, reducer, { centres, ddof });
}

/** The mean squared distance from the mean. It is accurate however large the mean is. */
export function variance<A extends DType, D extends FloatType = RealOf<A>, Out extends DType = D>(
  a: NDArray<A>,
  options: VarianceOptions<D, Out> = {},
): NDArray<NoInfer<Out>> {
  return measureSpread("variance", a, options);
}

/** The root of the variance. */
export function std<A extends DType, D extends FloatType = RealOf<A>, Out extends DType = D>(
  a: NDArray<A>,
  options: VarianceOptions<D, Out> = {},
): NDArray<NoInfer<Out>> {
  return measureSpread("std", a, options);
}
