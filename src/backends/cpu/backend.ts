import { CAN_SHARE_MEMORY, processorCount, processorName } from "#backends/cpu/host";
import type { KernelIR } from "../../compiler/ir.js";
import { OutOfMemoryError } from "../../errors.js";
import { ceilDivide, roundUp, sizeOf } from "../../shape.js";
import type { Backend, BackendOptions, Capabilities, DeviceInfo, Grid, Holdings, Probe } from "../contract.js";
import { LaunchRecord } from "../launch-record.js";
import { HEAP_BYTES, Heap, type Range } from "./heap.js";
import { RECORD_ADDRESS } from "./layout.js";
import { type Launch, WorkQueue } from "./queue.js";
import { emitWasm } from "./wasm/emit.js";

export { listWasm } from "./wasm/text.js";

interface CpuProgram {
  readonly kernel: KernelIR;
  readonly record: LaunchRecord;
  readonly code: Launch["code"];
  /** Where the code lies. */
  readonly range: Range;
  readonly scratchStride: number;
}

/** Enough chunks to even out the threads' shares, each long enough to outweigh taking it. */
const CHUNKS_PER_THREAD = 32;
const LEAST_CHUNK = 256;
const MOST_CHUNK = 2 ** 17;

function usableThreads(wanted = processorCount()): number {
  return CAN_SHARE_MEMORY ? wanted : 1;
}

function describeCpu(threads: number): DeviceInfo {
  const limit = CAN_SHARE_MEMORY ? "" : ", as the page is not cross-origin isolated";
  const details = `WebAssembly SIMD on ${threads} ${threads === 1 ? "thread" : "threads"}${limit}`;
  return {
    id: "cpu",
    kind: "cpu",
    name: processorName(),
    memoryBytes: HEAP_BYTES,
    largestArrayBytes: HEAP_BYTES,
    features: ["float64"],
    details,
  };
}

export function probeCpu(): Probe {
  if (typeof WebAssembly === "undefined") {
    return {
      missing: {
        kind: "cpu",
        cause: "This JavaScript engine has WebAssembly turned off.",
        cure: "Run it without --jitless.",
      },
    };
  }
  return { found: [{ info: describeCpu(usableThreads()), open: (options) => new CpuBackend(options) }] };
}

class CpuBackend implements Backend<Range, CpuProgram> {
  readonly info: DeviceInfo;
  readonly capabilities: Capabilities;
  readonly #threads: number;
  readonly #heap = new Heap();
  readonly #queue: WorkQueue;
  #recordView: DataView | undefined;

  constructor({ threads: wanted, wideGroups = false }: BackendOptions) {
    const threads = usableThreads(wanted);
    this.info = describeCpu(threads);
    this.capabilities = { wideGroups, sharedBytes: wideGroups ? 48 * 1024 : 2 ** 28, residentGroups: threads };
    this.#threads = threads;
    this.#queue = new WorkQueue(this.#heap.memory, threads);
  }

  get holdings(): Holdings {
    const { usedBytes, memory } = this.#heap;
    return { usedBytes, idleBytes: memory.buffer.byteLength - usedBytes, stagingBytes: 0 };
  }

  allocate(bytes: number): Range | undefined {
    return this.#heap.allocate(bytes);
  }

  free(buffer: Range): void {
    this.#heap.free(buffer);
  }

  upload({ address }: Range, data: Uint8Array): void {
    // Queued launches may still use this memory under its earlier owner.
    const snapshot = this.#queue.isEmpty ? data : data.slice();
    this.#queue.push(() => this.#heap.view(address, snapshot.length).set(snapshot));
  }

  download({ address }: Range, byteOffset: number, target: Uint8Array): Promise<void> {
    return this.#inTurn(() => target.set(this.#heap.view(address + byteOffset, target.length)));
  }

  peek({ address }: Range, byteOffset: number, target: Uint8Array): void {
    this.#queue.drain();
    target.set(this.#heap.view(address + byteOffset, target.length));
  }

  bytesInPlace({ address, bytes }: Range): Uint8Array {
    return this.#heap.view(address, bytes);
  }

  finish(): Promise<number> {
    return this.#inTurn(() => performance.now());
  }

  compile(kernel: KernelIR): CpuProgram {
    const { bytes, scratchBytes } = emitWasm(kernel);
    // Compiling here reports a bad module to the caller, and the threads' own copies then come from V8's cache.
    const module = new WebAssembly.Module(bytes);
    const range = this.#reserve(kernel, bytes.length);
    this.upload(range, bytes);
    this.#queue.runner.adopt(range.address, module);
    const scratchStride = roundUp(scratchBytes, 128);
    return {
      kernel,
      record: new LaunchRecord(kernel),
      code: { address: range.address, length: bytes.length },
      range,
      scratchStride,
    };
  }

  discard({ range }: CpuProgram): void {
    // In turn, since queued launches find their module by its address.
    this.#queue.push(() => {
      this.#queue.runner.discard(range.address);
      this.#heap.free(range);
    });
  }

  launch(program: CpuProgram, grid: Grid, buffers: readonly Range[], scalars: readonly (number | bigint)[]): void {
    const { kernel, record, code, scratchStride } = program;
    const total = sizeOf(grid);
    const share = ceilDivide(total, this.#threads * CHUNKS_PER_THREAD);
    const chunkSize = kernel.groupSize ? share : Math.min(roundUp(share, LEAST_CHUNK), MOST_CHUNK);
    const addresses = buffers.map(({ address }) => address);
    const scratch = scratchStride > 0 ? this.#reserve(kernel, scratchStride * this.#threads) : undefined;
    this.#queue.push({
      name: kernel.name,
      code,
      scratch: { address: scratch?.address ?? 0, stride: scratchStride },
      total,
      chunkSize,
      writeRecord: () => record.write(this.#viewRecord(), grid, addresses, scalars),
    });
    if (scratch) this.#heap.free(scratch);
  }

  #viewRecord(): DataView {
    // A memory that is not shared empties its old buffer when it grows.
    if (!this.#recordView?.buffer.byteLength) {
      this.#recordView = new DataView(this.#heap.memory.buffer, RECORD_ADDRESS, LaunchRecord.MOST_BYTES);
    }
    return this.#recordView;
  }

  #reserve(kernel: KernelIR, bytes: number): Range {
    const range = this.#heap.allocate(bytes);
    if (range) return range;
    throw new OutOfMemoryError(
      kernel.name,
      "The CPU device has no memory left to run this. Dispose of arrays that are no longer needed.",
    );
  }

  #inTurn<T>(step: () => T): Promise<T> {
    return new Promise((resolve, reject) =>
      this.#queue.push((failure) => (failure ? reject(failure) : resolve(step()))),
    );
  }
}
