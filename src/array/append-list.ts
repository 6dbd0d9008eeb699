import "../dispose-symbol.js";
import type { DType } from "../dtype.js";
import { KernelError } from "../errors.js";
import { MAX_ELEMENTS } from "../shape.js";
import { requireBoolean, requireDType, requireNumber, requireOptions, wholeFrom } from "./arguments.js";
import type { Device } from "./device.js";
import type { NDArray } from "./ndarray.js";
import { clear } from "./words.js";

/** The options of `device.appendList()`. */
export interface AppendListOptions<D extends DType = DType> {
  /** The most rows that it holds. */
  capacity: number;
  /** The values per row. Without it the list holds single values. */
  columns?: number;
  /** Default "float32". */
  dtype?: D;
}

/** How full an append list is. */
export interface AppendStatus {
  /** The rows that the list holds. */
  readonly count: number;
  /** The rows that were pushed when it was full. Counting stops at 2^31 pushes in all. */
  readonly overflow: number;
}

/** A list on the device that a kernel's threads push rows to, in no fixed order. Make one with `device.appendList()`. */
export class AppendList<D extends DType = DType> implements Disposable {
  /** The most rows that it holds. */
  readonly capacity: number;
  /** What pushed values are converted to. */
  readonly dtype: D;
  /** @internal */
  readonly rows: NDArray<D>;
  /** @internal How many rows were pushed, whether or not they fitted. */
  readonly counter: NDArray<"uint32">;

  /** @internal */
  constructor(device: Device, options: AppendListOptions<D>) {
    requireOptions("appendList", options, ["capacity", "columns", "dtype"]);
    const { capacity, columns } = options;
    this.capacity = requireNumber("appendList", "capacity", capacity, wholeFrom(0, MAX_ELEMENTS));
    this.dtype = requireDType("appendList", options.dtype ?? "float32") as D;
    const row =
      columns === undefined ? [] : [requireNumber("appendList", "columns", columns, wholeFrom(1, MAX_ELEMENTS))];
    this.rows = device.allocate("appendList", [capacity, ...row], this.dtype);
    this.counter = device.zeros([1], { dtype: "uint32" });
  }

  /** As it is once the work queued so far is done. */
  async status(): Promise<AppendStatus> {
    const [pushed] = await this.counter.readRange("status", 0, 1);
    return { count: Math.min(pushed, this.capacity), overflow: Math.max(pushed - this.capacity, 0) };
  }

  /** A copy of the rows so far. If some did not fit, it rejects with a `KernelError` unless `allowOverflow` is set. */
  async toArray(options: { allowOverflow?: boolean } = {}): Promise<NDArray<D>> {
    requireOptions("toArray", options, ["allowOverflow"]);
    const allowed = requireBoolean("toArray", "allowOverflow", options.allowOverflow ?? false);
    this.rows.viewFor("toArray");
    // The list may be cleared and refilled while its count is on the way.
    using snapshot = this.rows.copy();
    const { count, overflow } = await this.status();
    if (overflow > 0 && !allowed) {
      const remedy = `Run again with a capacity of ${count + overflow} or more, or take the rows that fitted with { allowOverflow: true }.`;
      throw new KernelError("toArray", `${count + overflow} rows were pushed to a list that holds ${count}. ${remedy}`);
    }
    using filled = snapshot.slice([0, count]);
    return filled.copy();
  }

  /** Empties the list for another launch. */
  clear(): void {
    this.counter.viewFor("clear");
    clear(this.counter);
  }

  /** Gives its memory back. */
  dispose(): void {
    this.rows.dispose();
    this.counter.dispose();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }
}
