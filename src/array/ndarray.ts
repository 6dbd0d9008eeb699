import "../dispose-symbol.js";
import { bytesOf, type DType, elementAt, itemSize, type Scalar, type TypedArray, typedArrayClass } from "../dtype.js";
import { ArgumentError, describeValue } from "../errors.js";
import { describeShape, type Shape, sizeOf } from "../shape.js";
import { COUNT, isListOf } from "./arguments.js";
import type { Device } from "./device.js";
import { convert } from "./elementwise.js";
import type { Storage } from "./engine.js";
import { isCleared, settle } from "./faults.js";
import { Lease } from "./lease.js";

/** An array in a device's memory, in C order. Make one with `device.array()` or `device.zeros()`. */
export class NDArray<D extends DType = DType> implements Disposable {
  readonly shape: Shape;
  readonly dtype: D;
  /** The number of elements. */
  readonly size: number;
  readonly #lease: Lease;

  /** @internal */
  constructor(storage: Storage, owner: Device, shape: Shape, dtype: D) {
    this.shape = Object.isFrozen(shape) ? shape : Object.freeze(shape.slice());
    this.dtype = dtype;
    this.size = sizeOf(shape);
    this.#lease = new Lease(this, storage, owner);
  }

  get ndim(): number {
    return this.shape.length;
  }

  /** The device or scope that owns this array. */
  get device(): Device {
    return this.#lease.owner;
  }

  get disposed(): boolean {
    return !this.#lease.storage;
  }

  /** A copy of the elements as they are once the work queued so far is done. */
  read(): Promise<TypedArray<D>> {
    return this.readRange("read", 0, this.size);
  }

  /** The value of an array that has exactly one element. */
  async item(): Promise<Scalar<D>> {
    if (this.size !== 1) {
      const received = `of shape ${describeShape(this.shape)}`;
      throw new ArgumentError("item", {
        argument: "this",
        expected: "an array of one element",
        received,
        remedy: "Use read().",
      });
    }
    return elementAt(await this.readRange("item", 0, 1), this.dtype, 0);
  }

  /** A view of the same elements in another shape. One length may be -1, and is then worked out. */
  reshape(shape: Shape): NDArray<D> {
    const isShape =
      isListOf(shape, (length) => length === -1 || COUNT.holds(length)) && shape.indexOf(-1) === shape.lastIndexOf(-1);
    const lengths = isShape ? shape.map((length) => (length === -1 ? this.size / -sizeOf(shape) : length)) : [];
    if (!isShape || sizeOf(lengths) !== this.size || !lengths.every(COUNT.holds)) {
      throw new ArgumentError("reshape", {
        argument: "shape",
        expected: `a shape of ${this.size} elements`,
        received: describeValue(shape),
      });
    }
    return new NDArray(this.storageFor("reshape"), this.device, lengths, this.dtype);
  }

  /** A view of the elements along one axis, in C order. */
  ravel(): NDArray<D> {
    return new NDArray(this.storageFor("ravel"), this.device, [this.size], this.dtype);
  }

  /** A copy in another dtype. Floats are truncated towards zero on their way to an integer. */
  astype<To extends DType>(dtype: To): NDArray<To> {
    return convert(this, dtype);
  }

  /** Gives the memory back once no view uses it. Work that is already queued is not affected. */
  dispose(): void {
    this.#lease.end();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  /** @internal */
  storageFor(operation: string, argument = "this"): Storage {
    if (this.#lease.storage) return this.#lease.storage;
    const remedy = "To use an array after its scope has ended, pass it to scope.keep().";
    throw new ArgumentError(operation, { argument, expected: "a live array", received: "disposed", remedy });
  }

  /** @internal */
  moveTo(owner: Device): void {
    this.#lease.moveTo(this, owner);
  }

  /** @internal The same bytes as other elements. They may reach into the buffer's padding. */
  reinterpret<To extends DType>(dtype: To, shape: Shape = this.shape): NDArray<To> {
    return new NDArray(this.storageFor("reinterpret"), this.device, shape, dtype);
  }

  /** @internal */
  async readRange(operation: string, first: number, count: number): Promise<TypedArray<D>> {
    const { engine, buffer, suspicion } = this.storageFor(operation);
    const data = new (typedArrayClass(this.dtype))(count);
    const download = engine.backend.download(buffer, first * itemSize(this.dtype), bytesOf(data));
    await (suspicion && !isCleared(suspicion) ? Promise.all([download, settle(suspicion)]) : download);
    return data;
  }
}
