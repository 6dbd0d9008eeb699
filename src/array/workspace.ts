import "../dispose-symbol.js";
import { type DType, isFloat, type TypedArray } from "../dtype.js";
import { ArgumentError, describeValue } from "../errors.js";
import { describeShape, type Shape, sameShape } from "../shape.js";
import { Device } from "./device.js";
import { clear } from "./elementwise.js";
import { onAnotherDevice } from "./launch.js";
import { NDArray } from "./ndarray.js";

/** What an operation demands of an array argument, beyond being live and on the same device as the others. */
export interface Demands {
  /** The least and the most axes. */
  ranks?: readonly [number, number];
  shape?: Shape;
  integer?: boolean;
}

/**
 * One run of an operation. It holds its own views of the arguments, so callers may dispose of theirs at any time,
 * and at its end frees all that it made and did not hand out.
 */
export class Workspace implements Disposable {
  readonly operation: string;
  #scratch: Device | undefined;
  /** The innermost scope among the arguments, to which results belong. */
  #owner: Device | undefined;

  constructor(operation: string) {
    this.operation = operation;
  }

  /** A scope that ends with the operation. It exists from the first `borrow` on. */
  get device(): Device {
    return this.#scratch as Device;
  }

  borrow<D extends DType>(argument: string, array: NDArray<D>, { ranks, shape, integer }: Demands = {}): NDArray<D> {
    const refuse = (expected: string, received: string, remedy?: string): ArgumentError =>
      new ArgumentError(this.operation, { argument, expected, received, remedy });
    if (!(array instanceof NDArray))
      throw refuse("a device array", describeValue(array), "Copy host data to the device with device.array().");
    const storage = array.storageFor(this.operation, argument);
    this.#scratch ??= new Device(storage.engine, undefined, true);
    if (storage.engine !== this.#scratch.engine)
      throw onAnotherDevice(this.operation, argument, this.#scratch.engine, storage.engine);

    const ownShape = `of shape ${describeShape(array.shape)}`;
    if (ranks && (array.ndim < ranks[0] || array.ndim > ranks[1])) {
      const remedy = array.ndim > ranks[1] ? "Take one channel or time point at a time." : undefined;
      throw refuse(`an array of ${[...new Set(ranks)].join(" to ")} axes`, `${array.ndim}D, ${ownShape}`, remedy);
    }
    if (shape && !sameShape(shape, array.shape)) throw refuse(`of shape ${describeShape(shape)}`, ownShape);
    if (integer && isFloat(array.dtype))
      throw refuse("an array of integers", array.dtype, 'Convert it with astype("int32").');

    if (!this.#owner || array.device.depth > this.#owner.depth) this.#owner = array.device;
    return new NDArray(storage, this.#scratch, array.shape, array.dtype);
  }

  /** An array with arbitrary contents. */
  empty<D extends DType>(shape: Shape, dtype: D): NDArray<D> {
    return this.device.allocate(this.operation, shape, dtype);
  }

  zeros<D extends DType>(shape: Shape, dtype: D): NDArray<D> {
    return clear(this.empty(shape, dtype));
  }

  upload<D extends DType>(values: TypedArray<D> | readonly number[], dtype: D, shape?: Shape): NDArray<D> {
    return this.device.array(values, { dtype, shape });
  }

  /** Hands an array out to the caller. */
  result<A extends NDArray>(array: A): A {
    const owner = this.#owner as Device;
    owner.requireLive(this.operation);
    array.moveTo(owner);
    return array;
  }

  [Symbol.dispose](): void {
    this.#scratch?.dispose();
  }
}
