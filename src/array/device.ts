import "../dispose-symbol.js";
import {
  type Capabilities,
  type DeviceFeature,
  type DeviceInfo,
  type DeviceKind,
  lacksFloat64,
} from "../backends/contract.js";
import {
  bytesOf,
  type Complex,
  type DType,
  isComplex,
  itemSize,
  partType,
  type RealType,
  type TypedArray,
  type TypedArrays,
} from "../dtype.js";
import { ArgumentError, describeValue } from "../errors.js";
import { type Shape, sizeOf } from "../shape.js";
import { AppendList, type AppendListOptions } from "./append-list.js";
import {
  requireBoolean,
  requireDType,
  requireIndexable,
  requireOptions,
  requireShape,
  requireSize,
} from "./arguments.js";
import type { CreateOptions } from "./create/create.js";
import { createEye, type EyeOptions } from "./create/eye.js";
import { createEmpty, createFull } from "./create/filled.js";
import type { Real } from "./create/progression.js";
import { RandomGenerator } from "./create/random.js";
import { createArange, createLinspace, type LinspaceOptions } from "./create/ranges.js";
import type { HostScalar } from "./elementwise/align.js";
import { copyElements } from "./elementwise/map.js";
import type { Engine } from "./engine.js";
import { type HostArray, type NestedValues, toHostArray } from "./host-data.js";
import { onAnotherDevice } from "./launch-arguments.js";
import type { Lease } from "./lease.js";
import { NDArray } from "./ndarray.js";
import { losesImaginaryPart } from "./promotion.js";
import { type Timing, type TimingOptions, timeWork } from "./timing.js";
import { View } from "./view.js";
import { clear } from "./words.js";

export interface MemoryUse {
  /** What the live arrays of the whole device take up, whichever scope owns them. */
  readonly liveBytes: number;
  /** The most since the device was opened, or since `resetPeakMemory()`. */
  readonly peakBytes: number;
}

