import type { KernelIR } from "../../compiler/ir.js";
import { INTERLEAVED } from "../../compiler/passes/interleave.js";
import { KernelError } from "../../errors.js";
import { ceilDivide, sizeOf } from "../../shape.js";
import { type Block, BlockPool } from "../block-pool.js";
import type { Backend, Capabilities, DeviceInfo, Grid } from "../contract.js";
import { LaunchRecord } from "../launch-record.js";
import { ATTRIBUTE, allocateNative, type Driver, STATUS } from "./driver.js";
import { DEFAULT_BLOCK_THREADS, emitPtx, entryName } from "./ptx.js";
import { walksRows } from "./schedule.js";
import { Stream } from "./stream.js";
import { Transfers } from "./transfers.js";

interface CudaProgram {
  readonly entry: number;
  readonly groupSize: number | undefined;
  readonly record: LaunchRecord;
  readonly walksRows: boolean;
}

const JIT_ERROR_LOG = 5;
const JIT_ERROR_LOG_BYTES = 6;
const LOG_BYTES = 4096;
/** Along y and z; x has room for any grid. */
const MOST_BLOCKS = 65535;

/** A block that suits the grid: rows of up to 64 threads, stacked so that stencils share their neighbours in L1. */
function chooseBlock([depth, height, width]: Grid): Grid {
  const fit = (length: number, room: number): number => Math.min(2 ** Math.ceil(Math.log2(length)), room);
  const x = fit(width, Math.max(64, DEFAULT_BLOCK_THREADS / fit(height, DEFAULT_BLOCK_THREADS)));
  const y = fit(height, DEFAULT_BLOCK_THREADS / x);
  return [Math.min(fit(depth, DEFAULT_BLOCK_THREADS / (x * y)), 64), y, x];
}

export class CudaBackend implements Backend<Block, CudaProgram> {
  readonly capabilities: Capabilities;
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
  ) {
    const stream = new Stream(driver, device);
    this.#stream = stream;
    this.#transfers = new Transfers(stream);
    this.#pool = new BlockPool({
      acquire: (bytes) => (bytes > info.memoryBytes ? undefined : stream.driver.tryAllocate("cuMemAlloc_v2", bytes)),
      release: (address) => {
        stream.driver.call("cuStreamSynchronize", stream.handle);
        stream.driver.call("cuMemFree_v2", address);
      },
    });
    this.capabilities = {
      wideGroups: true,
      sharedBytes: driver.query("cuDeviceGetAttribute", ATTRIBUTE.sharedBytesPerBlock, device),
      residentGroups: 2 * driver.query("cuDeviceGetAttribute", ATTRIBUTE.multiprocessors, device),
    };
  }

  allocate(bytes: number): Block | undefined {
    return this.#pool.take(bytes);
  }

  free(buffer: Block): void {
    this.#pool.give(buffer);
  }

  upload({ address }: Block, data: Uint8Array): void {
    this.#transfers.upload(address, data);
  }

  download({ address }: Block, byteOffset: number, target: Uint8Array): Promise<void> {
    return this.#transfers.download(address + byteOffset, target);
  }

  async finish(): Promise<number> {
    return this.#stream.wait(this.#stream.mark());
  }

  compile(kernel: KernelIR): CudaProgram {
    const { driver } = this.#stream;
    const module = new BigUint64Array(1);
    const log = new Uint8Array(this.#log.buffer).fill(0);
    const options = Int32Array.of(JIT_ERROR_LOG, JIT_ERROR_LOG_BYTES);
    const values = BigUint64Array.of(BigInt(this.#log.address), BigInt(LOG_BYTES - 1));
    const status = driver.raw.cuModuleLoadDataEx(module, emitPtx(kernel), options.length, options, values);
    if (status !== STATUS.success && log[0] !== 0) {
      const complaint = new TextDecoder().decode(log.subarray(0, log.indexOf(0)));
      throw new KernelError(kernel.name, `The CUDA driver rejected it: ${driver.describe(status)}.\n${complaint}`);
    }
    driver.check("cuModuleLoadDataEx", status);
    const entry = driver.query("cuModuleGetFunction", Number(module[0]), entryName(kernel));
    return { entry, groupSize: kernel.groupSize, record: new LaunchRecord(kernel), walksRows: walksRows(kernel) };
  }

  launch(program: CudaProgram, grid: Grid, buffers: readonly Block[], scalars: readonly (number | bigint)[]): void {
    const { entry, groupSize, record } = program;
    const { driver, handle } = this.#stream;
    const view = this.#recordView;
    // Small grids need all the threads that they can get.
    const perThread =
      program.walksRows && sizeOf(grid) > 4096 * this.capabilities.residentGroups && grid[2] >= 32 * INTERLEAVED
        ? INTERLEAVED
        : 1;
    const [blockZ, blockY, blockX] = groupSize
      ? [1, 1, groupSize]
      : chooseBlock([grid[0], grid[1], ceilDivide(grid[2], perThread)]);
    const [depth, height, width] = groupSize
      ? grid
      : [ceilDivide(grid[0], blockZ), ceilDivide(grid[1], blockY), ceilDivide(grid[2], blockX * perThread)];
    record.write(
      view,
      grid,
      buffers.map(({ address }) => address),
      scalars,
    );
    view.setInt32(LaunchRecord.ROW_SPAN, blockX * perThread, true);
    view.setInt32(LaunchRecord.ORIGIN + 8, 0, true);
    for (let z = 0; z < depth; z += MOST_BLOCKS) {
      for (let y = 0; y < height; y += MOST_BLOCKS) {
        view.setInt32(LaunchRecord.ORIGIN, z, true);
        view.setInt32(LaunchRecord.ORIGIN + 4, y, true);
        const [gridY, gridZ] = [Math.min(height - y, MOST_BLOCKS), Math.min(depth - z, MOST_BLOCKS)];
        driver.check(
          "cuLaunchKernel",
          driver.raw.cuLaunchKernel(
            entry,
            width,
            gridY,
            gridZ,
            blockX,
            blockY,
            blockZ,
            0,
            handle,
            this.#parameterList,
            0,
          ),
        );
      }
    }
  }
}
