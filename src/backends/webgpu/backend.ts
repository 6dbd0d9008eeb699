import type { KernelIR } from "../../compiler/ir.js";
import { bytesOf } from "../../dtype.js";
import { DeviceError } from "../../errors.js";
import { roundUp } from "../../shape.js";
import type { Backend, Capabilities, DeviceInfo, Grid, Holdings } from "../contract.js";
import { BLOCK_THREADS, cutIntoBlocks, forEachDispatch } from "../gpu/blocks.js";
import { LaunchRecord } from "../launch-record.js";
import { Recorder, refusal, trapErrors } from "./batches.js";
import { Buffers, knownFault, type PooledBuffer, type TrackedBuffer } from "./buffers.js";
import { MAP_MODE_READ, USAGE } from "./flags.js";
import { Program } from "./program.js";
import { emitWgsl } from "./wgsl/emit.js";

/** Up to this size, an upload travels with its batch instead of ending it. */
const MOST_STAGED_BYTES = 2 ** 14;
const PIECE_BYTES = 2 ** 24;
/** WebGPU does not say how large its GPU is. This suits the largest, and costs a small one little. */
const RESIDENT_GROUPS = 256;

export function listWgsl(kernel: KernelIR): string {
  return emitWgsl(kernel).code;
}

export class WebGpuBackend implements Backend<PooledBuffer, Program> {
  readonly capabilities: Capabilities;
  readonly #device: GPUDevice;
  readonly #recorder: Recorder;
  readonly #arrays: Buffers;
  readonly #readable: Buffers;
  readonly #record = new Uint8Array(LaunchRecord.MOST_BYTES);
  readonly #recordView = new DataView(this.#record.buffer);
  readonly #mostBlocks: Grid;
  readonly #clock: { queries: GPUQuerySet; result: TrackedBuffer } | undefined;
  #loss: DeviceError | undefined;

  constructor(
    readonly info: DeviceInfo,
    device: GPUDevice,
  ) {
    const { maxComputeWorkgroupStorageSize: sharedBytes, maxComputeWorkgroupsPerDimension: most } = device.limits;
    this.capabilities = { wideGroups: true, sharedBytes, residentGroups: RESIDENT_GROUPS, comparesFloatsSlowly: true };
    this.#device = device;
    this.#mostBlocks = [most, most, most];
    this.#recorder = new Recorder(device);
    this.#arrays = new Buffers(
      device,
      this.#recorder,
      USAGE.STORAGE | USAGE.COPY_SRC | USAGE.COPY_DST,
      info.largestArrayBytes,
    );
    this.#readable = new Buffers(device, this.#recorder, USAGE.MAP_READ | USAGE.COPY_DST, 2 * PIECE_BYTES);
    if (device.features.has("timestamp-query")) {
      const buffer = device.createBuffer({ size: 8, usage: USAGE.QUERY_RESOLVE | USAGE.COPY_SRC });
      this.#clock = { queries: device.createQuerySet({ type: "timestamp", count: 1 }), result: { id: -1, buffer } };
    }
    void device.lost.then(({ message }) => this.#lose(message));
  }

  get isLost(): boolean {
    return this.#loss !== undefined;
  }

