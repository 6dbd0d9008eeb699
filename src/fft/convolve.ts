import { requireAxes, requireChoice, requireOptions } from "../array/arguments.js";
import { copyElements } from "../array/elementwise/map.js";
import type { NDArray } from "../array/ndarray.js";
import { ANY_ARRAY, Workspace } from "../array/workspace.js";
import { type ComplexType, type DType, isComplex, partType } from "../dtype.js";
import { ArgumentError } from "../errors.js";
import { describeShape, type Shape } from "../shape.js";
import { CircularConvolution, fullShape } from "./circular.js";
import { spectrumType } from "./transform.js";

const OPERATION = "fftconvolve";
const MODES = ["full", "same", "valid"] as const;

/** The options of `fftconvolve`. */
export interface FftConvolveOptions {
  /** All of the result ("full", the default), its middle in the shape of `in1`, or the part that needs no padding. */
  mode?: (typeof MODES)[number];
  /** The axes to convolve along; by default all. Along the others the arrays broadcast. */
  axes?: number | readonly number[];
}

type Either<A, B, Kind, Yes, No> = A extends Kind ? Yes : B extends Kind ? Yes : No;
type Double = "float64" | "complex128";
/** Complex if either is, and in double precision if either is. */
export type Convolved<A extends DType, B extends DType> = Either<
  A,
  B,
  ComplexType,
  Either<A, B, Double, "complex128", "complex64">,
  Either<A, B, Double, "float64", "float32">
>;

function mismatch(first: Shape, second: Shape, relation: string): ArgumentError {
  const expected = `${relation} \`in1\`, which has shape ${describeShape(first)}`;
  return new ArgumentError(OPERATION, { argument: "in2", expected, received: `of shape ${describeShape(second)}` });
}

function validShape(first: Shape, second: Shape, axes: readonly number[]): Shape {
  const margins = axes.map((axis) => first[axis] - second[axis]);
  if (margins.some((margin) => margin < 0) && margins.some((margin) => margin > 0))
    throw mismatch(first, second, 'in mode "valid" nowhere longer or nowhere shorter than');
  return fullShape([first, second], []).map((length, axis) =>
    axes.includes(axis) ? Math.abs(first[axis] - second[axis]) + 1 : length,
  );
}

/**
 * The convolution of two arrays that are zero outside, as SciPy's `fftconvolve`. Both have the same number of axes. If
 * either is empty, so is the result.
 */
export function fftconvolve<A extends DType, B extends DType>(
  in1: NDArray<A>,
  in2: NDArray<B>,
  options: FftConvolveOptions = {},
): NDArray<Convolved<A, B>> {
  using work = new Workspace(OPERATION);
  const [first, second] = [work.view("in1", in1, ANY_ARRAY), work.view("in2", in2, ANY_ARRAY)];
  requireOptions(OPERATION, options, ["mode", "axes"]);
  const mode = requireChoice(OPERATION, "mode", options.mode ?? "full", MODES);
  const shapes = [first.shape, second.shape] as const;
  if (in1.ndim !== in2.ndim) throw mismatch(...shapes, "of as many axes as");
  const chosen = requireAxes(OPERATION, options.axes ?? [...in1.shape.keys()], in1.ndim, "axes");
  if (options.axes !== undefined && chosen.length === 0)
    throw new ArgumentError(OPERATION, { argument: "axes", expected: "a list of at least one", received: "[]" });

  const dtype = spectrumType(in1.dtype, in2.dtype);
  const isReal = !isComplex(in1.dtype) && !isComplex(in2.dtype);
  const allocate = (shape: Shape): NDArray<Convolved<A, B>> =>
    work.empty(shape, (isReal ? partType(dtype) : dtype) as Convolved<A, B>);
  if (in1.size === 0 || in2.size === 0) return work.result(allocate([0]));

  // Where either has one element, convolving is broadcasting.
  const spread = [...in1.shape.keys()].filter((axis) => in1.shape[axis] > 1 && in2.shape[axis] > 1);
  const axes = spread.filter((axis) => chosen.includes(axis));
  if (spread.some((axis) => !chosen.includes(axis) && in1.shape[axis] !== in2.shape[axis]))
    throw mismatch(...shapes, `outside the axes ${describeShape(chosen)} of length 1 or as long as`);
  const wanted = mode === "full" ? fullShape(shapes, axes) : mode === "same" ? in1.shape : validShape(...shapes, axes);
  const convolution = new CircularConvolution(work, { shapes, wanted, axes, isReal, dtype });
  const result = allocate(wanted);
  convolution.convolve(first, convolution.filterOf(second), (part) => copyElements(result.viewFor(OPERATION), part));
  return work.result(result);
}
