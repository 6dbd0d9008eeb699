import "../dispose-symbol.js";
import { type DType, elementAt, isComplex, type Scalar, type TypedArray } from "../dtype.js";
import { ArgumentError, describeValue, VoxkilnError } from "../errors.js";
import { describeShape, type Shape, sizeOf } from "../shape.js";
import { COUNT, isListOf, requireAxes, requireDType } from "./arguments.js";
import { assignTo } from "./assign.js";
import type { Device } from "./device.js";
import type { HostScalar } from "./elementwise/align.js";
import { copyElements } from "./elementwise/map.js";
import { formatArray, formatNow } from "./format.js";
import { type ListOf, type NestedValues, toNested } from "./host-data.js";
import { Lease } from "./lease.js";
import { losesImaginaryPart } from "./promotion.js";
import { readView, viewOnHost } from "./read.js";
import { type Slice, sliceView } from "./slicing.js";
import { View } from "./view.js";

/** An array in a device's memory, or a view of one. Make one with `device.array()` or `device.zeros()`. */
export class NDArray<D extends DType = DType> implements Disposable {
  /** The length of each axis, slowest first: z, y, x. */
  readonly shape: Shape;
  /** The type of the elements. */
  readonly dtype: D;
  /** The number of elements. */
  readonly size: number;
  readonly #view: View<D>;
  readonly #lease: Lease;

  // The published types keep this signature alone, which no call fits.
  constructor(view: never, owner: never);
  /** @internal */
  constructor(view: View<D>, owner: Device);
  constructor(view: View<D>, owner: Device) {
    if (!(view instanceof View)) throw new VoxkilnError("NDArray", "Make one with device.array(), not with `new`.");
    // Frozen lists are slow to read, so the view has its own.
    this.shape = Object.freeze(view.shape.slice());
    this.dtype = view.dtype;
    this.size = view.size;
    this.#view = view;
    this.#lease = new Lease(this, view.storage, owner);
  }

  /** The number of axes. */
  get ndim(): number {
    return this.shape.length;
  }

  /** The device or scope that owns this array. */
  get device(): Device {
    return this.#lease.owner;
  }

  /** Whether it, or its scope, has been disposed of. */
  get disposed(): boolean {
    return !this.#lease.storage;
  }

  /** A view with the axes reversed. */
  get T(): NDArray<D> {
    return this.transpose();
  }

  /** A view whose axis `n` is this array's axis `axes[n]`. Without axes, they are reversed. */
  transpose(axes?: readonly number[]): NDArray<D>;
  transpose(...axes: number[]): NDArray<D>;
  transpose(...given: unknown[]): NDArray<D> {
    const view = this.viewFor("transpose");
    const listed = typeof given[0] === "number" ? given : (given[0] ?? [...this.shape.keys()].reverse());
    const axes = requireAxes("transpose", listed, this.ndim, "axes");
    if (axes.length === this.ndim) return this.viewing(view.transposed(axes));
    const expected = `a list of all ${this.ndim} axes`;
    throw new ArgumentError("transpose", { argument: "axes", expected, received: describeValue(listed) });
  }

  /**
   * A view of part of the array, as NumPy's `a[2, 1:-1, ::2]` is `a.slice(2, [1, -1], "::2")`. Ranges are cut to the
   * axis, and an index outside it is an `ArgumentError`.
   */
  slice(...slices: Slice[]): NDArray<D> {
    return this.viewing(sliceView("slice", this.viewFor("slice"), slices));
  }

  /**
   * The elements in C order under another shape. One length may be -1, and is then worked out. It is a view if strides
   * can give that order, and otherwise a copy.
   */
  reshape(shape: Shape): NDArray<D>;
  reshape(...shape: [number, ...number[]]): NDArray<D>;
  reshape(...given: unknown[]): NDArray<D> {
    const shape = typeof given[0] === "number" ? given : given[0];
    const isShape =
      isListOf(shape, (length) => length === -1 || COUNT.holds(length)) && shape.indexOf(-1) === shape.lastIndexOf(-1);
    const lengths = isShape
      ? shape.map((length) => (length === -1 ? Math.abs(this.size / sizeOf(shape)) : length))
      : [];
    if (!isShape || sizeOf(lengths) !== this.size || !lengths.every(COUNT.holds)) {
      throw new ArgumentError("reshape", {
        argument: "shape",
        expected: `a shape of ${this.size} elements`,
        received: describeValue(shape),
      });
    }
    const view = this.viewFor("reshape").reshaped(lengths);
    return view ? this.viewing(view) : this.#copied("reshape", this.dtype, lengths);
  }

  /** The elements along one axis, in C order. It is a view if they already lie so, and otherwise a copy. */
  ravel(): NDArray<D> {
    const view = this.viewFor("ravel");
    return view.isContiguous ? this.viewing(view.with([this.size])) : this.#copied("ravel", this.dtype, [this.size]);
  }

  /** A copy in C order, with memory of its own. */
  copy(): NDArray<D> {
    return this.#copied("copy", this.dtype, this.shape);
  }

