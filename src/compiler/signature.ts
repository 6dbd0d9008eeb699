/** What goes into a compilation, and what comes out of it. */
import type { DType } from "../dtype.js";
import type { KernelIR, ScalarType } from "./ir.js";

export type AnyFunction = (...args: never[]) => unknown;

export interface KernelDefinition {
  readonly name: string;
  readonly source: AnyFunction;
  /** Constants and helper functions, which the kernel finds as properties of its first parameter. */
  readonly members: Readonly<Record<string, unknown>>;
  /** Threads per group along each of the grid's last axes. */
  readonly groupShape: readonly number[] | undefined;
}

export type ArgumentType =
  /** `buffer` is the position of the first argument that shares this one's memory. */
  | { readonly kind: "array"; readonly dtype: DType; readonly rank: number; readonly buffer: number }
  | { readonly kind: "number" | "boolean" }
  | { readonly kind: "numbers"; readonly length: number };

/** All that a kernel is specialised for. */
export interface Signature {
  readonly gridRank: number;
  readonly arguments: readonly ArgumentType[];
  readonly checked: boolean;
}

/** Where a launch finds one of its scalars. `item` is the axis of a shape, or the place in a list of numbers. */
export interface ParameterSource {
  readonly kind: "value" | "item" | "shape" | "length" | "fault";
  readonly argument: number;
  readonly item: number;
  readonly type: ScalarType;
}

export interface CompiledKernel {
  readonly ir: KernelIR;
  readonly parameterSources: readonly ParameterSource[];
  readonly argumentNames: readonly string[];
  /** The argument behind each of the IR's buffers. The fault record, if any, comes after them. */
  readonly bufferArguments: readonly number[];
  /** Per check: what to say if it fails, from the fault record's index and length. */
  readonly checkSites: readonly ((index: number, length: number) => string)[];
}
