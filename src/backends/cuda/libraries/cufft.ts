import { type DType, isComplex } from "../../../dtype.js";
import type { FftRoutines, Transform } from "../../vendor-contract.js";
import { ALLOC_FAILED, addressOf, type Connection, type Vendor } from "./connection.js";
import { HOST, INT, LONG, POINTER } from "./native.js";

interface Plan {
  readonly handle: number;
  readonly workBytes: number;
}

/** All that a plan depends on. With `stride` above 1, the batch's transforms are interleaved. */
interface Problem {
  readonly kind: Kind;
  readonly lengths: readonly number[];
  readonly stride: number;
  readonly batch: number;
}

const TITLE = "cuFFT";
const KINDS = { C2C: 0x29, R2C: 0x2a, C2R: 0x2c, Z2Z: 0x69, D2Z: 0x6a, Z2D: 0x6c } as const;
type Kind = keyof typeof KINDS;
const LETTERS: Partial<Record<DType, string>> = { float32: "R", float64: "D", complex64: "C", complex128: "Z" };
const DIRECTION = { forward: -1, inverse: 1 } as const;

/** Plans hold tables on the card, but no workspace. */
const MOST_PLANS = 32;
/** An inner axis takes one call for each index of the axes before it. */
const MOST_CALLS = 16;

const EXECUTE = [INT, POINTER, POINTER];
const LAYOUT = [HOST, LONG, LONG];

const SIGNATURES = {
  cufftCreate: [HOST],
  cufftDestroy: [INT],
  cufftSetAutoAllocation: [INT, INT],
  cufftMakePlanMany64: [INT, INT, HOST, ...LAYOUT, ...LAYOUT, INT, LONG, HOST],
  cufftSetStream: [INT, POINTER],
  cufftSetWorkArea: [INT, POINTER],
  cufftExecC2C: [...EXECUTE, INT],
  cufftExecZ2Z: [...EXECUTE, INT],
  cufftExecR2C: EXECUTE,
  cufftExecD2Z: EXECUTE,
  cufftExecC2R: EXECUTE,
  cufftExecZ2D: EXECUTE,
};

export const CUFFT: Vendor<FftRoutines> = {
  title: TITLE,
  statuses: {
    1: "INVALID_PLAN",
    2: ALLOC_FAILED,
    4: "INVALID_VALUE",
    5: "INTERNAL_ERROR",
    6: "EXEC_FAILED",
    7: "SETUP_FAILED",
    8: "INVALID_SIZE",
    16: "NOT_SUPPORTED",
  },
  versionFunction: "cufftGetProperty",
  start: (connection) => new Cufft(connection),
};

class Cufft implements FftRoutines {
  readonly #connection: Connection;
  /** The least recently used comes first. Refusals are kept too, since they can take as long as a plan. */
  readonly #plans = new Map<string, Plan | undefined>();

  constructor(connection: Connection) {
    connection.library.bind(SIGNATURES);
    this.#connection = connection;
    // Only planning shows whether the library has code for this card and this driver.
    if (this.#planFor(TITLE, { kind: "C2C", lengths: [16], stride: 1, batch: 1 })) return;
    connection.requireRoomToStart();
    throw new Error("it cannot plan even a small transform");
  }

  prepare(operation: string, { input, output, batch, lengths, inner, inverse }: Transform): (() => void) | undefined {
    const [calls, perCall] = inner > 1 ? [batch, inner] : [1, batch];
    const isAligned = [input, output].every(({ dtype, offset }) => isComplex(dtype) || offset % 2 === 0);
    if (!isAligned || calls > MOST_CALLS || lengths.includes(1)) return undefined;
    const kind = `${LETTERS[input.dtype]}2${LETTERS[output.dtype]}` as Kind;
    const plan = this.#planFor(operation, { kind, lengths, stride: inner, batch: perCall });
    if (!plan) return undefined;

    const connection = this.#connection;
    const direction = input.dtype === output.dtype ? [inverse ? DIRECTION.inverse : DIRECTION.forward] : [];
    return () =>
      connection.withScratch(operation, plan.workBytes, (work) => {
        connection.call(operation, "cufftSetWorkArea", plan.handle, work);
        for (let call = 0; call < calls; call++) {
          const ends = [input, output].map((elements) => addressOf(elements, call * lengths[0] * inner));
          connection.call(operation, `cufftExec${kind}`, plan.handle, ...ends, ...direction);
        }
      });
  }

  #planFor(operation: string, problem: Problem): Plan | undefined {
    const key = `${problem.kind} ${problem.lengths} ${problem.stride} ${problem.batch}`;
    const plan = this.#plans.has(key) ? this.#plans.get(key) : this.#makePlan(operation, problem);
    this.#plans.delete(key);
    this.#plans.set(key, plan);
    this.#keepPlans(MOST_PLANS);
    return plan;
  }

  #makePlan(operation: string, problem: Problem): Plan | undefined {
    let outcome = this.#tryToPlan(problem);
    if (typeof outcome === "number" && this.#connection.isOutOfMemory(outcome)) {
      this.#keepPlans(0);
      this.#connection.releaseIdle();
      outcome = this.#tryToPlan(problem);
    }
    if (typeof outcome !== "number") return outcome;
    if (this.#connection.isOutOfMemory(outcome)) this.#connection.check(operation, "cufftMakePlanMany64", outcome);
    return undefined;
  }

  /** A plan, or the status that refused it. A handle gets only one try. */
  #tryToPlan({ kind, lengths, stride, batch }: Problem): Plan | number {
    const connection = this.#connection;
    const created = new Int32Array(1);
    const creation = connection.statusOf("cufftCreate", created);
    if (creation !== 0) return creation;
    const [handle] = created;
    const sizes = BigInt64Array.from(lengths, BigInt);
    // Without embedding lengths, the arrays are taken to be packed.
    const layout = stride > 1 ? [sizes, stride, 1] : [null, 1, 0];
    const workBytes = new BigUint64Array(1);
    const args = [handle, lengths.length, sizes, ...layout, ...layout, KINDS[kind], batch, workBytes];
    const status =
      connection.statusOf("cufftSetAutoAllocation", handle, 0) ||
      connection.statusOf("cufftMakePlanMany64", ...args) ||
      connection.statusOf("cufftSetStream", handle, connection.stream.handle);
    if (status === 0) return { handle, workBytes: Number(workBytes[0]) };
    connection.statusOf("cufftDestroy", handle);
    return status;
  }

  #keepPlans(count: number): void {
    for (const [key, plan] of this.#plans) {
      if (this.#plans.size <= count) return;
      this.#plans.delete(key);
      if (!plan) continue;
      // Queued work may still read its tables.
      this.#connection.synchronize();
      this.#connection.statusOf("cufftDestroy", plan.handle);
    }
  }
}