  /**
   * A copy in another dtype. Floats are truncated towards zero on their way to an integer. Complex numbers do not
   * become real: take `real()` or `abs()`.
   */
  astype<To extends DType>(dtype: To): NDArray<To> {
    requireDType("astype", dtype);
    if (isComplex(this.dtype) && !isComplex(dtype)) throw losesImaginaryPart("astype", "this", dtype);
    return this.#copied("astype", dtype, this.shape);
  }

  /** Overwrites the elements, as NumPy's `a[...] = source` does: the source is broadcast and converted. */
  assign(source: NDArray | HostScalar | NestedValues | TypedArray): this {
    assignTo(this, source);
    return this;
  }

  /** A copy on another device or scope. */
  async to(device: Device): Promise<NDArray<D>> {
    if (typeof device?.requireLive !== "function") {
      throw new ArgumentError("to", {
        argument: "device",
        expected: "an open device",
        received: describeValue(device),
      });
    }
    const view = this.viewFor("to");
    if (device.engine === view.storage.engine) return device.array(this);
    return device.array({ data: await readView("to", view), shape: this.shape, dtype: this.dtype });
  }

  /**
   * A copy of the elements in C order, as they are once the work queued so far is done. It rejects with a `KernelError`
   * if a kernel that they depend on indexed outside an array.
   */
  async read(): Promise<TypedArray<D>> {
    return readView("read", this.viewFor("read"));
  }

  /** The value of an array that has exactly one element. */
  async item(): Promise<Scalar<D>> {
    if (this.size !== 1) {
      const received = `of shape ${describeShape(this.shape)}`;
      throw new ArgumentError("item", {
        argument: "this",
        expected: "an array of one element",
        received,
        remedy: "Use get(...index) or read().",
      });
    }
    return elementAt(await readView("item", this.viewFor("item")), this.dtype, 0);
  }

  /** One element, without fetching the rest. Negative indices count from the end. */
  async get(...index: number[]): Promise<Scalar<D>> {
    if (index.length !== this.ndim || !isListOf(index, Number.isInteger)) {
      const expected = `a whole number for each of the ${this.ndim} axes`;
      throw new ArgumentError("get", {
        argument: "index",
        expected,
        received: describeValue(index),
        remedy: "For more than one element, use slice().",
      });
    }
    return elementAt(await readView("get", sliceView("get", this.viewFor("get"), index)), this.dtype, 0);
  }

  /** The elements as nested lists, with true and false for bool. A 0-d array gives its value. */
  async toList(): Promise<ListOf<D>> {
    return toNested({ data: await readView("toList", this.viewFor("toList")), shape: this.shape, dtype: this.dtype });
  }

  /** The values as text, shortened if they are many. It is what `console.log` shows where it can wait for a device. */
  async format(): Promise<string> {
    return formatArray(this);
  }

  /** For an array in managed memory: its very elements, once the work queued so far is done. */
  async hostView(): Promise<TypedArray<D>> {
    return viewOnHost(this.viewFor("hostView"));
  }

  /** Gives the memory back once no view uses it. Work that is already queued is not affected. */
  dispose(): void {
    this.#lease.end();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  /** Its dtype, shape and device, without its values. */
  toString(): string {
    return `NDArray ${this.dtype} ${describeShape(this.shape)} ${this.disposed ? "(disposed)" : `on ${this.device.id}`}`;
  }

  /** Without this, `a + b` would join two texts and `a > 0` would be false. */
  [Symbol.toPrimitive](hint: string): string {
    if (hint === "string") return this.toString();
    const remedy = "Use functions such as add() and greater() on the device, or await item() for its value.";
    throw new ArgumentError("operator", {
      argument: "operand",
      expected: "a number",
      received: `an ${this.toString()}`,
      remedy,
    });
  }

  /** @internal */
  [Symbol.for("nodejs.util.inspect.custom")](): string {
    return formatNow(this);
  }

  /** @internal */
  viewFor(operation: string, argument = "this"): View<D> {
    if (this.#lease.storage) return this.#view;
    const remedy = "To use an array after its scope has ended, pass it to scope.keep().";
    throw new ArgumentError(operation, { argument, expected: "a live array", received: "disposed", remedy });
  }

  /** @internal Another array on the same storage, with the same owner. */
  viewing<To extends DType>(view: View<To>): NDArray<To> {
    return new NDArray(view, this.device);
  }

  /** @internal */
  moveTo(owner: Device): void {
    this.#lease.moveTo(this, owner);
  }

  /** @internal The bytes of a plain array as other elements. They may reach into the buffer's padding. */
  reinterpret<To extends DType>(dtype: To, shape: Shape = this.#view.shape): NDArray<To> {
    const { storage, layout } = this.viewFor("reinterpret");
    if (layout !== "plain") throw new Error("Only a plain array can be reinterpreted.");
    return this.viewing(new View(storage, dtype, shape));
  }

  /** @internal Part of a contiguous array. */
  async readRange(operation: string, first: number, count: number): Promise<TypedArray<D>> {
    const view = this.viewFor(operation);
    return readView(operation, view.with([count], undefined, view.offset + first));
  }

  #copied<To extends DType>(operation: string, dtype: To, shape: Shape): NDArray<To> {
    const source = this.viewFor(operation);
    const copy = this.device.allocate(operation, shape, dtype);
    copyElements(copy.#view.with(source.shape), source);
    return copy;
  }
}
