/** A transform over several axes, as one along each in turn. */
import { copyElements } from "../array/elementwise/map.js";
import type { NDArray } from "../array/ndarray.js";
import type { View } from "../array/view.js";
import type { Workspace } from "../array/workspace.js";
import { type ComplexType, type DType, isComplex, partType } from "../dtype.js";
import { linesAlong, type Shape, sizeOf } from "../shape.js";
import { transformComplex, transformFromReal, transformToReal } from "./one-axis.js";

export interface Transform {
  readonly isInverse: boolean;
  /** Whether the signal is real. The spectrum then has only its first half along the last of `axes`. */
  readonly isReal: boolean;
  readonly axes: readonly number[];
  /** The signal's length along each of `axes`. */
  readonly lengths: readonly number[];
  readonly scale: number;
}

export function spectrumType(...dtypes: DType[]): ComplexType {
  return dtypes.some((dtype) => partType(dtype) === "float64") ? "complex128" : "complex64";
}

function resultShape(shape: Shape, { isInverse, isReal, axes, lengths }: Transform): Shape {
  const kept = isReal && !isInverse ? lengths.with(-1, (lengths[lengths.length - 1] >> 1) + 1) : lengths;
  return shape.map((length, axis) => kept[axes.indexOf(axis)] ?? length);
}

function converted(work: Workspace, view: View, dtype: DType): NDArray {
  const copy = work.empty(view.shape, dtype);
  copyElements(copy.viewFor(work.operation), view);
  return copy;
}

/** The result is a new array of `work`. The source may be any view, and is left as it is. */
export function transformView(work: Workspace, source: View, transform: Transform, dtype: ComplexType): NDArray {
  const givesReal = transform.isReal && transform.isInverse;
  if (source.size === 0) return work.zeros(resultShape(source.shape, transform), givesReal ? partType(dtype) : dtype);
  if (transform.axes.length === 0) return converted(work, source, dtype);
  const readType = givesReal || isComplex(source.dtype) ? dtype : partType(dtype);
  const isReadable = source.layout === "plain" && source.dtype === readType;
  return transformAxes(work, isReadable ? source : converted(work, source, readType), transform, dtype);
}

/** An array is used up, where a view is only read. */
function transformAxes(work: Workspace, input: View | NDArray, transform: Transform, dtype: ComplexType): NDArray {
  const { isInverse, isReal, axes, lengths } = transform;
  const viewOf = (holder: View | NDArray): View => ("viewFor" in holder ? holder.viewFor(work.operation) : holder);
  const finalShape = resultShape(input.shape, transform);
  const order = isInverse ? [...axes] : axes.toReversed();
  let current = input;
  for (const axis of order) {
    const isHalved = isReal && axis === axes.at(-1);
    const shape = current.shape.with(axis, finalShape[axis]);
    const own = "viewFor" in current ? current : undefined;
    const isInPlace = !isHalved && current.dtype === dtype && sizeOf(shape) === current.size;
    const next = own && isInPlace ? own : work.empty(shape, isHalved && isInverse ? partType(dtype) : dtype);
    const [source, target] = [current, next].map((holder) => viewOf(holder).with(linesAlong(holder.shape, axis)));
    const run = !isHalved ? transformComplex : isInverse ? transformToReal : transformFromReal;
    const scale = axis === order[0] ? transform.scale : 1;
    run(work, source, target, { dtype, length: lengths[axes.indexOf(axis)], sign: isInverse ? -1 : 1, scale });
    if (next !== own) own?.dispose();
    current = next;
  }
  return current as NDArray;
}

/** As `transformView`, for a plain array of `work` that is of no further use. It is overwritten or freed. */
export function transformSpent(work: Workspace, spent: NDArray, transform: Transform): NDArray {
  return transform.axes.length === 0 ? spent : transformAxes(work, spent, transform, spectrumType(spent.dtype));
}
