import type { Backend } from "../backends/contract.js";
import type { KernelIR } from "../compiler/ir.js";
import type { CompiledKernel } from "../compiler/signature.js";
import { DeviceError, describeBytes, MEMORY_ADVICE, OutOfMemoryError } from "../errors.js";
import { FaultLog, type Suspicion } from "./faults.js";

/** One allocation, shared by an array and its views. */
export class Storage {
  /** The checked launches that its contents depend on and that are not yet known to have passed. */
  suspicion: Suspicion | undefined;
  /** The unfinished operations that will read it again. */
  readonly borrowers: string[] = [];
  #users = 0;

  constructor(
    readonly engine: Engine,
    readonly buffer: unknown,
    readonly bytes: number,
  ) {}

  retain(): void {
    this.#users++;
  }

  release(): void {
    if (--this.#users > 0) return;
    this.engine.backend.free(this.buffer);
    this.engine.liveBytes -= this.bytes;
  }
}

/** Lets tests and benchmarks watch a device. */
export interface Observer {
  /** The back end has yet to see the kernel, so a test may add checks to it. */
  compiled?(kernel: KernelIR, checkSites: CompiledKernel["checkSites"]): void;
  /** Must call `launch`. */
  launching?(name: string, launch: () => void): void;
}

/** An open device as all its scopes share it: the back end, and the accounts of its memory. */
export class Engine {
  readonly faults: FaultLog;
  liveBytes = 0;
  peakBytes = 0;
  readonly observer: Observer = {};

  constructor(
    readonly backend: Backend,
    /** Turns bounds checks on even in kernels that opt out. */
    readonly checksAll: boolean,
  ) {
    this.faults = new FaultLog(backend);
  }

  allocate(operation: string, bytes: number): Storage {
    const buffer = this.backend.allocate(bytes);
    if (buffer === undefined) throw this.outOfMemory(operation, bytes);
    return this.#account(buffer, bytes);
  }

  allocateManaged(operation: string, bytes: number): Storage {
    const { managed, info } = this.backend;
    if (managed) return this.#account(managed.allocate(operation, bytes), bytes);
    const remedy = "Leave `managed` out, and move data with device.array() and read().";
    throw new DeviceError(
      operation,
      `Managed memory needs a CUDA device that has it, and ${info.id} is none. ${remedy}`,
    );
  }

  #account(buffer: unknown, bytes: number): Storage {
    this.liveBytes += bytes;
    this.peakBytes = Math.max(this.peakBytes, this.liveBytes);
    return new Storage(this, buffer, bytes);
  }

  outOfMemory(operation: string, bytes: number): OutOfMemoryError {
    const { id, memoryBytes, largestArrayBytes } = this.backend.info;
    const state =
      memoryBytes === undefined
        ? `Its arrays hold at most ${describeBytes(largestArrayBytes)} each`
        : `It holds at most ${describeBytes(memoryBytes)}, of which this program's arrays take ${describeBytes(this.liveBytes)}`;
    return new OutOfMemoryError(
      operation,
      `There is no room for ${describeBytes(bytes)} of memory on ${id}. ${state}. ${MEMORY_ADVICE}`,
    );
  }
}
