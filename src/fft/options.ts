/** From NumPy's options to the axes, lengths and scale of a transform. */
import {
  isListOf,
  requireAxes,
  requireAxis,
  requireChoice,
  requireNumber,
  requireOptions,
  wholeFrom,
} from "../array/arguments.js";
import type { View } from "../array/view.js";
import { ArgumentError, describeValue } from "../errors.js";
import { describeShape, MAX_ELEMENTS, type Shape, sizeOf } from "../shape.js";
import { spectrumType, type Transform } from "./transform.js";

const NORMS = ["backward", "ortho", "forward"] as const;
const LENGTH = wholeFrom(1, MAX_ELEMENTS);

/** Which direction is divided by the number of samples. With "ortho", both are divided by its square root. */
export type FftNorm = (typeof NORMS)[number];

/** The options of the transforms along one axis. */
export interface FftOptions {
  /**
   * The length of the signal. The input is cut to it, or padded with zeros. Default: the length of the axis, or in
   * `irfft` twice that less 2.
   */
  n?: number;
  /** The axis to transform. Default -1, the last. */
  axis?: number;
  /** Default "backward". */
  norm?: FftNorm;
}

/** The options of the transforms over several axes. */
export interface FftnOptions {
  /** The signal's length along each of `axes`, or -1 for the input's. The input is cut to it, or padded with zeros. */
  s?: readonly number[];
  /** By default the last two in `fft2` and its kin, and otherwise as many of the last as `s` has, or all. */
  axes?: readonly number[];
  /** Default "backward". */
  norm?: FftNorm;
}

export interface Variant extends Pick<Transform, "isInverse" | "isReal"> {
  readonly operation: string;
  readonly axisCount: 1 | 2 | "any";
}

interface Extent {
  readonly axes: readonly number[];
  readonly lengths?: readonly number[];
}

function oneAxis(operation: string, shape: Shape, options: FftOptions): Extent {
  requireOptions(operation, options, ["n", "axis", "norm"]);
  const axes = [requireAxis(operation, options.axis ?? -1, shape.length)];
  return options.n === undefined ? { axes } : { axes, lengths: [requireNumber(operation, "n", options.n, LENGTH)] };
}

function severalAxes({ operation, axisCount, isReal }: Variant, shape: Shape, options: FftnOptions): Extent {
  requireOptions(operation, options, ["s", "axes", "norm"]);
  const { s } = options;
  const refusal = (argument: "s" | "axes", expected: string): ArgumentError =>
    new ArgumentError(operation, { argument, expected, received: describeValue(options[argument]) });
  if (s !== undefined && !isListOf(s, (length) => length === -1 || LENGTH.holds(length)))
    throw refusal("s", "a list of whole numbers of 1 or more, or -1");
  const count = axisCount === "any" ? (s?.length ?? shape.length) : axisCount;
  const axes = requireAxes(
    operation,
    options.axes ?? [...shape.keys()].slice(Math.max(shape.length - count, 0)),
    shape.length,
    "axes",
  );
  if (s && s.length !== axes.length)
    throw refusal(
      "s",
      `a length for each of the axes ${describeShape(axes)} of an array of shape ${describeShape(shape)}`,
    );
  if (isReal && axes.length === 0) throw refusal(options.axes ? "axes" : "s", "a list of at least one");
  return { axes, lengths: s?.map((length, place) => (length === -1 ? shape[axes[place]] : length)) };
}

export function requireTransform(variant: Variant, input: View, options: FftOptions & FftnOptions): Transform {
  const { shape } = input;
  const { operation, axisCount, isInverse, isReal } = variant;
  const leastRank = axisCount === 2 && !options?.axes ? 2 : Number(axisCount !== "any" || isReal);
  if (shape.length < leastRank) {
    const [expected, received] = [`an array of ${leastRank} or more axes`, `of shape ${describeShape(shape)}`];
    throw new ArgumentError(operation, { argument: "a", expected, received });
  }
  const { axes, lengths: given } =
    axisCount === 1 ? oneAxis(operation, shape, options) : severalAxes(variant, shape, options);
  const isHalf = (axis: number): boolean => isReal && isInverse && axis === axes.at(-1);
  const lengths = given ?? axes.map((axis) => (isHalf(axis) ? 2 * (shape[axis] - 1) : shape[axis]));
  const empty = axes.find((_, place) => lengths[place] < 1);
  if (empty !== undefined) {
    throw new ArgumentError(operation, {
      argument: "a",
      expected: `at least ${isHalf(empty) && !given ? 2 : 1} long along axis ${empty}`,
      received: `of shape ${describeShape(shape)}`,
      remedy: `Give the signal's length as \`${axisCount === 1 ? "n" : "s"}\`.`,
    });
  }
  const norm = requireChoice(operation, "norm", options.norm ?? "backward", NORMS);
  const power = norm === "ortho" ? 0.5 : Number(isInverse === (norm === "backward"));
  return { isInverse, isReal, axes, lengths, scale: 1 / sizeOf(lengths) ** power, dtype: spectrumType(input.dtype) };
}
