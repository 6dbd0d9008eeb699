/** The CUDA driver's functions. All of them were in CUDA 10.2. */
import { promisify } from "node:util";
import koffi from "koffi";
import { DeviceError, MEMORY_ADVICE, OutOfMemoryError } from "../../errors.js";
import type { CFunction } from "../c-library.js";

/** Without its version, the name on Linux comes only with a toolkit or a development package. */
export function driverLibraryOn(platform: NodeJS.Platform): string {
  return platform === "win32" ? "nvcuda.dll" : "libcuda.so.1";
}

export const STATUS = {
  success: 0,
  outOfMemory: 2,
  stubLibrary: 34,
  noDevice: 100,
  notReady: 600,
  driverMismatch: 803,
} as const;

export const ATTRIBUTE = {
  sharedBytesPerBlock: 8,
  multiprocessors: 16,
  computeMajor: 75,
  computeMinor: 76,
  managedMemory: 83,
} as const;

/** Handles and addresses, which fit a double since no system has more than 53 address bits. */
const HANDLE = "uintptr_t";
/** A typed array for the driver to read or fill. */
const DATA = "void *";
const UINT = "unsigned int";

const SIGNATURES = {
  cuInit: [UINT],
  cuDriverGetVersion: [DATA],
  cuGetErrorName: ["int", DATA],
  cuGetErrorString: ["int", DATA],
  cuDeviceGetCount: [DATA],
  cuDeviceGet: [DATA, "int"],
  cuDeviceGetName: [DATA, "int", "int"],
  cuDeviceTotalMem_v2: [DATA, "int"],
  cuDeviceGetAttribute: [DATA, "int", "int"],
  cuDevicePrimaryCtxRetain: [DATA, "int"],
  cuCtxSetCurrent: [HANDLE],
  cuStreamCreate: [DATA, UINT],
  cuStreamSynchronize: [HANDLE],
  cuEventCreate: [DATA, UINT],
  cuEventRecord: [HANDLE, HANDLE],
  cuEventQuery: [HANDLE],
  cuEventSynchronize: [HANDLE],
  cuEventElapsedTime: [DATA, HANDLE, HANDLE],
  cuMemAlloc_v2: [DATA, "size_t"],
  cuMemAllocManaged: [DATA, "size_t", UINT],
  cuMemGetInfo_v2: [DATA, DATA],
  cuMemFree_v2: [HANDLE],
  cuMemHostAlloc: [DATA, "size_t", UINT],
  cuMemFreeHost: [HANDLE],
  cuMemHostRegister_v2: [HANDLE, "size_t", UINT],
  cuMemHostUnregister: [HANDLE],
  cuMemcpyHtoDAsync_v2: [HANDLE, HANDLE, "size_t", HANDLE],
  cuMemcpyDtoHAsync_v2: [HANDLE, HANDLE, "size_t", HANDLE],
  cuMemcpyDtoDAsync_v2: [HANDLE, HANDLE, "size_t", HANDLE],
  cuModuleLoadDataEx: [DATA, "const char *", UINT, DATA, DATA],
  cuModuleGetFunction: [DATA, HANDLE, "const char *"],
  cuModuleUnload: [HANDLE],
  cuLaunchKernel: [HANDLE, UINT, UINT, UINT, UINT, UINT, UINT, UINT, HANDLE, DATA, HANDLE],
} as const;

type FunctionName = keyof typeof SIGNATURES;
type Argument = number | string | ArrayBufferView;

/** Memory outside JavaScript's heap, which therefore has an address that stays put. */
export interface NativeMemory {
  readonly address: number;
  readonly buffer: ArrayBuffer;
}

export function viewNative(address: number, bytes: number): NativeMemory {
  return { address, buffer: koffi.view(BigInt(address), bytes) };
}

/** Only for large arrays: the garbage collector may move small ones. */
export function addressOf(data: Uint8Array): number {
  return Number(koffi.address(data));
}

/** It is never freed. */
export function allocateNative(bytes: number): NativeMemory {
  return viewNative(Number(koffi.alloc("uint8_t", bytes)), bytes);
}

/** koffi gives calls on other threads a stack that is too small to trust a driver with. It is fixed once a library is loaded. */
function widenThreadStacks(): boolean {
  try {
    koffi.config({ async_stack_size: koffi.config().sync_stack_size });
    return true;
  } catch {
    return false;
  }
}

const mayUseThreads = widenThreadStacks();

export class Driver {
  /** The functions themselves, which return a status. */
  readonly raw: Record<FunctionName, (...args: Argument[]) => number>;
  readonly #result = new BigUint64Array(1);
  #currentContext = 0;

  constructor(libraryPath: string) {
    const library = koffi.load(libraryPath);
    const functions = Object.entries(SIGNATURES).map(([name, parameters]) => [
      name,
      library.func(name, "int", [...parameters]),
    ]);
    this.raw = Object.fromEntries(functions);
  }

  call(name: FunctionName, ...args: Argument[]): void {
    this.check(name, this.raw[name](...args));
  }

  /** As `raw`, for the calls that start the driver and take tenths of a second. The program goes on meanwhile. */
  async startInBackground(name: "cuInit" | "cuDevicePrimaryCtxRetain", ...args: Argument[]): Promise<number> {
    if (!mayUseThreads) return this.raw[name](...args);
    return await promisify((this.raw[name] as CFunction).async)(...args);
  }

  /** Calls a function whose first parameter receives a handle, a size or a count. */
  query(name: FunctionName, ...args: Argument[]): number {
    this.#result[0] = 0n;
    this.call(name, this.#result, ...args);
    return Number(this.#result[0]);
  }

  /** Like `query` for an allocation, but undefined when there is no room. */
  tryAllocate(name: FunctionName, ...args: Argument[]): number | undefined {
    const status = this.raw[name](this.#result, ...args);
    if (status === STATUS.outOfMemory) return undefined;
    this.check(name, status);
    return Number(this.#result[0]);
  }

  check(name: FunctionName, status: number): void {
    if (status === STATUS.success) return;
    const problem = `${name} failed: ${this.describe(status)}.`;
    if (status === STATUS.outOfMemory) throw new OutOfMemoryError("cuda", `${problem} ${MEMORY_ADVICE}`);
    throw new DeviceError("cuda", problem);
  }

  describe(status: number): string {
    const [name, meaning] = [this.raw.cuGetErrorName, this.raw.cuGetErrorString].map((lookUp) =>
      lookUp(status, this.#result) === STATUS.success ? koffi.decode.string(this.#result[0]) : undefined,
    );
    return name ? `${meaning} (${name})` : `error ${status}`;
  }

  makeCurrent(context: number): void {
    if (context !== this.#currentContext) this.call("cuCtxSetCurrent", context);
    this.#currentContext = context;
  }
}
