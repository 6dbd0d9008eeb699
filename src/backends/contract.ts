/** What a back end must provide. Code above this folder sees nothing else of a device. */
import type { KernelIR } from "../compiler/ir.js";
import { DeviceError } from "../errors.js";
import type { VendorLibraries } from "./vendor-contract.js";

export type DeviceKind = "cpu" | "cuda" | "webgpu";
export type DeviceFeature = "float64";

export interface DeviceInfo {
  /** What `openDevice` takes to open this very device, such as "cuda:0". */
  readonly id: string;
  readonly kind: DeviceKind;
  /** The hardware's own name. */
  readonly name: string;
  /** The most that arrays can take up in all. WebGPU does not tell. */
  readonly memoryBytes: number | undefined;
  /** The most that one array can take up. */
  readonly largestArrayBytes: number;
  /** What it can do that not every device can. */
  readonly features: readonly DeviceFeature[];
  /** Versions and limits, for people to read. */
  readonly details: string;
}

export function lacksFloat64(operation: string, device: string): DeviceError {
  const remedy =
    'Use float32, or run on "cpu" or "cuda", which have it: openDevice("auto", { needs: ["float64"] }) picks one.';
  return new DeviceError(operation, `This needs float64, which ${device} lacks. ${remedy}`);
}

/** Why there is no device of a kind, and what would bring one. */
export interface MissingDevice {
  readonly kind: DeviceKind;
  readonly cause: string;
  readonly cure: string;
}

/** What an operation may ask in order to choose its schedule. */
export interface Capabilities {
  /** True: groups of many light threads (the GPU shape). False: one thread per cache-sized block (the CPU shape). */
  readonly wideGroups: boolean;
  /** The most shared memory that one group may declare. */
  readonly sharedBytes: number;
  /** How many groups run side by side. */
  readonly residentGroups: number;
  /** Set if a comparison of floats costs several of integers, since it must test for NaN. */
  readonly comparesFloatsSlowly?: boolean;
}

/** Threads along z, y and x; groups for a kernel that has a group size. None is 0. */
export type Grid = readonly [number, number, number];

/** Buffers start at, and are padded to, a multiple of this many bytes. */
export const BUFFER_ALIGNMENT = 64;

/** Buffers that the host can read and write in place. They are freed like any other. */
export interface ManagedMemory<Buffer> {
  /** It throws if the device has no room. */
  allocate(operation: string, bytes: number): Buffer;
  /** Undefined for a buffer that is not managed. */
  hostMemory(buffer: Buffer): ArrayBuffer | undefined;
}

/** What a back end has taken from the system. */
export interface Holdings {
  /** Of the device's memory: in arrays, and in whatever else is in use there, such as tables. */
  readonly usedBytes: number;
  /** Of the device's memory: freed, and kept for reuse. */
  readonly idleBytes: number;
  /** The host memory that transfers go through. */
  readonly stagingBytes: number;
}

/**
 * Uploads, launches, downloads and frees take effect in the order of the calls, so a buffer may be freed while work on
 * it is queued. Pending work keeps the process alive. `Buffer` and `Program` are opaque handles.
 */
export interface Backend<Buffer = unknown, Program = unknown> {
  readonly info: DeviceInfo;
  readonly capabilities: Capabilities;
  /** Set once it can do no more, if opening the device anew would help. */
  readonly isLost?: boolean;
  readonly holdings: Holdings;
  readonly managed?: ManagedMemory<Buffer>;
  readonly vendorLibraries?: VendorLibraries;
  /** Memory with arbitrary contents, or undefined if the device has no room. */
  allocate(bytes: number): Buffer | undefined;
  free(buffer: Buffer): void;
  /** The caller may change `data` as soon as this returns. */
  upload(buffer: Buffer, data: Uint8Array): void;
  download(buffer: Buffer, byteOffset: number, target: Uint8Array): Promise<void>;
  /** A small download that blocks until it is done, on a device that allows that. */
  peek?(buffer: Buffer, byteOffset: number, target: Uint8Array): void;
  /** The buffer itself, on a device that works in the host's memory. It may be touched only while no queued work uses it. */
  bytesInPlace?(buffer: Buffer): Uint8Array;
  /** Whether the work that last wrote the buffer is known to have been dropped. */
  isSpoilt?(buffer: Buffer): boolean;
  compile(kernel: KernelIR): Program;
  /** Frees what the garbage collector cannot, of a program that will not be launched again. It never throws. */
  discard?(program: Program): void;
  launch(program: Program, grid: Grid, buffers: readonly Buffer[], scalars: readonly (number | bigint)[]): void;
  /**
   * Resolves with a time in milliseconds when the work queued so far is done. With `isPrecise`, which may cost more, it
   * is the device's own clock at that moment.
   */
  finish(isPrecise?: boolean): Promise<number>;
}

export interface BackendOptions {
  /** CPU threads to use, the calling one included. */
  readonly threads?: number;
  /** Has the CPU ask for the GPU shape of each operation, so that machines without a GPU can test it. */
  readonly wideGroups?: boolean;
  /** False leaves all work to our own kernels. */
  readonly vendorLibraries?: boolean;
}

/** A device that is present, but not yet opened. */
export interface Candidate {
  readonly info: DeviceInfo;
  /** A GPU that is emulated in software. It is slower than the CPU device, so it is opened only by name. */
  readonly isLastResort?: boolean;
  open(options: BackendOptions): Backend | Promise<Backend>;
}

export type Probe = { readonly found: readonly Candidate[] } | { readonly missing: MissingDevice };
