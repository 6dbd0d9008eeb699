/** What a transform over several axes is, whoever carries it out. */
import type { NDArray } from "../array/ndarray.js";
import { View } from "../array/view.js";
import type { Workspace } from "../array/workspace.js";
import { type ComplexType, type DType, partType } from "../dtype.js";
import type { Shape } from "../shape.js";

export interface Transform {
  readonly isInverse: boolean;
  /** Whether the signal is real. The spectrum then has only its first half along the last of `axes`. */
  readonly isReal: boolean;
  readonly axes: readonly number[];
  /** The signal's length along each of `axes`. */
  readonly lengths: readonly number[];
  readonly scale: number;
  /** The spectrum's. */
  readonly dtype: ComplexType;
}

/** A view is only read. An array is a plain one of the workspace that has no further use: it is overwritten or freed. */
export type Input = View | NDArray;

export function viewOf({ operation }: Workspace, input: Input): View {
  return input instanceof View ? input : input.viewFor(operation);
}

export function release(input: Input): void {
  if (!(input instanceof View)) input.dispose();
}

export function spectrumType(...dtypes: DType[]): ComplexType {
  return dtypes.some((dtype) => partType(dtype) === "float64") ? "complex128" : "complex64";
}

export interface Side {
  readonly shape: Shape;
  readonly dtype: DType;
}

/** What goes into the transform of an array of this shape, once it is cut or padded, and what comes out. */
export function sidesOf(shape: Shape, { isInverse, isReal, axes, lengths, dtype }: Transform): [Side, Side] {
  const shapeWith = (along: readonly number[]): Shape => shape.map((own, axis) => along[axes.indexOf(axis)] ?? own);
  const frequencies = isReal ? lengths.with(-1, (lengths[lengths.length - 1] >> 1) + 1) : lengths;
  const signal = { shape: shapeWith(lengths), dtype: isReal ? partType(dtype) : dtype };
  const spectrum = { shape: shapeWith(frequencies), dtype };
  return isInverse ? [spectrum, signal] : [signal, spectrum];
}
