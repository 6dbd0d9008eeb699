import type { Layout } from "../compiler/signature.js";
import { type DType, itemSize } from "../dtype.js";
import { type Shape, sizeOf } from "../shape.js";
import type { Storage } from "./engine.js";

export function contiguousStrides(shape: Shape): number[] {
  const strides = shape.slice();
  for (let axis = shape.length - 1, step = 1; axis >= 0; step *= shape[axis--]) strides[axis] = step;
  return strides;
}

function layoutOf(shape: Shape, strides: readonly number[], offset: number): Layout {
  const last = shape.length - 1;
  for (let axis = last, step = 1; axis >= 0; step *= shape[axis--]) {
    if (shape[axis] === 1 || strides[axis] === step) continue;
    return shape[last] === 1 || strides[last] === 1 ? "rows" : strides[last] === 0 ? "repeated" : "strided";
  }
  return offset === 0 ? "plain" : "shifted";
}

/**
 * Where an array's elements are. Strides and the offset count elements. Unlike an `NDArray`, a view has no hold on its
 * storage, so it costs next to nothing and must not be kept across an `await`.
 */
export class View<D extends DType = DType> {
  readonly storage: Storage;
  readonly dtype: D;
  readonly shape: Shape;
  readonly strides: readonly number[];
  readonly offset: number;
  readonly size: number;
  readonly layout: Layout;

  constructor(storage: Storage, dtype: D, shape: Shape, strides?: readonly number[], offset = 0) {
    this.storage = storage;
    this.dtype = dtype;
    this.shape = shape;
    this.size = sizeOf(shape);
    this.strides = strides ?? contiguousStrides(shape);
    this.offset = this.size === 0 ? 0 : offset;
    if (strides && this.size > 0) this.layout = layoutOf(shape, strides, offset);
    else this.layout = this.offset === 0 ? "plain" : "shifted";
  }

  get isContiguous(): boolean {
    return this.layout === "plain" || this.layout === "shifted";
  }

  /** Whether it is all of its storage, so that a kernel may write on into the padding. */
  get isWhole(): boolean {
    return this.layout === "plain" && this.size * itemSize(this.dtype) === this.storage.bytes;
  }

  /** Whether several of its indices lead to one element, as after broadcasting. */
  get repeatsElements(): boolean {
    return (
      this.size > 0 && !this.isContiguous && this.shape.some((length, axis) => length > 1 && this.strides[axis] === 0)
    );
  }

  /** Other elements of the same storage. Without strides they are in C order. */
  with(shape: Shape, strides?: readonly number[], offset = this.offset): View<D> {
    return new View(this.storage, this.dtype, shape, strides, offset);
  }

  transposed(axes: readonly number[]): View<D> {
    return this.with(
      axes.map((axis) => this.shape[axis]),
      axes.map((axis) => this.strides[axis]),
    );
  }

  /** `length` indices of one axis, from `start` on. */
  sliced(axis: number, start: number, length: number, step = 1): View<D> {
    const stride = this.strides[axis];
    const strides = this.strides.with(axis, length > 1 ? stride * step : stride);
    return this.with(this.shape.with(axis, length), strides, this.offset + start * stride);
  }

  /** It runs backwards along these axes. */
  flipped(axes: readonly number[] = [...this.shape.keys()]): View<D> {
    return axes.reduce<View<D>>((view, axis) => view.sliced(axis, this.shape[axis] - 1, this.shape[axis], -1), this);
  }

  /** The shape must be one that this view broadcasts to. */
  broadcast(shape: Shape): View<D> {
    const missing = shape.length - this.shape.length;
    const strides = shape.map((length, axis) =>
      this.shape[axis - missing] === length ? this.strides[axis - missing] : 0,
    );
    return this.with(shape, strides);
  }

  /** The same elements in C order under a shape of the same size, or undefined if no strides give that. */
  reshaped(shape: Shape): View<D> | undefined {
    if (this.isContiguous) return this.with(shape);
    const axes = [...this.shape.keys()].filter((axis) => this.shape[axis] > 1);
    const strides = shape.slice();
    // Going outwards, `left` is how many steps of `stride` the old axes taken so far still offer.
    let [left, stride] = [1, 1];
    for (let axis = shape.length - 1; axis >= 0; axis--) {
      while (left % shape[axis] !== 0) {
        const old = axes.pop() as number;
        if (left === 1) stride = this.strides[old];
        else if (this.strides[old] !== left * stride) return undefined;
        left *= this.shape[old];
      }
      strides[axis] = stride;
      stride *= shape[axis];
      left /= shape[axis];
    }
    return this.with(shape, strides);
  }

  /** False only if the two certainly share no byte. */
  mayOverlap(other: View): boolean {
    if (this.storage !== other.storage || this.size === 0 || other.size === 0) return false;
    const [[begin, end], [otherBegin, otherEnd]] = [this.#byteRange(), other.#byteRange()];
    return begin < otherEnd && otherBegin < end;
  }

  #byteRange(): [number, number] {
    const ends = [this.offset, this.offset + 1];
    for (const [axis, stride] of this.strides.entries()) ends[stride < 0 ? 0 : 1] += stride * (this.shape[axis] - 1);
    return [ends[0] * itemSize(this.dtype), ends[1] * itemSize(this.dtype)];
  }
}
