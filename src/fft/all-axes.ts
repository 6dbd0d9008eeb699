/** A transform over several axes by our own kernels, as one along each in turn. */
import { copyElements } from "../array/elementwise/map.js";
import type { NDArray } from "../array/ndarray.js";
import { View } from "../array/view.js";
import type { Workspace } from "../array/workspace.js";
import { isComplex, partType } from "../dtype.js";
import { linesAlong, sizeOf } from "../shape.js";
import { transformComplex, transformFromReal, transformToReal } from "./one-axis.js";
import { type Input, release, sidesOf, type Transform, viewOf } from "./transform.js";

/** The kernels read contiguous arrays in the transform's precision, and take real ones for complex. */
function readable(work: Workspace, input: Input, { isReal, isInverse, dtype }: Transform): Input {
  const view = viewOf(work, input);
  const readType = (isReal && isInverse) || isComplex(view.dtype) ? dtype : partType(dtype);
  if (view.isContiguous && view.dtype === readType) return input;
  const copy = work.empty(view.shape, readType);
  copyElements(viewOf(work, copy), view);
  release(input);
  return copy;
}

/** The input is not empty, and there is at least one axis. */
export function transformAxisByAxis(work: Workspace, input: Input, transform: Transform): NDArray {
  const { isInverse, isReal, axes, lengths, dtype } = transform;
  const [, result] = sidesOf(input.shape, transform);
  const order = isInverse ? axes : axes.toReversed();
  let current = readable(work, input, transform);
  for (const axis of order) {
    const isHalved = isReal && axis === axes.at(-1);
    const shape = current.shape.with(axis, result.shape[axis]);
    const isInPlace =
      !(current instanceof View) && !isHalved && current.dtype === dtype && sizeOf(shape) === current.size;
    const next = isInPlace ? current : work.empty(shape, isHalved ? result.dtype : dtype);
    const [source, target] = [current, next].map((end) => viewOf(work, end).with(linesAlong(end.shape, axis)));
    const run = !isHalved ? transformComplex : isInverse ? transformToReal : transformFromReal;
    const scale = axis === order[0] ? transform.scale : 1;
    run(work, source, target, { dtype, length: lengths[axes.indexOf(axis)], sign: isInverse ? -1 : 1, scale });
    if (!isInPlace) release(current);
    current = next;
  }
  return current as NDArray;
}
