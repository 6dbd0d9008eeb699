import type { KernelIR } from "../../compiler/ir.js";
import { KernelError } from "../../errors.js";
import type { Backend, BackendOptions, Capabilities, DeviceInfo, Grid, Holdings } from "../contract.js";
import { type Block, BlockPool } from "../gpu/block-pool.js";
import { cutIntoBlocks, forEachDispatch, type Threading } from "../gpu/blocks.js";
import { walksRows } from "../gpu/schedule.js";
import { LaunchRecord } from "../launch-record.js";
import { ATTRIBUTE, allocateNative, type Driver, STATUS } from "./driver.js";
import { CudaLibraries } from "./libraries/libraries.js";
import { ManagedBlocks } from "./managed.js";
import { emitPtx, entryName } from "./ptx.js";
import { Stream } from "./stream.js";
import { Transfers } from "./transfers.js";

interface CudaProgram extends Threading {
  readonly module: number;
  readonly entry: number;
  readonly record: LaunchRecord;
}

const JIT_ERROR_LOG = 5;
const JIT_ERROR_LOG_BYTES = 6;
const LOG_BYTES = 4096;
const MOST_BLOCKS: Grid = [65535, 65535, 2 ** 31 - 1];
const MOST_BLOCK_PLANES = 64;

export class CudaBackend implements Backend<Block, CudaProgram> {
  readonly capabilities: Capabilities;
  readonly managed?: ManagedBlocks;
  readonly vendorLibraries: CudaLibraries;
  readonly #stream: Stream;
  readonly #transfers: Transfers;
  readonly #pool: BlockPool;
  readonly #log = allocateNative(LOG_BYTES);
  readonly #record = allocateNative(LaunchRecord.MOST_BYTES);
  readonly #recordView = new DataView(this.#record.buffer);
  readonly #parameterList = BigUint64Array.of(BigInt(this.#record.address));

  constructor(
    readonly info: DeviceInfo,
    driver: Driver,
    device: number,
    options: BackendOptions,
  ) {
    const stream = new Stream(driver, device);
    this.#stream = stream;
    this.#pool = new BlockPool({
      acquire: (bytes) =>
        bytes > info.largestArrayBytes ? undefined : stream.driver.tryAllocate("cuMemAlloc_v2", bytes),
      release: (address) => stream.free(address),
    });
    this.#transfers = new Transfers(stream, this.#pool, info.largestArrayBytes);
    if (driver.query("cuDeviceGetAttribute", ATTRIBUTE.managedMemory, device))
      this.managed = new ManagedBlocks(stream, this.#pool);
    this.vendorLibraries = new CudaLibraries(stream, this.#pool, options.vendorLibraries ?? true);
    this.capabilities = {
      wideGroups: true,
      sharedBytes: driver.query("cuDeviceGetAttribute", ATTRIBUTE.sharedBytesPerBlock, device),
      residentGroups: 2 * driver.query("cuDeviceGetAttribute", ATTRIBUTE.multiprocessors, device),
    };
  }

  get holdings(): Holdings {
    const { usedBytes, idleBytes } = this.#pool;
    return { usedBytes, idleBytes, stagingBytes: this.#transfers.lockedBytes };
  }

  allocate(bytes: number): Block | undefined {
    return this.#pool.take(bytes);
  }

  free(buffer: Block): void {
    if (!this.managed?.free(buffer)) this.#pool.give(buffer);
  }

  upload({ handle: address }: Block, data: Uint8Array): void {
    this.#transfers.upload(address, data);
  }

  download({ handle: address }: Block, byteOffset: number, target: Uint8Array): Promise<void> {
    return this.#transfers.download(address + byteOffset, target);
  }

  peek({ handle: address }: Block, byteOffset: number, target: Uint8Array): void {
    this.#transfers.downloadNow(address + byteOffset, target);
  }

  async finish(isPrecise = false): Promise<number> {
    return this.#stream.wait(this.#stream.mark(), isPrecise);
  }

  compile(kernel: KernelIR): CudaProgram {
    const { driver } = this.#stream;
    const ptx = emitPtx(kernel);
    const loaded = new BigUint64Array(1);
    const log = new Uint8Array(this.#log.buffer).fill(0);
    const options = Int32Array.of(JIT_ERROR_LOG, JIT_ERROR_LOG_BYTES);
    const status = this.#withRoom(() => {
      // The driver overwrites the log's size with how much of it was used.
      const values = BigUint64Array.of(BigInt(this.#log.address), BigInt(LOG_BYTES - 1));
      return driver.raw.cuModuleLoadDataEx(loaded, ptx, options.length, options, values);
    });
    if (status !== STATUS.success && status !== STATUS.outOfMemory && log[0] !== 0) {
      const complaint = new TextDecoder().decode(log.subarray(0, log.indexOf(0)));
      throw new KernelError(kernel.name, `The CUDA driver rejected it: ${driver.describe(status)}.\n${complaint}`);
    }
    driver.check("cuModuleLoadDataEx", status);
    const module = Number(loaded[0]);
    const entry = driver.query("cuModuleGetFunction", module, entryName(kernel));
    const { groupSize } = kernel;
    return { module, entry, groupSize, record: new LaunchRecord(kernel), walksRows: walksRows(kernel) };
  }

  discard({ module }: CudaProgram): void {
    // Queued launches may still run it. A device that has failed says so to its next caller.
    this.finish()
      .then(() => this.#stream.driver.call("cuModuleUnload", module))
      .catch(() => {});
  }

  launch(program: CudaProgram, grid: Grid, buffers: readonly Block[], scalars: readonly (number | bigint)[]): void {
    const { entry, record } = program;
    const { driver, handle: stream } = this.#stream;
    const blocks = cutIntoBlocks(program, grid, MOST_BLOCK_PLANES);
    const [planes, rows, columns] = blocks.shape;
    const addresses = buffers.map(({ handle }) => handle);
    record.write(this.#recordView, grid, addresses, scalars);
    forEachDispatch(blocks.counts, MOST_BLOCKS, (origin, [z, y, x]) => {
      record.writeDispatch(this.#recordView, blocks, origin);
      const status = this.#withRoom(() =>
        driver.raw.cuLaunchKernel(entry, x, y, z, columns, rows, planes, 0, stream, this.#parameterList, 0),
      );
      driver.check("cuLaunchKernel", status);
    });
  }

  /** The driver needs memory of its own for code and local arrays, and gets a second try with what lay idle. */
  #withRoom(call: () => number): number {
    const status = call();
    if (status !== STATUS.outOfMemory) return status;
    this.#pool.releaseIdle();
    return call();
  }
}
