import { type DType, itemSize } from "../../../dtype.js";
import type { SolverRoutines } from "../../vendor-contract.js";
import { ALLOC_FAILED, addressOf, type Connection, type Vendor } from "./connection.js";
import { FILL_MODE, forEveryType, typedName } from "./conventions.js";
import { HOST, INT, POINTER, type Signatures } from "./native.js";
import { requireFullPrecision } from "./tf32.js";

type Call<Routine extends keyof SolverRoutines> = Parameters<SolverRoutines[Routine]>[1];

const TITLE = "cuSOLVER";
const PREFIX = "cusolverDn";

const HANDLE = POINTER;
const INFO = POINTER;
const MATRIX = [POINTER, INT];
const WORK = [POINTER, INT];

const SIGNATURES: Signatures = {
  cusolverDnCreate: [HOST],
  cusolverDnSetStream: [HANDLE, POINTER],
  ...forEveryType(PREFIX, {
    getrf_bufferSize: [HANDLE, INT, INT, ...MATRIX, HOST],
    getrf: [HANDLE, INT, INT, ...MATRIX, POINTER, POINTER, INFO],
    potrf_bufferSize: [HANDLE, INT, INT, ...MATRIX, HOST],
    potrf: [HANDLE, INT, INT, ...MATRIX, ...WORK, INFO],
    geqrf_bufferSize: [HANDLE, INT, INT, ...MATRIX, HOST],
    geqrf: [HANDLE, INT, INT, ...MATRIX, POINTER, ...WORK, INFO],
    syevd_bufferSize: [HANDLE, INT, INT, INT, ...MATRIX, POINTER, HOST],
    syevd: [HANDLE, INT, INT, INT, ...MATRIX, POINTER, ...WORK, INFO],
  }),
};

export const CUSOLVER: Vendor<SolverRoutines> = {
  title: TITLE,
  statuses: {
    1: "NOT_INITIALIZED",
    2: ALLOC_FAILED,
    3: "INVALID_VALUE",
    4: "ARCH_MISMATCH",
    6: "EXECUTION_FAILED",
    7: "INTERNAL_ERROR",
    9: "NOT_SUPPORTED",
  },
  versionFunction: "cusolverGetProperty",
  start: (connection) => new Cusolver(connection),
};

class Cusolver implements SolverRoutines {
  readonly #connection: Connection;
  readonly #handle: number;

  constructor(connection: Connection) {
    requireFullPrecision();
    connection.library.bind(SIGNATURES);
    this.#connection = connection;
    this.#handle = connection.create("cusolverDnCreate");
    connection.call(TITLE, "cusolverDnSetStream", this.#handle, connection.stream.handle);
  }

  getrf(operation: string, { m, n, a, lda, pivots, info }: Call<"getrf">): boolean {
    const matrix = [m, n, addressOf(a), lda];
    return this.#run(operation, "getrf", a.dtype, matrix, (work) => [work, addressOf(pivots), addressOf(info)]);
  }

  potrf(operation: string, { uplo, n, a, lda, info }: Call<"potrf">): boolean {
    const matrix = [FILL_MODE[uplo], n, addressOf(a), lda];
    return this.#run(operation, "potrf", a.dtype, matrix, (...work) => [...work, addressOf(info)]);
  }

  geqrf(operation: string, { m, n, a, lda, tau, info }: Call<"geqrf">): boolean {
    const matrix = [m, n, addressOf(a), lda];
    return this.#run(operation, "geqrf", a.dtype, matrix, (...work) => [addressOf(tau), ...work, addressOf(info)]);
  }

  syevd(operation: string, { vectors, uplo, n, a, lda, w, info }: Call<"syevd">): boolean {
    const problem = [Number(vectors), FILL_MODE[uplo], n, addressOf(a), lda, addressOf(w)];
    return this.#run(operation, "syevd", a.dtype, problem, (...work) => [...work, addressOf(info)]);
  }

  /** A routine's first arguments are those of the query for the size of its workspace. */
  #run(
    operation: string,
    routine: keyof SolverRoutines,
    dtype: DType,
    first: number[],
    rest: (work: number, length: number) => number[],
  ): boolean {
    const name = typedName(PREFIX, routine, dtype);
    const length = new Int32Array(1);
    // The workspace of a very large matrix does not fit the 32 bits in which it is counted.
    if (this.#connection.statusOf(`${name}_bufferSize`, this.#handle, ...first, length) !== 0 || length[0] < 0)
      return false;
    this.#connection.withScratch(operation, length[0] * itemSize(dtype), (work) =>
      this.#connection.call(operation, name, this.#handle, ...first, ...rest(work, length[0])),
    );
    return true;
  }
}
