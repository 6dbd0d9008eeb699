import { isComplex } from "../dtype.js";
import { ArgumentError } from "../errors.js";
import { describeShape } from "../shape.js";
import { broadcastsTo } from "./elementwise/align.js";
import { copyElements } from "./elementwise/map.js";
import { toHostArray } from "./host-data.js";
import { requireWritable } from "./launch-arguments.js";
import { NDArray } from "./ndarray.js";
import { isHostScalar, losesImaginaryPart, toElement } from "./promotion.js";
import type { View } from "./view.js";
import { ANY_ARRAY, Workspace } from "./workspace.js";

export function assignTo(array: NDArray, source: unknown): void {
  using work = new Workspace("assign");
  const target = work.view("this", array, ANY_ARRAY);
  requireWritable("assign", "this", target);
  if (isHostScalar(source)) {
    copyElements(target, toElement("assign", "source", source, target.dtype));
    return;
  }
  const values =
    source instanceof NDArray ? source : work.device.array(toHostArray("assign", source, { dtype: target.dtype }));
  const view = withoutLeadingOnes(work.view("source", values, ANY_ARRAY), array.ndim);
  if (isComplex(view.dtype) && !isComplex(target.dtype)) throw losesImaginaryPart("assign", "source", target.dtype);
  if (!broadcastsTo(view.shape, target.shape)) {
    const expected = `of a shape that broadcasts to ${describeShape(target.shape)}`;
    throw new ArgumentError("assign", {
      argument: "source",
      expected,
      received: `of shape ${describeShape(values.shape)}`,
    });
  }
  copyElements(target, view);
}

function withoutLeadingOnes(view: View, ndim: number): View {
  if (view.shape.length <= ndim || view.shape[0] !== 1) return view;
  return withoutLeadingOnes(view.with(view.shape.slice(1), view.strides.slice(1)), ndim);
}