  get holdings(): Holdings {
    const { usedBytes, idleBytes } = this.#arrays;
    return { usedBytes, idleBytes, stagingBytes: this.#readable.usedBytes + this.#readable.idleBytes };
  }

  allocate(bytes: number): PooledBuffer | undefined {
    return this.#arrays.take(bytes);
  }

  free(buffer: PooledBuffer): void {
    this.#arrays.give(buffer);
  }

  upload({ handle }: PooledBuffer, data: Uint8Array): void {
    const recorder = this.#recorder;
    // Copies are of whole words, which a buffer's padding has room for.
    const bulk = data.length > MOST_STAGED_BYTES ? data.length - (data.length % 4) : 0;
    if (bulk > 0) {
      recorder.submit();
      const [, trouble] = trapErrors(this.#device, ["validation", "out-of-memory"], () => {
        for (let done = 0; done < bulk; done += PIECE_BYTES) {
          const piece = data.subarray(done, Math.min(done + PIECE_BYTES, bulk));
          // Dawn crashes on a view of shared memory.
          this.#device.queue.writeBuffer(
            handle.buffer,
            done,
            piece.buffer instanceof ArrayBuffer ? piece : piece.slice(),
          );
        }
      });
      recorder.batch.watch(trouble.then(refusal));
    }
    if (bulk < data.length) {
      const offset = recorder.stage(data.subarray(bulk));
      recorder.encoder.copyBufferToBuffer(recorder.ring, offset, handle.buffer, bulk, roundUp(data.length - bulk, 4));
    }
    handle.writtenIn = recorder.batch;
  }

  download({ handle }: PooledBuffer, byteOffset: number, target: Uint8Array): Promise<void> {
    return this.#read(handle, byteOffset, target);
  }

  isSpoilt({ handle }: PooledBuffer): boolean {
    return knownFault(handle) !== undefined;
  }

  async finish(isPrecise = false): Promise<number> {
    if (!isPrecise || !this.#clock) {
      const { batch } = this.#recorder;
      this.#recorder.submit();
      await this.#unlessLost(this.#device.queue.onSubmittedWorkDone());
      const outcome = await batch.outcome();
      if (outcome) throw outcome;
      return performance.now();
    }
    const { queries, result } = this.#clock;
    const { encoder } = this.#recorder;
    encoder.beginComputePass({ timestampWrites: { querySet: queries, endOfPassWriteIndex: 0 } }).end();
    encoder.resolveQuerySet(queries, 0, 1, result.buffer, 0);
    const nanoseconds = new BigUint64Array(1);
    await this.#read(result, 0, bytesOf(nanoseconds));
    return Number(nanoseconds[0]) / 1e6;
  }

  compile(kernel: KernelIR): Program {
    return new Program(this.#device, this.#recorder, kernel);
  }

  launch(program: Program, grid: Grid, buffers: readonly PooledBuffer[], scalars: readonly (number | bigint)[]): void {
    const recorder = this.#recorder;
    const bound = program.bindings.map(({ position }) => buffers[position].handle);
    const fault = program.failure ?? bound.map(knownFault).find(Boolean);
    if (fault) throw fault;

    const { record } = program;
    const blocks = cutIntoBlocks(program, grid, BLOCK_THREADS);
    record.write(this.#recordView, grid, [], scalars);
    forEachDispatch(blocks.counts, this.#mostBlocks, (origin, [z, y, x]) => {
      record.writeDispatch(this.#recordView, blocks, origin);
      const offset = recorder.stage(this.#record.subarray(0, record.byteLength));
      const { pass } = recorder;
      pass.setPipeline(program.pipeline);
      pass.setBindGroup(0, program.bindGroup(bound), [offset]);
      pass.dispatchWorkgroups(x, y, z);
    });
    for (const [place, { written, holdsFaults }] of program.bindings.entries()) {
      // A launch that is dropped leaves the fault records of earlier ones as they were.
      if (written && !holdsFaults) bound[place].writtenIn = recorder.batch;
    }
  }

  /** Every piece is queued before the first `await`, or later work could change the buffer under the copy. */
  async #read(source: TrackedBuffer, byteOffset: number, target: Uint8Array): Promise<void> {
    const fault = this.#loss ?? knownFault(source);
    if (fault) throw fault;
    const recorder = this.#recorder;
    const lead = byteOffset % 4;
    const pieces = [];
    for (let done = 0; done < target.length; done += PIECE_BYTES) {
      const piece = target.subarray(done, done + PIECE_BYTES);
      const bytes = roundUp(lead + piece.length, 4);
      const block = this.#readable.take(bytes) as PooledBuffer;
      recorder.encoder.copyBufferToBuffer(source.buffer, byteOffset - lead + done, block.handle.buffer, 0, bytes);
      pieces.push({ piece, bytes, block });
    }
    const { batch } = recorder;
    // Reads that are asked for together share a submission.
    await undefined;
    recorder.submit();

    const copies = pieces.map(async ({ piece, bytes, block }) => {
      const { buffer } = block.handle;
      try {
        await buffer.mapAsync(MAP_MODE_READ, 0, bytes);
        piece.set(new Uint8Array(buffer.getMappedRange(0, bytes), lead, piece.length));
        buffer.unmap();
      } finally {
        this.#readable.give(block);
      }
    });
    const copied = this.#unlessLost(Promise.all(copies));
    const [outcome] = await Promise.all([batch.outcome(), copied.catch(() => {})]);
    if (outcome && !this.#loss) throw outcome;
    await copied;
  }

  async #unlessLost(work: Promise<unknown>): Promise<void> {
    // A mapping fails only for a lost device, or in a batch that has an error of its own.
    await work.catch((error: Error) => {
      throw this.#loss ?? new DeviceError("webgpu", `The device stopped answering: ${error.message}`, { cause: error });
    });
    if (this.#loss) throw this.#loss;
  }

  #lose(reason: string): void {
    const advice = "Its arrays are gone. Open the device again to go on.";
    this.#loss ??= new DeviceError("webgpu", `The device was lost (${reason.trim() || "no reason given"}). ${advice}`);
  }
}
