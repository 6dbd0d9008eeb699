import type { Storage } from "../array/engine.js";
import { type Launchable, libraryKernel } from "../array/kernel.js";
import type { NDArray } from "../array/ndarray.js";
import { View } from "../array/view.js";
import type { Helper, ThreadWith } from "../compiler/language.js";
import type { Layout } from "../compiler/signature.js";
import { type DType, isComplex } from "../dtype.js";
import type { Shape } from "../shape.js";
import { type Matrices, SCALARS } from "./scalars.js";

/**
 * A batch of matrices: a view of three axes that costs next to nothing to cut and turn. It states only whether its rows
 * are contiguous, so that a kernel is compiled once for a whole matrix and all of its blocks.
 */
export class Matrix extends View {
  override readonly layout: Layout;
  /** Only products and triangular solves heed this. */
  readonly isConjugated: boolean;

  constructor(
    storage: Storage,
    dtype: DType,
    shape: Shape,
    strides: readonly number[],
    offset: number,
    isConjugated = false,
  ) {
    super(storage, dtype, shape, shape[2] === 1 ? strides.with(2, 1) : strides, offset);
    this.layout = this.strides[2] === 1 ? "rows" : "strided";
    this.isConjugated = isConjugated && isComplex(dtype);
  }

  /** The array must outlive it. One of two axes is a batch of rows. */
  static of(source: NDArray | View): Matrix {
    const { storage, dtype, shape, strides, offset } = source instanceof View ? source : source.viewFor("linalg");
    if (shape.length === 3) return new Matrix(storage, dtype, shape, strides, offset);
    return new Matrix(storage, dtype, shape.toSpliced(1, 0, 1), strides.toSpliced(1, 0, strides[0]), offset);
  }

  get batch(): number {
    return this.shape[0];
  }

  get rows(): number {
    return this.shape[1];
  }

  get columns(): number {
    return this.shape[2];
  }

  get T(): Matrix {
    const [between, down, across] = this.strides;
    return this.restrided([this.batch, this.columns, this.rows], [between, across, down]);
  }

  get conjugate(): Matrix {
    return new Matrix(this.storage, this.dtype, this.shape, this.strides, this.offset, !this.isConjugated);
  }

  get H(): Matrix {
    return this.T.conjugate;
  }

  restrided(shape: Shape, strides: readonly number[], offset = this.offset): Matrix {
    return new Matrix(this.storage, this.dtype, shape, strides, offset, this.isConjugated);
  }

  block(top: number, left: number, rows = this.rows - top, columns = this.columns - left): Matrix {
    const [, down, across] = this.strides;
    return this.restrided([this.batch, rows, columns], this.strides, this.offset + top * down + left * across);
  }

  /** `count` matrices of the batch, from `first` on. */
  pick(first: number, count = 1, step = 1): Matrix {
    const [between] = this.strides;
    return this.restrided(
      this.shape.with(0, count),
      this.strides.with(0, step * between),
      this.offset + first * between,
    );
  }
}

export type Arguments<Parameters extends readonly unknown[]> = {
  [Place in keyof Parameters]: Matrices extends Parameters[Place]
    ? Matrix
    : Parameters[Place] extends { readonly dtype: DType }
      ? NDArray
      : Parameters[Place];
};

export interface MatrixKernel<Parameters extends readonly unknown[], Constants> {
  launch(grid: Shape, ...args: Arguments<Parameters>): void;
  with(constants: Partial<Constants>): Pick<MatrixKernel<Parameters, Constants>, "launch">;
}

/** A library kernel that has the helpers for scalars, and takes a `Matrix` for each of its `Matrices`. */
export function matrixKernel<
  Parameters extends unknown[],
  Constants extends object = object,
  Helpers extends Record<string, Helper> = Record<never, never>,
>(
  source: (k: ThreadWith<Constants, Helpers & typeof SCALARS>, ...args: Parameters) => void,
  options: { constants?: Constants; helpers?: Helpers; groupSize?: number } = {},
): MatrixKernel<Parameters, Constants> {
  const helpers = { ...SCALARS, ...options.helpers } as Helpers & typeof SCALARS;
  const kernel: Launchable<Parameters> = libraryKernel(source, { ...options, helpers });
  return kernel as unknown as MatrixKernel<Parameters, Constants>;
}
