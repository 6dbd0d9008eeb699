/** The types that kernels are written against. They serve the editor; the compiler never sees them. */
import type { Complex, ComplexType, DType } from "../dtype.js";

type Coordinates<Rank extends number> = Rank extends 0
  ? []
  : Rank extends 1
    ? [x: number]
    : Rank extends 2
      ? [y: number, x: number]
      : Rank extends 3
        ? [z: number, y: number, x: number]
        : number[];

/** What a kernel gets from an array of this dtype. */
export type Element<D extends DType> = [D] extends [ComplexType] ? Complex : number;

export type Vec3 = [number, number, number];
/** Three rows. */
export type Mat3 = [Vec3, Vec3, Vec3];

export type Vector = readonly number[];
/** A list of rows. */
export type Matrix = readonly Vector[];

/** A new list as long as `List` that holds `Item`s, so that a `Vec3` stays one. */
type ListLike<List extends readonly unknown[], Item = number> = { -readonly [Place in keyof List]: Item };
type Like<A extends Vector | Matrix> = {
  -readonly [Place in keyof A]: A[Place] extends infer Row extends Vector ? ListLike<Row> : number;
};

/** Small vectors and matrices, of any size that is known at compile time. Every result is a new list. */
export interface VectorFunctions {
  add<const A extends Vector | Matrix>(a: A, b: A extends Vector ? Vector : Matrix): Like<A>;
  subtract<const A extends Vector | Matrix>(a: A, b: A extends Vector ? Vector : Matrix): Like<A>;
  scale<const A extends Vector | Matrix>(a: A, factor: number): Like<A>;
  dot(a: Vector, b: Vector): number;
  cross(a: Vector, b: Vector): Vec3;
  /** The Euclidean length, as a float. */
  norm(a: Vector): number;
  outer<const A extends Vector, const B extends Vector>(a: A, b: B): ListLike<A, ListLike<B>>;
  matmul<const A extends Matrix, const B extends Matrix>(a: A, b: B): ListLike<A, ListLike<B[number]>>;
  matmul<const A extends Matrix>(a: A, b: Vector): ListLike<A>;
  matmul<const B extends Matrix>(a: Vector, b: B): ListLike<B[number]>;
  transpose<const A extends Matrix>(a: A): ListLike<A[number], ListLike<A>>;
  /** Of a matrix of up to 4 rows. */
  det(a: Matrix): number;
  /** In floats, with partial pivoting. A pivot of 0, as in a singular matrix, gives infinities or NaN. */
  inverse<const A extends Matrix>(a: A): Like<A>;
  /** The `x` for which `matmul(a, x)` is `b`, found as `inverse` is. */
  solve<const B extends Vector | Matrix>(a: Matrix, b: B): Like<B>;
}

type Stored<D extends DType> = Element<D> | number | boolean;
/** The coordinates of a row, which are one fewer than those of an element. */
type Leading<Index extends number[]> = Index extends [...infer Rest extends number[], number]
  ? Rest
  : Index extends []
    ? never
    : number[];

/** An array that a kernel reads. `a[i]` counts elements in C order. */
export interface In<D extends DType = DType, Rank extends number = number> {
  readonly [flatIndex: number]: Element<D>;
  readonly dtype: D;
  readonly shape: Readonly<Coordinates<Rank>>;
  readonly length: number;
  get(...index: Coordinates<Rank>): Element<D>;
  /** What the last axis holds, whose length must be 3. */
  vec3(...index: Leading<Coordinates<Rank>>): Vec3;
  /** What the last two axes hold, whose lengths must be 3. */
  mat3(...index: Leading<Leading<Coordinates<Rank>>>): Mat3;
}

/** An array that a kernel writes, and may read. Stored values are converted to its dtype. */
export interface Out<D extends DType = DType, Rank extends number = number> extends In<D, Rank> {
  [flatIndex: number]: Element<D>;
  set(...indexAndValue: [...Coordinates<Rank>, value: Stored<D>]): void;
  /** A list fills the last axis, and a list of lists the last two. */
  set(...indexAndRow: [...Leading<Coordinates<Rank>>, row: readonly Stored<D>[]]): void;
  set(...indexAndRows: [...Leading<Leading<Coordinates<Rank>>>, rows: readonly (readonly Stored<D>[])[]]): void;
}

declare const listOf: unique symbol;

/** An append list as a kernel sees it. */
export interface Append<D extends DType = DType> {
  readonly capacity: number;
  /** Adds a value or a row, converted to the list's dtype. False if the list is full. */
  push(row: readonly Stored<D>[]): boolean;
  push(...row: [Stored<D>, ...Stored<D>[]]): boolean;
  /** Only the editor knows this member. It tells lists of different dtypes apart. */
  readonly [listOf]?: D;
}

export type Float = number;
export type Int = number;

type Atomic = (array: Out<DType, 1> | Out, flatIndex: number, value: number) => number;
type Cast = (value: number | boolean) => number;

/** The first parameter of every kernel and helper: where the thread stands, and all that it can call. */
export interface Thread extends VectorFunctions {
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

  /** @internal Whether a value is an array, which is known at compile time. */
  isArray(value: unknown): value is In;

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

  /** Atomics give the value before the change. They take 32- and 64-bit arrays; the bitwise ones no floats. */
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
  cast<D extends DType>(dtype: D, value: Stored<D>): Element<D>;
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

/** The `k` of a kernel with these constants and helpers, which take the place of members of the same name. */
export type ThreadWith<Constants, Helpers> = Omit<Thread, NamesOf<Constants> | NamesOf<Helpers>> &
  Constants &
  Bound<Helpers>;

/** An index signature names no member in particular. */
type NamesOf<Members> = string extends keyof Members ? never : keyof Members;
