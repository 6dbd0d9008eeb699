/** Views that add, drop, reorder, reverse or stretch axes. */
import type { DType } from "../../dtype.js";
import { ArgumentError, describeValue } from "../../errors.js";
import { describeShape, type Shape } from "../../shape.js";
import { requireAxes, requireAxis, requireIndexable, requireOptions, requireShape } from "../arguments.js";
import { broadcastsTo } from "../elementwise/align.js";
import type { NDArray } from "../ndarray.js";
import type { View } from "../view.js";
import { ANY_ARRAY, Workspace } from "../workspace.js";

type Axes = number | readonly number[];

/** The options of `flip` and `squeeze`. */
export interface ViewAxesOptions {
  /** One axis or several. Without it, all that qualify. */
  axis?: Axes | null;
}

function viewOf<D extends DType>(operation: string, a: NDArray<D>): View<D> {
  return new Workspace(operation).view("a", a, ANY_ARRAY);
}

function chosenAxes(operation: string, options: ViewAxesOptions, ndim: number): number[] | undefined {
  requireOptions(operation, options, ["axis"]);
  const { axis = null } = options;
  return axis === null ? undefined : requireAxes(operation, axis, ndim);
}

/** `axes` are places in the result. */
export function withNewAxes<D extends DType>(view: View<D>, axes: readonly number[]): View<D> {
  const [shape, strides] = [[...view.shape], [...view.strides]];
  for (const axis of axes.toSorted((a, b) => a - b)) {
    shape.splice(axis, 0, 1);
    strides.splice(axis, 0, 0);
  }
  return view.with(shape, strides);
}

/** A view that repeats the array to fill a shape. If it does repeat, it cannot be written to. */
export function broadcastTo<D extends DType>(a: NDArray<D>, shape: Shape): NDArray<D> {
  const view = viewOf("broadcastTo", a);
  requireIndexable("broadcastTo", requireShape("broadcastTo", shape), view.dtype);
  if (broadcastsTo(view.shape, shape)) return a.viewing(view.broadcast([...shape]));
  throw new ArgumentError("broadcastTo", {
    argument: "shape",
    expected: `one that ${describeShape(view.shape)} broadcasts to`,
    received: describeShape(shape),
    remedy: "Counted from the last axis, each length of the array must be the new one or 1.",
  });
}

/** A view that runs backwards along some axes. */
export function flip<D extends DType>(a: NDArray<D>, options: ViewAxesOptions = {}): NDArray<D> {
  const view = viewOf("flip", a);
  return a.viewing(view.flipped(chosenAxes("flip", options, a.ndim)));
}

/** A view with some axes in new places, and the others in their old order. */
export function moveaxis<D extends DType>(a: NDArray<D>, source: Axes, destination: Axes): NDArray<D> {
  const view = viewOf("moveaxis", a);
  const from = requireAxes("moveaxis", source, a.ndim, "source");
  const to = requireAxes("moveaxis", destination, a.ndim, "destination");
  if (from.length !== to.length) {
    const expected = `as many axes as \`source\`, ${from.length}`;
    throw new ArgumentError("moveaxis", { argument: "destination", expected, received: describeValue(destination) });
  }
  const others = [...a.shape.keys()].filter((axis) => !from.includes(axis));
  return a.viewing(view.transposed(a.shape.map((_, axis) => from[to.indexOf(axis)] ?? others.shift())));
}

/** A view in which two axes have changed places. */
export function swapaxes<D extends DType>(a: NDArray<D>, axis1: number, axis2: number): NDArray<D> {
  const view = viewOf("swapaxes", a);
  const first = requireAxis("swapaxes", axis1, a.ndim, "axis1");
  const second = requireAxis("swapaxes", axis2, a.ndim, "axis2");
  return a.viewing(view.transposed([...a.shape.keys()].with(first, second).with(second, first)));
}

/** A view without axes of length 1. Naming a longer axis is an `ArgumentError`. */
export function squeeze<D extends DType>(a: NDArray<D>, options: ViewAxesOptions = {}): NDArray<D> {
  const view = viewOf("squeeze", a);
  const axes = chosenAxes("squeeze", options, a.ndim);
  if (axes?.some((axis) => a.shape[axis] !== 1)) {
    throw new ArgumentError("squeeze", {
      argument: "axis",
      expected: `of length 1 in the shape ${describeShape(a.shape)}`,
      received: describeValue(options.axis),
      remedy: "To take one index of a longer axis, use slice().",
    });
  }
  const stays = (_: number, axis: number): boolean => (axes ? !axes.includes(axis) : a.shape[axis] !== 1);
  return a.viewing(view.with(view.shape.filter(stays), view.strides.filter(stays)));
}

/** A view with new axes of length 1, at these places in the result. */
export function expandDims<D extends DType>(a: NDArray<D>, axis: Axes): NDArray<D> {
  const view = viewOf("expandDims", a);
  return a.viewing(withNewAxes(view, requireAxes("expandDims", axis, a.ndim + [axis].flat().length)));
}
