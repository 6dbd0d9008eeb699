/** What a back end may offer of its maker's libraries for linear algebra and Fourier transforms. */
import type { DType } from "../dtype.js";

/**
 * The routines of the device's maker. Each library is looked for when it is first asked for, and is undefined if it is
 * absent, unusable or turned off. Their work joins the queue. `operation` is the name that errors start with.
 */
export interface VendorLibraries {
  readonly blas: BlasRoutines | undefined;
  readonly solver: SolverRoutines | undefined;
  readonly fft: FftRoutines | undefined;
  report(): VendorReport;
}

export interface VendorReport {
  /** What turned them off, if anything did. */
  readonly turnedOffBy: string | null;
  /** Of each kind of place, the folders that exist. */
  readonly searched: readonly { readonly place: string; readonly folders: readonly string[] }[];
  readonly libraries: readonly LibraryReport[];
}

export interface LibraryReport {
  readonly name: string;
  readonly found: { readonly path: string; readonly version: string } | null;
  readonly skipped: readonly SkippedFile[];
  /** What runs in its place, if it was not found. */
  readonly instead: string | null;
}

export interface SkippedFile {
  readonly path: string;
  readonly reason: string;
}

/** Where a routine's array starts. Offsets, leading dimensions and strides all count elements. */
export interface Elements {
  readonly storage: { readonly buffer: unknown };
  readonly dtype: DType;
  readonly offset: number;
}

export type Transposition = "none" | "transpose" | "conjugateTranspose";
export type Triangle = "lower" | "upper";

/** Row-major matrices. */
export interface Matrices<A> {
  readonly view: A;
  /** From one stored row to the next: at least a row's length, unless there is only one. */
  readonly leading: number;
  /** From one matrix to the next. The default, 0, repeats an input. */
  readonly batchStride?: number;
}

export interface Factor<A> extends Matrices<A> {
  readonly op?: Transposition;
}

/** c = alpha op(a) op(b) + beta c, where op(a) is m by k and op(b) is k by n. With beta 0, c is not read. */
export interface Gemm<A> {
  readonly m: number;
  readonly n: number;
  readonly k: number;
  readonly a: Factor<A>;
  readonly b: Factor<A>;
  readonly c: Matrices<A>;
  readonly alpha?: number;
  readonly beta?: number;
  readonly batch?: number;
}

/** Replaces one m by n matrix b with the x of op(a) x = b. */
export interface Trsm<A> {
  /** The half of `a`, as it is stored, that is read. */
  readonly uplo: Triangle;
  readonly unitDiagonal?: boolean;
  readonly m: number;
  readonly n: number;
  readonly a: Factor<A>;
  readonly b: Matrices<A>;
}

export interface BlasRoutines<A = Elements> {
  gemm(operation: string, call: Gemm<A>): void;
  trsm(operation: string, call: Trsm<A>): void;
}

/** A column-major matrix of n columns, none of them empty, and the int32 that receives LAPACK's `info`. */
interface Square<A> {
  readonly n: number;
  readonly a: A;
  readonly lda: number;
  readonly info: A;
}

type Rectangular<A> = Square<A> & { readonly m: number };

/** As in LAPACK, and in place. Each gives false, with nothing done, for a size that the library does not take. */
export interface SolverRoutines<A = Elements> {
  /** `pivots` are int32 and count from 1. */
  getrf(operation: string, call: Rectangular<A> & { readonly pivots: A }): boolean;
  /** The other triangle is not cleared, and may be overwritten. */
  potrf(operation: string, call: Square<A> & { readonly uplo: Triangle }): boolean;
  geqrf(operation: string, call: Rectangular<A> & { readonly tau: A }): boolean;
  /** `w` receives the real eigenvalues, ascending. `a` receives the vectors, or is destroyed. */
  syevd(
    operation: string,
    call: Square<A> & { readonly vectors: boolean; readonly uplo: Triangle; readonly w: A },
  ): boolean;
}

/** An unnormalised transform of the middle axes of [batch, ...lengths, inner], in C order. The dtypes tell its kind. */
export interface Transform {
  readonly input: Elements;
  readonly output: Elements;
  readonly batch: number;
  /** One to three. For a real transform, those of the real array. */
  readonly lengths: readonly number[];
  /** More than 1 only for a complex transform of one axis. */
  readonly inner: number;
  readonly inverse: boolean;
}

export interface FftRoutines {
  /** Undefined for a case that the library does not take. The function queues the work, and must be called at once. */
  prepare(operation: string, transform: Transform): (() => void) | undefined;
}
