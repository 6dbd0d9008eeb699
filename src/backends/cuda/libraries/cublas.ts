/** cuBLAS is column-major, so it sees each of our matrices transposed, and is asked for the transposed result. */
import { type DType, partType } from "../../../dtype.js";
import type { BlasRoutines, Elements, Factor, Gemm, Trsm } from "../../vendor-contract.js";
import { ALLOC_FAILED, addressOf, type Connection, type Vendor } from "./connection.js";
import { FILL_MODE, forEveryType, operationCode, typedName } from "./conventions.js";
import { HOST, INT, LONG, POINTER, SIZE } from "./native.js";
import { requireFullPrecision } from "./tf32.js";

const TITLE = "cuBLAS";
/** It keeps at least the precision of the dtype. The pedantic mode would also forgo fast exact algorithms. */
const DEFAULT_MATH = 0;
/** What NVIDIA recommends for the largest cards. */
const WORKSPACE_BYTES = 32 * 2 ** 20;
const RIGHT_SIDE = 1;

const MATRIX = [POINTER, INT];
const MATRICES = [...MATRIX, LONG];
const PRODUCT = [POINTER, INT, INT, INT, INT, INT];

const SIGNATURES = {
  cublasCreate_v2: [HOST],
  cublasSetStream_v2: [POINTER, POINTER],
  cublasSetMathMode: [POINTER, INT],
  cublasSetWorkspace_v2: [POINTER, POINTER, SIZE],
  ...forEveryType("cublas", {
    gemm_v2: [...PRODUCT, HOST, ...MATRIX, ...MATRIX, HOST, ...MATRIX],
    gemmStridedBatched: [...PRODUCT, HOST, ...MATRICES, ...MATRICES, HOST, ...MATRICES, INT],
    trsm_v2: [POINTER, INT, INT, INT, INT, INT, INT, HOST, ...MATRIX, ...MATRIX],
  }),
};

export const CUBLAS: Vendor<BlasRoutines> = {
  title: TITLE,
  statuses: {
    1: "NOT_INITIALIZED",
    3: ALLOC_FAILED,
    7: "INVALID_VALUE",
    8: "ARCH_MISMATCH",
    13: "EXECUTION_FAILED",
    14: "INTERNAL_ERROR",
    15: "NOT_SUPPORTED",
  },
  versionFunction: "cublasGetProperty",
  start: (connection) => new Cublas(connection),
};

class Cublas implements BlasRoutines {
  readonly #connection: Connection;
  readonly #handle: number;

  constructor(connection: Connection) {
    requireFullPrecision();
    connection.library.bind(SIGNATURES);
    this.#connection = connection;
    this.#handle = connection.withLastingMemory(WORKSPACE_BYTES, (workspace) => {
      const handle = connection.create("cublasCreate_v2");
      connection.call(TITLE, "cublasSetMathMode", handle, DEFAULT_MATH);
      // In this order, since setting the stream forgets the workspace.
      connection.call(TITLE, "cublasSetStream_v2", handle, connection.stream.handle);
      connection.call(TITLE, "cublasSetWorkspace_v2", handle, workspace, WORKSPACE_BYTES);
      return handle;
    });
  }

  gemm(operation: string, { m, n, k, a, b, c, alpha = 1, beta = 0, batch = 1 }: Gemm<Elements>): void {
    if (m === 0 || n === 0 || batch === 0) return;
    const { dtype } = c.view;
    const isBatched = batch > 1;
    const operand = (factor: Factor<Elements>, rows: number, columns: number): number[] => [
      ...matrix(factor, rows, columns),
      ...(isBatched ? [factor.batchStride ?? 0] : []),
    ];
    this.#connection.call(
      operation,
      typedName("cublas", isBatched ? "gemmStridedBatched" : "gemm_v2", dtype),
      ...[this.#handle, operationCode(b.op, dtype), operationCode(a.op, dtype), n, m, k],
      ...[scalar(alpha, dtype), ...operand(b, k, n), ...operand(a, m, k)],
      ...[scalar(beta, dtype), ...operand(c, m, n)],
      ...(isBatched ? [batch] : []),
    );
  }

  trsm(operation: string, { uplo, unitDiagonal = false, m, n, a, b }: Trsm<Elements>): void {
    if (m === 0 || n === 0) return;
    const { dtype } = b.view;
    const otherHalf = uplo === "lower" ? FILL_MODE.upper : FILL_MODE.lower;
    this.#connection.call(
      operation,
      typedName("cublas", "trsm_v2", dtype),
      ...[this.#handle, RIGHT_SIDE, otherHalf, operationCode(a.op, dtype), Number(unitDiagonal), n, m],
      ...[scalar(1, dtype), ...matrix(a, m, m), ...matrix(b, m, n)],
    );
  }
}

/** `rows` and `columns` are those after `op`. cuBLAS checks the leading dimension even where it never uses it. */
function matrix({ view, leading, op = "none" }: Factor<Elements>, rows: number, columns: number): number[] {
  const [storedRows, storedColumns] = op === "none" ? [rows, columns] : [columns, rows];
  return [addressOf(view), storedRows > 1 && storedColumns > 0 ? leading : Math.max(storedColumns, 1)];
}

/** A real routine reads only the first part. */
function scalar(value: number, dtype: DType): Float32Array | Float64Array {
  return partType(dtype) === "float32" ? Float32Array.of(value, 0) : Float64Array.of(value, 0);
}
