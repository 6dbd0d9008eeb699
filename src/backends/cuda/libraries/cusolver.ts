import { type DType, itemSize } from "../../../dtype.js";
import type { Batched, Eigen, Elements, SingularWithV, SolverRoutines } from "../../contract.js";
import { ALLOC_FAILED, addressOf, type Connection, type Vendor } from "./connection.js";
import { FILL_MODE, operationCode, typedName } from "./conventions.js";
import { GESVDP_SIGNATURES, PREFIX, SIGNATURES, SYEV_BATCHED_SIGNATURES } from "./cusolver-signatures.js";
import type { NativeArgument } from "./native.js";
import { requireFullPrecision } from "./tf32.js";

type Call<Routine extends keyof SolverRoutines> = Parameters<Required<SolverRoutines>[Routine]>[1];
/** Addresses and leading dimensions. */
type Vectors = [u: number, ldu: number, v: number, ldv: number];

const TITLE = "cuSOLVER";
const DATA_TYPES: Partial<Record<DType, number>> = { float32: 0, float64: 1, complex64: 4, complex128: 5 };
const SVD_JOBS = { none: "N", thin: "S", full: "A" } as const;
/** The batched routines refuse tens of thousands of matrices, and count their workspace in 32 bits. */
const MOST_MATRICES = 2 ** 14;
const MOST_BATCH_ELEMENTS = 2 ** 26;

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
  readonly gesvdp?: SolverRoutines["gesvdp"];
  readonly syevBatched?: SolverRoutines["syevBatched"];
  readonly #connection: Connection;
  readonly #handle: number;
  /** The defaults: the dtype's precision, at most 100 sweeps, and sorted values. */
  readonly #syevjSettings: number;
  readonly #gesvdjSettings: number;
  readonly #genericSettings: number;

  constructor(connection: Connection) {
    requireFullPrecision();
    const { library } = connection;
    library.bind(SIGNATURES);
    this.#connection = connection;
    this.#handle = connection.create("cusolverDnCreate");
    connection.call(TITLE, "cusolverDnSetStream", this.#handle, connection.stream.handle);
    this.#syevjSettings = connection.create("cusolverDnCreateSyevjInfo");
    this.#gesvdjSettings = connection.create("cusolverDnCreateGesvdjInfo");
    if (library.tryBind(GESVDP_SIGNATURES)) this.gesvdp = this.#gesvdp;
    if (library.tryBind(SYEV_BATCHED_SIGNATURES)) this.syevBatched = this.#syevBatched;
    this.#genericSettings = this.gesvdp || this.syevBatched ? connection.create("cusolverDnCreateParams") : 0;
  }

  getrf(operation: string, { m, n, a, lda, pivots, info }: Call<"getrf">): void {
    const matrix = [m, n, addressOf(a), lda];
    this.#withWork(operation, "getrf", a.dtype, matrix, [], (work) => [
      ...matrix,
      work,
      addressOf(pivots),
      addressOf(info),
    ]);
  }

  getrs(operation: string, { op, n, nrhs, a, lda, pivots, b, ldb, info }: Call<"getrs">): void {
    const args = [operationCode(op, a.dtype), n, nrhs, addressOf(a), lda, addressOf(pivots), addressOf(b), ldb];
    this.#connection.call(operation, typedName(PREFIX, "getrs", a.dtype), this.#handle, ...args, addressOf(info));
  }

  potrf(operation: string, { uplo, n, a, lda, info }: Call<"potrf">): void {
    this.#run(operation, "potrf", a.dtype, [FILL_MODE[uplo], n, addressOf(a), lda], addressOf(info));
  }

  geqrf(operation: string, { m, n, a, lda, tau, info }: Call<"geqrf">): void {
    const matrix = [m, n, addressOf(a), lda];
    this.#withWork(operation, "geqrf", a.dtype, matrix, [], (...work) => [
      ...matrix,
      addressOf(tau),
      ...work,
      addressOf(info),
    ]);
  }

  orgqr(operation: string, { m, n, k, a, lda, tau, info }: Call<"orgqr">): void {
    this.#run(operation, "orgqr", a.dtype, [m, n, k, addressOf(a), lda, addressOf(tau)], addressOf(info));
  }

  syevd(operation: string, { vectors, uplo, n, a, lda, w, info }: Eigen<Elements>): void {
    const args = [Number(vectors), FILL_MODE[uplo], n, addressOf(a), lda, addressOf(w)];
    this.#run(operation, "syevd", a.dtype, args, addressOf(info));
  }

  gesvd(operation: string, { vectors, m, n, a, lda, s, u, ldu = m, vt, ldvt = n, info }: Call<"gesvd">): void {
    const job = SVD_JOBS[vectors].charCodeAt(0);
    const factors = [addressOf(s), u ? addressOf(u) : 0, ldu, vt ? addressOf(vt) : 0, ldvt];
    this.#connection.withScratch(operation, n * itemSize(s.dtype), (unconverged) =>
      this.#withWork(operation, "gesvd", a.dtype, [m, n], [], (...work) => [
        ...[job, job, m, n, addressOf(a), lda, ...factors],
        ...[...work, unconverged, addressOf(info)],
      ]),
    );
  }

  gesvdj(operation: string, call: SingularWithV<Elements>): void {
    const { vectors, m, n, a, lda, s, info } = call;
    this.#withVectors(operation, call, Math.min(m, n), (uv) => {
      const args = [Number(vectors !== "none"), Number(vectors !== "full"), m, n, addressOf(a), lda, addressOf(s)];
      this.#run(operation, "gesvdj", a.dtype, [...args, ...uv], addressOf(info), [this.#gesvdjSettings]);
    });
  }

  syevjBatched(operation: string, { vectors, uplo, n, a, lda, w, info, batch }: Batched<Eigen<Elements>>): void {
    inPortions(batch, lda * n, (first, count) => {
      const args = [Number(vectors), FILL_MODE[uplo], n, addressOf(a, first * lda * n), lda, addressOf(w, first * n)];
      this.#run(operation, "syevjBatched", a.dtype, args, addressOf(info, first), [this.#syevjSettings, count]);
    });
  }

  gesvdjBatched(operation: string, call: Call<"gesvdjBatched">): void {
    const { vectors, m, n, a, lda, s, u, ldu = m, v, ldv = n, info, batch } = call;
    inPortions(batch, lda * n, (first, count) => {
      const portion = { ...call, u: u && advanced(u, first * ldu * m), v: v && advanced(v, first * ldv * n) };
      const matrices = [m, n, addressOf(a, first * lda * n), lda, addressOf(s, first * Math.min(m, n))];
      this.#withVectors(operation, portion, count * Math.max(m, n), (uv) => {
        const args = [Number(vectors !== "none"), ...matrices, ...uv];
        this.#run(operation, "gesvdjBatched", a.dtype, args, addressOf(info, first), [this.#gesvdjSettings, count]);
      });
    });
  }

  #gesvdp(operation: string, call: SingularWithV<Elements>): number {
    const { vectors, m, n, a, lda, s, info } = call;
    const type = dataTypeOf(a);
    const perturbation = new Float64Array(1);
    this.#withVectors(operation, call, Math.min(m, n), ([u, ldu, v, ldv]) => {
      const args = [
        ...[Number(vectors !== "none"), Number(vectors !== "full"), m, n, type, addressOf(a), lda],
        ...[dataTypeOf(s), addressOf(s), type, u, ldu, type, v, ldv, type],
      ];
      this.#runGeneric(operation, "Xgesvdp", args, [], [addressOf(info), perturbation]);
    });
    this.#connection.synchronize();
    return perturbation[0];
  }

  #syevBatched(operation: string, { vectors, uplo, n, a, lda, w, info, batch }: Batched<Eigen<Elements>>): void {
    inPortions(batch, lda * n, (first, count) => {
      const args = [
        ...[Number(vectors), FILL_MODE[uplo], n, dataTypeOf(a), addressOf(a, first * lda * n), lda],
        ...[dataTypeOf(w), addressOf(w, first * n), dataTypeOf(a)],
      ];
      this.#runGeneric(operation, "XsyevBatched", args, [count], [addressOf(info, first), count]);
    });
  }

  /** The Jacobi and polar routines may write to U and V even when asked for values alone. */
  #withVectors(operation: string, call: SingularWithV<Elements>, columns: number, work: (uv: Vectors) => void): void {
    const { m, n, a, u, ldu = m, v, ldv = n } = call;
    if (u && v) work([addressOf(u), ldu, addressOf(v), ldv]);
    else {
      const bytesPerRow = columns * itemSize(a.dtype);
      this.#connection.withScratch(operation, m * bytesPerRow, (left) =>
        this.#connection.withScratch(operation, n * bytesPerRow, (right) => work([left, m, right, n])),
      );
    }
  }

  /** For a routine that takes its workspace and `info` between the two lists that its size query takes too. */
  #run(operation: string, routine: string, dtype: DType, before: number[], info: number, after: number[] = []): void {
    this.#withWork(operation, routine, dtype, before, after, (...work) => [...before, ...work, info, ...after]);
  }

  #withWork(
    operation: string,
    routine: string,
    dtype: DType,
    beforeSize: number[],
    afterSize: number[],
    argumentsFor: (work: number, length: number) => number[],
  ): void {
    const name = typedName(PREFIX, routine, dtype);
    const length = new Int32Array(1);
    this.#connection.call(operation, `${name}_bufferSize`, this.#handle, ...beforeSize, length, ...afterSize);
    this.#connection.withScratch(operation, length[0] * itemSize(dtype), (work) =>
      this.#connection.call(operation, name, this.#handle, ...argumentsFor(work, length[0])),
    );
  }

  #runGeneric(operation: string, routine: string, args: number[], afterSizes: number[], last: NativeArgument[]): void {
    const before = [this.#handle, this.#genericSettings, ...args];
    const sizes = [new BigUint64Array(1), new BigUint64Array(1)];
    this.#connection.call(operation, `${PREFIX}${routine}_bufferSize`, ...before, ...sizes, ...afterSizes);
    const [deviceBytes, hostBytes] = sizes.map(([bytes]) => Number(bytes));
    const onHost = hostBytes > 0 ? new Uint8Array(hostBytes) : null;
    this.#connection.withScratch(operation, deviceBytes, (onDevice) =>
      this.#connection.call(operation, PREFIX + routine, ...before, onDevice, deviceBytes, onHost, hostBytes, ...last),
    );
    // Queued work may still use the host's workspace, which is about to become garbage.
    if (onHost) this.#connection.synchronize();
  }
}

function dataTypeOf({ dtype }: Elements): number {
  return DATA_TYPES[dtype] as number;
}

function advanced({ storage, dtype, offset }: Elements, elements: number): Elements {
  return { storage, dtype, offset: offset + elements };
}

function inPortions(batch: number, matrixSize: number, work: (first: number, count: number) => void): void {
  const most = Math.min(MOST_MATRICES, Math.ceil(MOST_BATCH_ELEMENTS / matrixSize));
  for (let first = 0; first < batch; first += most) work(first, Math.min(most, batch - first));
}