type NestedReals = number | bigint | boolean | readonly NestedReals[];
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

  /** Copies host data, or an array of this device. It keeps its dtype, and plain numbers become float32. */
  array<D extends DType>(
    source: HostArray | NDArray | TypedArray | NestedValues,
    options: { shape?: Shape; dtype: D },
  ): NDArray<D>;
  array<D extends DType>(source: HostArray<D> | NDArray<D>, options?: { shape?: Shape }): NDArray<D>;
  array<Data extends TypedArray>(source: Data, options?: { shape?: Shape }): NDArray<DTypeOf<Data>>;
  array(source: NestedReals, options?: { shape?: Shape }): NDArray<"float32">;
  array(source: NestedValues, options?: { shape?: Shape }): NDArray<"complex64">;
  array(source: unknown, options: { shape?: Shape; dtype?: DType } = {}): NDArray {
    requireOptions("array", options, ["shape", "dtype"]);
    if (source instanceof NDArray) return this.#copyOf(source, options);
    const { data, shape, dtype } = toHostArray("array", source, options);
    return filledOrFreed(this.allocate("array", shape, dtype), (array) =>
      this.engine.backend.upload(array.viewFor("array").storage.buffer, bytesOf(data)),
    );
  }

  /** With `managed`, on CUDA, the host can work on the elements in place too: see `hostView()`. */
  zeros<D extends DType = "float32">(
    shape: Shape,
    options: { dtype?: D; managed?: boolean } = {},
  ): NDArray<NoInfer<D>> {
    requireOptions("zeros", options, ["dtype", "managed"]);
    const dtype = requireDType("zeros", options.dtype ?? "float32") as D;
    const isManaged = requireBoolean("zeros", "managed", options.managed ?? false);
    return filledOrFreed(this.allocate("zeros", requireShape("zeros", shape), dtype, isManaged), clear);
  }

  /** An array with arbitrary contents. */
  empty<D extends DType = "float32">(shape: Shape, options: CreateOptions<D> = {}): NDArray<NoInfer<D>> {
    return createEmpty("empty", this, shape, options) as NDArray<D>;
  }

  /** An array of ones. */
  ones<D extends DType = "float32">(shape: Shape, options: CreateOptions<D> = {}): NDArray<NoInfer<D>> {
    return createFull("ones", this, shape, 1, options) as NDArray<D>;
  }

  /** An array with one value throughout. */
  full<D extends DType = "complex64">(shape: Shape, value: Complex, options?: CreateOptions<D>): NDArray<NoInfer<D>>;
  full<D extends DType = "float32">(shape: Shape, value: HostScalar, options?: CreateOptions<D>): NDArray<NoInfer<D>>;
  full(shape: Shape, value: HostScalar, options: CreateOptions = {}): NDArray {
    return createFull("full", this, shape, value, options);
  }

  /** The values from `start`, or 0, up to but without `stop`. */
  arange<D extends DType = "float32">(stop: Real, options?: CreateOptions<D>): NDArray<NoInfer<D>>;
  arange<D extends DType = "float32">(start: Real, stop: Real, options?: CreateOptions<D>): NDArray<NoInfer<D>>;
  arange<D extends DType = "float32">(
    start: Real,
    stop: Real,
    step?: Real,
    options?: CreateOptions<D>,
  ): NDArray<NoInfer<D>>;
  arange(...args: unknown[]): NDArray {
    return createArange(this, args);
  }

  /** Evenly spaced values from `start` to `stop`. */
  linspace<D extends DType = "float32">(start: Real, stop: Real, options?: LinspaceOptions<D>): NDArray<NoInfer<D>>;
  linspace<D extends DType = "float32">(
    start: Real,
    stop: Real,
    num: number,
    options?: Omit<LinspaceOptions<D>, "num">,
  ): NDArray<NoInfer<D>>;
  linspace(start: Real, stop: Real, ...args: unknown[]): NDArray {
    return createLinspace(this, start, stop, args);
  }

  /** A matrix of `n` rows with ones on a diagonal. */
  eye<D extends DType = "float32">(n: number, options: EyeOptions<D> = {}): NDArray<NoInfer<D>> {
    return createEye(this, n, options) as NDArray<D>;
  }

  /** A generator of random arrays. Without a seed, it gives other numbers in each run. */
  random(seed?: number | bigint): RandomGenerator {
    return new RandomGenerator(this, seed);
  }

  /** An empty list that kernels push rows to. */
  appendList<D extends DType = "float32">(options: AppendListOptions<D>): AppendList<NoInfer<D>> {
    return new AppendList(this, options);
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
    array.viewFor("keep", "array");
    if (this.#parent && this.#encloses(array.device)) array.moveTo(this.#parent);
    return array;
  }

  /** Disposes of all the arrays and inner scopes that it owns. */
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

  /** How much memory the arrays take now, and have taken at most. */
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
  allocate<D extends DType>(operation: string, shape: Shape, dtype: D, isManaged = false): NDArray<D> {
    this.requireLive(operation);
    const size = sizeOf(shape);
    const bytes = size * itemSize(dtype);
    if (partType(dtype) === "float64" && !this.features.includes("float64")) throw lacksFloat64(operation, this.id);
    if (bytes > this.largestArrayBytes) throw this.engine.outOfMemory(operation, bytes);
    requireIndexable(operation, shape, dtype);
    const storage = isManaged ? this.engine.allocateManaged(operation, bytes) : this.engine.allocate(operation, bytes);
    return new NDArray(new View(storage, dtype, [...shape]), this);
  }

  /** @internal */
  requireLive(operation: string): void {
    if (!this.#disposed) return;
    const remedy = "Await the work that uses a scope before the scope ends.";
    throw new ArgumentError(operation, { argument: "scope", expected: "open", received: "disposed", remedy });
  }

  #copyOf(source: NDArray, { shape = source.shape, dtype = source.dtype }: { shape?: Shape; dtype?: DType }): NDArray {
    const view = source.viewFor("array", "source");
    if (view.storage.engine !== this.engine) throw onAnotherDevice("array", "source", this.engine, view.storage.engine);
    if (isComplex(view.dtype) && !isComplex(requireDType("array", dtype)))
      throw losesImaginaryPart("array", "source", dtype);
    requireSize("array", shape, view.size);
    return filledOrFreed(this.allocate("array", shape, requireDType("array", dtype)), (copy) =>
      copyElements(copy.viewFor("array").with(view.shape), view),
    );
  }

  #encloses(scope: Device | undefined): boolean {
    return scope !== undefined && (scope === this || this.#encloses(scope.#parent));
  }
}

/** Filling takes memory too, for a transfer or a kernel's code, and the caller would never get the array to dispose of. */
function filledOrFreed<A extends NDArray>(array: A, fill: (array: A) => unknown): A {
  try {
    fill(array);
    return array;
  } catch (error) {
    array.dispose();
    throw error;
  }
}

export function requireDevice(operation: string, value: unknown): void {
  if (value instanceof Device) return;
  throw new ArgumentError(operation, { argument: "device", expected: "a device", received: describeValue(value) });
}
