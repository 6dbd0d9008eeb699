import "../dispose-symbol.js";
import {
  type Capabilities,
  type DeviceFeature,
  type DeviceInfo,
  type DeviceKind,
  lacksFloat64,
} from "../backends/contract.js";
import { bytesOf, type DType, itemSize, type RealType, type TypedArray, type TypedArrays } from "../dtype.js";
import { ArgumentError, describeValue } from "../errors.js";
import { describeShape, MAX_ELEMENTS, type Shape, sizeOf } from "../shape.js";
import { requireDType, requireOptions, requireShape } from "./arguments.js";
import { clear } from "./elementwise.js";
import type { Engine } from "./engine.js";
import { type HostArray, type NestedValues, toHostArray } from "./host-data.js";
import type { Lease } from "./lease.js";
import { NDArray } from "./ndarray.js";
import { type Timing, type TimingOptions, timeWork } from "./timing.js";

export interface MemoryUse {
  /** What the live arrays of the whole device take up, whichever scope owns them. */
  readonly liveBytes: number;
  readonly peakBytes: number;
}

type OwnType = Exclude<RealType, "bool">;
type DTypeOf<Data> = { [D in OwnType]: Data extends TypedArrays[D] ? D : never }[OwnType];

/** A processor with its memory, or a scope on one. Either owns the arrays that are made on it. */
export class Device implements DeviceInfo, Disposable {
  readonly id: string;
  readonly kind: DeviceKind;
  readonly name: string;
  readonly memoryBytes: number | undefined;
  readonly largestArrayBytes: number;
  readonly features: readonly DeviceFeature[];
  readonly details: string;
  /** @internal */
  readonly engine: Engine;
  /** @internal */
  readonly leases = new Set<Lease>();
  /** @internal How many scopes enclose this one. */
  readonly depth: number;
  /** @internal Whether it ends with the operation that made it. */
  readonly isScratch: boolean;
  readonly #parent: Device | undefined;
  readonly #children = new Set<Device>();
  #disposed = false;

  /** @internal */
  constructor(engine: Engine, parent?: Device, isScratch = parent?.isScratch ?? false) {
    const { info } = engine.backend;
    this.id = info.id;
    this.kind = info.kind;
    this.name = info.name;
    this.memoryBytes = info.memoryBytes;
    this.largestArrayBytes = info.largestArrayBytes;
    this.features = info.features;
    this.details = info.details;
    this.engine = engine;
    this.depth = parent ? parent.depth + 1 : 0;
    this.isScratch = isScratch;
    this.#parent = parent;
  }

  /** @internal */
  get capabilities(): Capabilities {
    return this.engine.backend.capabilities;
  }

  /** Copies host data to the device. A typed array or an image keeps its dtype; plain numbers become float32. */
  array<D extends DType>(
    source: HostArray | TypedArray | NestedValues,
    options: { shape?: Shape; dtype: D },
  ): NDArray<D>;
  array<D extends DType>(source: HostArray<D>, options?: { shape?: Shape }): NDArray<D>;
  array<Data extends TypedArray>(source: Data, options?: { shape?: Shape }): NDArray<DTypeOf<Data>>;
  array(source: NestedValues, options?: { shape?: Shape }): NDArray<"float32">;
  array(source: unknown, options: { shape?: Shape; dtype?: DType } = {}): NDArray {
    requireOptions("array", options, ["shape", "dtype"]);
    const { data, shape, dtype } = toHostArray(source, options);
    const array = this.allocate("array", shape, dtype);
    this.engine.backend.upload(array.storageFor("array").buffer, bytesOf(data));
    return array;
  }

  zeros<D extends DType = "float32">(shape: Shape, options: { dtype?: D } = {}): NDArray<D> {
    requireOptions("zeros", options, ["dtype"]);
    return clear(
      this.allocate("zeros", requireShape("zeros", shape), requireDType("zeros", options.dtype ?? "float32") as D),
    );
  }

  /** The same device, as an owner that disposes of all its arrays and inner scopes at once. */
  scope(): Device {
    this.requireLive("scope");
    const scope = new Device(this.engine, this);
    this.#children.add(scope);
    return scope;
  }

  /** Hands one of this scope's arrays to the enclosing scope, so that it outlives this one. */
  keep<A extends NDArray>(array: A): A {
    if (!(array instanceof NDArray))
      throw new ArgumentError("keep", {
        argument: "array",
        expected: "a device array",
        received: describeValue(array),
      });
    array.storageFor("keep", "array");
    if (this.#parent && this.#encloses(array.device)) array.moveTo(this.#parent);
    return array;
  }

  dispose(): void {
    for (const child of this.#children) child.dispose();
    for (const lease of this.leases) lease.end();
    if (this.#parent) this.#parent.#children.delete(this);
    this.#disposed = true;
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  /** Resolves when all the work queued so far is done. */
  async synchronize(): Promise<void> {
    await this.engine.backend.finish();
  }

  memory(): MemoryUse {
    return { liveBytes: this.engine.liveBytes, peakBytes: this.engine.peakBytes };
  }

  /** Starts measuring `peakBytes` afresh. */
  resetPeakMemory(): void {
    this.engine.peakBytes = this.engine.liveBytes;
  }

  /**
   * Times `work` from an idle device until the device is idle again, after runs that let its kernels compile. The
   * arrays that a run leaves on this scope are disposed of after it.
   */
  time(work: () => unknown, options: TimingOptions = {}): Promise<Timing> {
    return timeWork(this, work, options);
  }

  /** @internal An array with arbitrary contents. */
  allocate<D extends DType>(operation: string, shape: Shape, dtype: D): NDArray<D> {
    this.requireLive(operation);
    const size = sizeOf(shape);
    const bytes = size * itemSize(dtype);
    if (dtype === "float64" && !this.features.includes("float64")) throw lacksFloat64(operation, this.id);
    if (bytes > this.largestArrayBytes) throw this.engine.outOfMemory(operation, bytes);
    if (size > MAX_ELEMENTS || shape.some((length) => length > MAX_ELEMENTS)) {
      const received = `${describeShape(shape)}, with ${size}`;
      throw new ArgumentError(operation, {
        argument: "shape",
        expected: `one of at most ${MAX_ELEMENTS} elements`,
        received,
        remedy: "Work on the data in parts.",
      });
    }
    return new NDArray(this.engine.allocate(operation, bytes), this, shape, dtype);
  }

  /** @internal */
  requireLive(operation: string): void {
    if (!this.#disposed) return;
    const remedy = "Await the work that uses a scope before the scope ends.";
    throw new ArgumentError(operation, { argument: "scope", expected: "open", received: "disposed", remedy });
  }

  #encloses(scope: Device | undefined): boolean {
    return scope !== undefined && (scope === this || this.#encloses(scope.#parent));
  }
}
