/** The types that kernels are written against. They serve the editor; the compiler never sees them. */
import type { DType } from "../dtype.js";

type Coordinates<Rank extends number> = Rank extends 0
  ? []
  : Rank extends 1
    ? [x: number]
    : Rank extends 2
      ? [y: number, x: number]
      : Rank extends 3
        ? [z: number, y: number, x: number]
        : number[];

/** An array that a kernel reads. `a[i]` counts elements in C order. */
export interface In<D extends DType = DType, Rank extends number = number> {
  readonly [flatIndex: number]: number;
  readonly dtype: D;
  readonly shape: Readonly<Coordinates<Rank>>;
  readonly length: number;
  get(...index: Coordinates<Rank>): number;
}

/** An array that a kernel writes, and may read. Stored values are converted to its dtype. */
export interface Out<D extends DType = DType, Rank extends number = number> extends In<D, Rank> {
  [flatIndex: number]: number;
  set(...indexAndValue: [...Coordinates<Rank>, value: number | boolean]): void;
}

export type Float = number;
export type Int = number;

type Atomic = (array: Out<DType, 1> | Out, flatIndex: number, value: number) => number;
type Cast = (value: number | boolean) => number;

/** The first parameter of every kernel and helper: where the thread stands, and all that it can call. */
export interface Thread {
  /** This thread's place in the launch grid, slowest axis first. */
  readonly index: readonly number[];
  /** With a `groupSize`: the group's place among the groups, their number per axis, and the thread's flat place in it. */
  readonly group: readonly number[];
  readonly groupCount: readonly number[];
  readonly thread: number;
  /** Threads per group; known at compile time. */
  readonly groupSize: number;

  /** The whole numbers of a range that is known at compile time. A `for...of` over them is unrolled. */
  unroll(begin: number, end?: number): readonly number[];
  /**
   * A range whose iterations are independent. A `for...of` over it is shared out among the group's threads; a thread
   * on its own runs it in SIMD lanes.
   */
  spread(begin: number, end?: number): Iterable<number>;

  /** An array of zeros for this thread alone. It stays in registers while all its indices are known at compile time. */
  local<D extends DType>(dtype: D, length: number): Out<D, 1>;
  /** An array for the group. It starts out with arbitrary contents. */
  shared<D extends DType>(dtype: D, length: number): Out<D, 1>;
  /** Waits for the whole group, and makes its writes visible within it. Every thread must reach it. */
  barrier(): void;
  /** The value that the group's first thread passes. Every thread must reach it, and it acts as a barrier. */
  broadcast(value: number): number;

  /** Four elements from a flat index that is a multiple of 4, in one access where the device can. */
  load4(array: In, flatIndex: number): readonly number[];
  store4(array: Out, flatIndex: number, values: readonly number[]): void;
  /** Asks the cache for an element that will be loaded soon. Devices that cannot be asked do nothing. */
  prefetch(array: In, flatIndex: number): void;

  /** Atomics give the value before the change. They take 32- and 64-bit integer arrays; `atomicAdd` floats too. */
  readonly atomicAdd: Atomic;
  readonly atomicMin: Atomic;
  readonly atomicMax: Atomic;
  readonly atomicAnd: Atomic;
  readonly atomicOr: Atomic;
  readonly atomicExchange: Atomic;
  atomicCompareExchange(array: Out, flatIndex: number, expected: number, value: number): number;

  /** `a * b + c`, rounded once on devices that can. */
  fma(a: number, b: number, c: number): number;
  popcount(value: number): number;
  isNaN(value: number): boolean;
  /** The value that an array of this dtype would hold after storing `value`. */
  cast(dtype: DType, value: number | boolean): number;
  /** The same bits as another type of the same width. */
  bitcast(dtype: DType, value: number): number;
  readonly int32: Cast;
  readonly uint32: Cast;
  readonly int64: Cast;
  readonly uint64: Cast;
  readonly float32: Cast;
  readonly float64: Cast;
}

/** A function in the kernel language. Its first parameter is `k`. */
export type Helper = (...args: never) => unknown;

/** Helpers as a kernel sees them: `k.name(a, b)` calls `name(k, a, b)`. */
export type Bound<Helpers> = {
  readonly [Name in keyof Helpers]: Helpers[Name] extends (k: never, ...args: infer Args) => infer Result
    ? (...args: Args) => Result
    : never;
};
