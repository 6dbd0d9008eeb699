/** The product that all else is built on. It chooses a kernel by the shapes. */
import { type KernelShape, kernelShape } from "../../array/kernel.js";
import type { Workspace } from "../../array/workspace.js";
import { partCount, partType } from "../../dtype.js";
import { ceilDivide, roundUp } from "../../shape.js";
import { Matrix } from "../matrix.js";
import { multiplyByVendor } from "../vendor/blas.js";
import { multiplyInBlocks } from "./blocks.js";
import type { Weights } from "./common.js";
import { multiplyByElement, multiplyByTeam } from "./thin.js";
import { multiplyInTiles } from "./tiles.js";

/** Up to this side, a tile would be mostly empty. */
const MOST_TINY = { gpu: 12, cpu: 4 };
/** Multiply-adds in one launch, which a small GPU does well within a display's watchdog. */
const MOST_WORK = { float32: 2 ** 37, float64: 2 ** 34 };
/** A long sum is cut into pieces of at least this length, which run side by side and round less. */
const LEAST_PIECE = { gpu: 256, cpu: 4096 };
const ELEMENTS_TO_FILL = { gpu: 2 ** 19, cpu: 2 ** 12 };
/** Shorter sums are left to one thread. */
const LEAST_TEAM_SUM = 64;
/** A larger batch fills the device by itself, and its sums stay whole. */
const MOST_CUT_ONE_BY_ONE = 16;

export interface ProductOptions {
  /** Default 1. */
  readonly factor?: number;
  /** Whether the product is added to what is there. */
  readonly adds?: boolean;
}

export const SUBTRACT: ProductOptions = { factor: -1, adds: true };

function isTiny(c: Matrix, shape: KernelShape): boolean {
  return Math.max(c.rows, c.columns) <= MOST_TINY[shape];
}

/** Whether the product `c` has too little reuse for tiles, or for the vendor's library. */
function isThin(c: Matrix, a: Matrix, shape: KernelShape): boolean {
  return isTiny(c, shape) || Math.min(c.rows, c.columns, a.columns) <= 1;
}

function launch(c: Matrix, a: Matrix, b: Matrix, { factor = 1, adds = false }: ProductOptions): void {
  const shape = kernelShape(c.storage.engine.backend.capabilities);
  const weights: Weights = [factor, a.isConjugated ? -1 : 1, b.isConjugated ? -1 : 1];
  if (isThin(c, a, shape)) {
    const runsDeep = (c.rows === 1 || a.layout === "rows") && (c.columns === 1 || b.T.layout === "rows");
    if ((runsDeep || isTiny(c, shape)) && a.columns >= LEAST_TEAM_SUM)
      multiplyByTeam(a).launch(c.shape, a, b.T, c, weights, adds);
    else multiplyByElement.launch(c.shape, a, b, c, weights, adds);
  } else if (shape === "cpu") multiplyInBlocks(a, b, c, weights, adds);
  else {
    const perRow = c.batch * c.columns * a.columns * partCount(c.dtype) ** 2;
    const height = roundUp(Math.ceil(MOST_WORK[partType(c.dtype) as "float32"] / perRow), 128);
    for (let top = 0; top < c.rows; top += height) {
      const rows = Math.min(height, c.rows - top);
      multiplyInTiles(a.block(top, 0, rows), b, c.block(top, 0, rows), weights, adds);
    }
  }
}

/** Makes a batch of the pieces of one long sum, and adds their products up. */
function multiplyInPieces(
  work: Workspace,
  c: Matrix,
  a: Matrix,
  b: Matrix,
  pieces: number,
  options: ProductOptions,
): void {
  const length = Math.floor(a.columns / pieces);
  const whole = pieces * length;
  using products = work.empty([pieces, c.rows, c.columns], c.dtype);
  const piecesOfA = a.restrided([pieces, a.rows, length], a.strides.with(0, length * a.strides[2]));
  const piecesOfB = b.restrided([pieces, length, b.columns], b.strides.with(0, length * b.strides[1]));
  launch(Matrix.of(products), piecesOfA, piecesOfB, {});

  using ones = work.empty([1, 1, pieces], c.dtype).assign(1);
  const byRow = Matrix.of(products).restrided([c.rows, pieces, c.columns], [c.columns, c.size, 1]);
  const rowsOfC = c.restrided([c.rows, 1, c.columns], [c.strides[1], 0, c.strides[2]]);
  launch(rowsOfC, Matrix.of(ones).restrided([c.rows, 1, pieces], [0, 0, 1]), byRow, options);
  if (whole < a.columns) launch(c, a.block(0, whole), b.block(whole, 0), { ...options, adds: true });
}

/** `c = factor * a b`, for float or complex matrices of one dtype and batch. c must not overlap a or b. */
export function multiply(work: Workspace, c: Matrix, a: Matrix, b: Matrix, options: ProductOptions = {}): void {
  if (c.size === 0 || (a.columns === 0 && options.adds)) return;
  if (c.layout !== "rows" && c.T.layout === "rows") {
    multiply(work, c.T, b.T, a.T, options);
    return;
  }
  const shape = kernelShape(work.device.capabilities);
  if (!isThin(c, a, shape) && multiplyByVendor(work, c, a, b, options.factor ?? 1, options.adds ?? false)) return;
  const pieces = Math.min(
    Math.floor(a.columns / LEAST_PIECE[shape]),
    ceilDivide(ELEMENTS_TO_FILL[shape], c.rows * c.columns),
  );
  if (pieces < 4 || c.batch > MOST_CUT_ONE_BY_ONE) launch(c, a, b, options);
  else
    for (let one = 0; one < c.batch; one++)
      multiplyInPieces(work, c.pick(one), a.pick(one), b.pick(one), pieces, options);
}
