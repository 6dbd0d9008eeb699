import "../dispose-symbol.js";
import { type DType, isComplex, isInexact, type TypedArray } from "../dtype.js";
import { ArgumentError, describeValue } from "../errors.js";
import { describeShape, type Shape, sameShape } from "../shape.js";
import { Device } from "./device.js";
import type { Operand } from "./elementwise/align.js";
import { copyElements } from "./elementwise/map.js";
import type { Storage } from "./engine.js";
import { onAnotherDevice, requireWritable } from "./launch-arguments.js";
import { NDArray } from "./ndarray.js";
import { canStore, isHostScalar } from "./promotion.js";
import type { View } from "./view.js";
import { clear } from "./words.js";

/** What an operation demands of an array argument, beyond being live and on the same device as the others. */
export interface Demands {
  /** The least and the most axes. */
  ranks?: readonly [number, number];
  shape?: Shape;
  integer?: boolean;
  /** Complex arrays are refused unless this is set. */
  complex?: boolean;
}

export const ANY_ARRAY: Demands = { complex: true };

/** What to do about a value that came in place of a device array. A promise's description says it already. */
function remedyFor(value: unknown): string | undefined {
  if (value instanceof Promise) return undefined;
  const members = value?.constructor === Object ? Object.entries(value) : [];
  const [name] = members.find(([, member]) => member instanceof NDArray) ?? [];
  return name ? `Pass its \`${name}\`.` : "Copy host data to the device with device.array().";
}

/** One run of an operation. It checks the arguments, and at its end frees all that it made and did not hand out. */
export class Workspace implements Disposable {
  readonly operation: string;
  #scratch: Device | undefined;
  /** The innermost scope among the arguments, to which results belong. */
  #owner: Device | undefined;
  #out: NDArray | undefined;
  readonly #borrowed: Storage[] = [];

  /** `owner` is for an operation that has no array argument. */
  constructor(operation: string, owner?: Device) {
    this.operation = operation;
    this.#owner = owner;
  }

  /** A scope that ends with the operation. It exists from the first array argument on. */
  get device(): Device {
    this.#scratch ??= new Device(this.#requireOwner().engine, undefined, true);
    return this.#scratch;
  }

  /** An argument as it lies, for an operation that takes any strides and queues all of its work at once. */
  view<D extends DType>(argument: string, array: NDArray<D>, demands: Demands = {}): View<D> {
    if (!(array instanceof NDArray)) {
      throw this.#refusal(argument, "a device array", describeValue(array), remedyFor(array));
    }
    const view = array.viewFor(this.operation, argument);
    const { engine } = this.#owner ?? array.device;
    if (view.storage.engine !== engine) throw onAnotherDevice(this.operation, argument, engine, view.storage.engine);
    this.#demand(argument, view, demands);
    // Only operations that queue all their work at once take `out`, which may be their input.
    if (argument === "out") this.#endBorrowing();
    if (!this.#owner || array.device.depth > this.#owner.depth) this.#owner = array.device;
    return view;
  }

  /** As `view`, or a number as it is. */
  operand(argument: string, value: unknown): Operand {
    if (value instanceof NDArray) return this.view(argument, value, ANY_ARRAY);
    if (isHostScalar(value)) return value;
    const remedy = value && typeof value === "object" ? remedyFor(value) : undefined;
    throw this.#refusal(argument, "a device array or a number", describeValue(value), remedy);
  }

  /**
   * An argument in C order from the start of its buffer, which for most views takes a copy. It is not to be written to.
   * It lasts as long as the operation, so the caller may dispose of theirs at any time, but not change it until then.
   */
  borrow<D extends DType>(argument: string, array: NDArray<D>, demands?: Demands): NDArray<D> {
    const view = this.view(argument, array, demands);
    if (view.layout === "plain" && !array.device.isScratch && argument !== "out") {
      view.storage.borrowers.push(this.operation);
      this.#borrowed.push(view.storage);
    }
    return this.plain(view);
  }

  plain<D extends DType>(view: View<D>): NDArray<D> {
    return view.layout === "plain" ? new NDArray(view, this.device) : this.copy(view);
  }

  /** For what is read after an `await`, by when the caller may have overwritten their array. */
  copy<D extends DType>(view: View<D>): NDArray<D> {
    const copy = this.empty(view.shape, view.dtype);
    copyElements(copy.viewFor(this.operation), view);
    return copy;
  }

  /** The caller's `out` if there is one, which may be any view that `dtype` can be stored in. Otherwise a new array. */
  output<D extends DType>(out: NDArray | undefined, shape: Shape, dtype: D): NDArray<D> {
    if (out === undefined) return this.empty(shape, dtype);
    const view = this.view("out", out, { shape, complex: true });
    requireWritable(this.operation, "out", view);
    if (!canStore(dtype, view.dtype)) {
      const remedy = "To convert all the same, use out.assign(result).";
      throw this.#refusal("out", `of a dtype that takes ${dtype} values`, view.dtype, remedy);
    }
    this.#out = out;
    return out as NDArray<D>;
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

  /** Hands an array out to the caller. Their `out` stays where it is. */
  result<A extends NDArray>(array: A): A {
    if (array === this.#out) return array;
    const owner = this.#requireOwner();
    owner.requireLive(this.operation);
    array.moveTo(owner);
    return array;
  }

  [Symbol.dispose](): void {
    this.#endBorrowing();
    this.#scratch?.dispose();
  }

  #endBorrowing(): void {
    while (this.#borrowed.length > 0) {
      const { borrowers } = this.#borrowed.pop() as Storage;
      borrowers.splice(borrowers.indexOf(this.operation), 1);
    }
  }

  #requireOwner(): Device {
    if (this.#owner) return this.#owner;
    const remedy = "Put one on the device with device.array().";
    throw this.#refusal("arguments", "at least one device array, which tells where to run", "only numbers", remedy);
  }

  #demand(argument: string, { shape: own, dtype }: View, { ranks, shape, integer, complex }: Demands): void {
    if (ranks && (own.length < ranks[0] || own.length > ranks[1])) {
      const remedy = own.length > ranks[1] ? "Take one channel or time point at a time, with slice()." : undefined;
      const received = `${own.length}D, of shape ${describeShape(own)}`;
      throw this.#refusal(argument, `an array of ${[...new Set(ranks)].join(" to ")} axes`, received, remedy);
    }
    if (shape && !sameShape(shape, own))
      throw this.#refusal(argument, `of shape ${describeShape(shape)}`, `of shape ${describeShape(own)}`);
    if (!complex && isComplex(dtype)) throw this.#refusal(argument, "real", dtype, "Take real() or abs() of it first.");
    if (integer && isInexact(dtype))
      throw this.#refusal(argument, "an array of integers", dtype, 'Convert it with astype("int32").');
  }

  #refusal(argument: string, expected: string, received: string, remedy?: string): ArgumentError {
    return new ArgumentError(this.operation, { argument, expected, received, remedy });
  }
}
