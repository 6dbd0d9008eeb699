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

/** A vector of three numbers. */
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
  /** The sum of two vectors or two matrices of one size. */
  add<const A extends Vector | Matrix>(a: A, b: A extends Vector ? Vector : Matrix): Like<A>;
  /** The difference of two vectors or two matrices of one size. */
  subtract<const A extends Vector | Matrix>(a: A, b: A extends Vector ? Vector : Matrix): Like<A>;
  /** Every entry times a number. */
  scale<const A extends Vector | Matrix>(a: A, factor: number): Like<A>;
  /** The sum of the products of two vectors' entries. */
  dot(a: Vector, b: Vector): number;
  /** The cross product of two vectors of length 3. */
  cross(a: Vector, b: Vector): Vec3;
  /** The Euclidean length, as a float. */
  norm(a: Vector): number;
  /** The matrix whose entry `[i][j]` is `a[i] * b[j]`. */
  outer<const A extends Vector, const B extends Vector>(a: A, b: B): ListLike<A, ListLike<B>>;
  /** The product of two matrices, or of a matrix and a vector on either side. */
  matmul<const A extends Matrix, const B extends Matrix>(a: A, b: B): ListLike<A, ListLike<B[number]>>;
  matmul<const A extends Matrix>(a: A, b: Vector): ListLike<A>;
  matmul<const B extends Matrix>(a: Vector, b: B): ListLike<B[number]>;
  /** The matrix whose rows are the columns of `a`. */
  transpose<const A extends Matrix>(a: A): ListLike<A[number], ListLike<A>>;
  /** The determinant of a square matrix of up to 4 rows. */
  det(a: Matrix): number;
  /** The inverse in floats, with partial pivoting. A pivot of 0, as in a singular matrix, gives infinities or NaN. */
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
  /** The type of the elements, which is known at compile time. */
  readonly dtype: D;
  /** The length of each axis. */
  readonly shape: Readonly<Coordinates<Rank>>;
  /** The number of elements. */
  readonly length: number;
  /** One element, by an index for each axis. */
  get(...index: Coordinates<Rank>): Element<D>;
  /** What the last axis holds, whose length must be 3. */
  vec3(...index: Leading<Coordinates<Rank>>): Vec3;
  /** What the last two axes hold, whose lengths must be 3. */
  mat3(...index: Leading<Leading<Coordinates<Rank>>>): Mat3;
}

/** An array that a kernel writes, and may read. Stored values are converted to its dtype. */
export interface Out<D extends DType = DType, Rank extends number = number> extends In<D, Rank> {
  [flatIndex: number]: Element<D>;
  /** Stores one element, after an index for each axis. */
  set(...indexAndValue: [...Coordinates<Rank>, value: Stored<D>]): void;
  /** A list fills the last axis, and a list of lists the last two. */
  set(...indexAndRow: [...Leading<Coordinates<Rank>>, row: readonly Stored<D>[]]): void;
  set(...indexAndRows: [...Leading<Leading<Coordinates<Rank>>>, rows: readonly (readonly Stored<D>[])[]]): void;
}

declare const listOf: unique symbol;

/** An append list as a kernel sees it. */
export interface Append<D extends DType = DType> {
  /** The most rows that it holds. */
  readonly capacity: number;
  /** Adds a value or a row, converted to the list's dtype. False if the list is full. */
  push(row: readonly Stored<D>[]): boolean;
  push(...row: [Stored<D>, ...Stored<D>[]]): boolean;
  /** Only the editor knows this member. It tells lists of different dtypes apart. */
  readonly [listOf]?: D;
}

/** A number argument that is meant as a float. Only the editor reads this: its type follows from its use. */
export type Float = number;
/** A number argument that is meant as an integer. Only the editor reads this: its type follows from its use. */
export type Int = number;

type Atomic = (array: Out<DType, 1> | Out, flatIndex: number, value: number) => number;
type Cast = (value: number | boolean) => number;

/** The first parameter of every kernel and helper: where the thread stands, and all that it can call. */
export interface Thread extends VectorFunctions {
  /** This thread's place in the launch grid, slowest axis first. */
  readonly index: readonly number[];
  /** With a `groupSize`: the group's place among the groups, slowest axis first. */
  readonly group: readonly number[];
  /** With a `groupSize`: the number of groups along each axis. */
  readonly groupCount: readonly number[];
  /** With a `groupSize`: this thread's flat place in its group. */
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
  /** Stores four values from a flat index that is a multiple of 4, in one access where the device can. */
  store4(array: Out, flatIndex: number, values: readonly number[]): void;

  /** Adds to an element. Every atomic gives the value before the change, and takes 32- and 64-bit real arrays. */
  readonly atomicAdd: Atomic;
  /** Lowers an element to `value`, if that is less. */
  readonly atomicMin: Atomic;
  /** Raises an element to `value`, if that is greater. */
  readonly atomicMax: Atomic;
  /** Clears the bits of an integer element that `value` lacks. */
  readonly atomicAnd: Atomic;
  /** Sets the bits of an integer element that `value` has. */
  readonly atomicOr: Atomic;
  /** Replaces an element. */
  readonly atomicExchange: Atomic;
  /** Replaces an element if it has the bits of `expected`. */
  atomicCompareExchange(array: Out, flatIndex: number, expected: number, value: number): number;

  /** `a * b + c`, rounded once on devices that can. */
  fma(a: number, b: number, c: number): number;
  /** The number of bits that are set. */
  popcount(value: number): number;
  /** Whether it is NaN, which no integer is. */
  isNaN(value: number): boolean;
  /** The value that an array of this dtype would hold after storing `value`. */
  cast<D extends DType>(dtype: D, value: Stored<D>): Element<D>;
  /** The same bits as another type of the same width. */
  bitcast(dtype: DType, value: number): number;
  /** Converts to int32. Integers wrap around; floats are truncated and saturate, and NaN gives 0. */
  readonly int32: Cast;
  /** Converts to uint32, in the way of `int32`. */
  readonly uint32: Cast;
  /** Converts to int64, in the way of `int32`. */
  readonly int64: Cast;
  /** Converts to uint64, in the way of `int32`. */
  readonly uint64: Cast;
  /** Rounds to float32. */
  readonly float32: Cast;
  /** Converts to float64, which WebGPU lacks. */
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
