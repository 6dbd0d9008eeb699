// The same values in different places in memory.
import { contiguousStrides } from "../../dist/array/view.js";
import { coordinatesOf, sizeOf } from "./grid.js";

/** Fills what a view leaves out, so that reading it shows. */
const FILLER = 1;

/** Per kind of view: the shape of the array behind it, where each index lies in that, and how to take the view. */
const KINDS = {
  plain: (shape) => ({ base: shape, place: (index) => index, take: (array) => array }),
  shifted: (shape) => ({ base: [3, ...shape], place: (index) => [1, ...index], take: (array) => array.slice(1) }),
  prefix: (shape) => ({ base: [2, ...shape], place: (index) => [0, ...index], take: (array) => array.slice(0) }),
  cropped: (shape) => ({
    base: shape.map((length) => length + 3),
    place: (index) => index.map((at) => at + 1),
    take: (array) => array.slice(...shape.map(() => [1, -2])),
  }),
  transposed: (shape) => ({ base: shape.toReversed(), place: (index) => index.toReversed(), take: (array) => array.T }),
  backwards: (shape) => ({
    base: shape.map((length) => 2 * length),
    place: (index) => index.map((at, axis) => 2 * (shape[axis] - at) - 1),
    take: (array) => array.slice(...shape.map(() => "::-2")),
  }),
};

export const VIEW_KINDS = Object.keys(KINDS);

/** A view of this kind that holds the host array's values, and the `base` array behind it. */
export function viewWithBase(device, { data, shape, dtype }, kind) {
  const { base: baseShape, place, take } = KINDS[kind](shape);
  const parts = dtype.startsWith("complex") ? 2 : 1;
  const strides = contiguousStrides(baseShape);
  const spread = new data.constructor(parts * sizeOf(baseShape)).fill(
    dtype.endsWith("int64") ? BigInt(FILLER) : FILLER,
  );
  for (let flat = 0; flat < sizeOf(shape); flat++) {
    const at = place(coordinatesOf(flat, shape)).reduce((sum, index, axis) => sum + index * strides[axis], 0);
    for (let part = 0; part < parts; part++) spread[parts * at + part] = data[parts * flat + part];
  }
  const base = device.array({ data: spread, shape: baseShape, dtype });
  return { base, view: take(base) };
}

export function asView(device, host, kind) {
  return viewWithBase(device, host, kind).view;
}
