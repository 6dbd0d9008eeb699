/** What goes into a compilation, and what comes out of it. */
import type { DType } from "../dtype.js";
import type { KernelIR, ScalarType } from "./ir.js";

export type AnyFunction = (...args: never[]) => unknown;

/** Among a kernel's members: a function that, unlike a helper, is not given `k`. */
export class PlainFunction {
  constructor(readonly source: AnyFunction) {}
}

export interface KernelDefinition {
  readonly name: string;
  readonly source: AnyFunction;
  /** Constants and helper functions, which the kernel finds as properties of its first parameter. */
  readonly members: Readonly<Record<string, unknown>>;
  /** Threads per group along each of the grid's last axes. */
  readonly groupShape: readonly number[] | undefined;
  /** Set for a map over elements, whose own indices are right by construction and whose helpers see no arrays. */
  readonly isElementwise?: boolean;
  /** What errors call the arguments, where the function's own parameters would not tell a user anything. */
  readonly argumentNames?: readonly string[];
}

/**
 * How an array's elements lie in its buffer, from the most regular way to the least. "plain" is C order from the
 * buffer's start, and "shifted" from anywhere. The others have a stride per axis, of which the last is 1 for "rows"
 * and 0 for "repeated".
 */
export type Layout = "plain" | "shifted" | "rows" | "repeated" | "strided";

export interface ArrayType {
  readonly kind: "array";
  readonly dtype: DType;
  readonly rank: number;
  readonly layout: Layout;
  /** The position of the first argument that shares this one's memory. */
  readonly buffer: number;
  /** For the rows of an append list: the position of its counter, which comes after the caller's arguments. */
  readonly counter?: number;
}

export type ArgumentType =
  | ArrayType
  | { readonly kind: "number" | "boolean" | "complex" }
  | { readonly kind: "numbers"; readonly length: number };

/** All that a kernel is specialised for. */
export interface Signature {
  readonly gridRank: number;
  readonly arguments: readonly ArgumentType[];
  /** "helpers" leaves out the array arguments. */
  readonly checked: boolean | "helpers";
}

/** Where a launch finds one of its scalars. `item` is an axis, or the place in a list of numbers or a complex one. */
export interface ParameterSource {
  readonly kind: "value" | "item" | "part" | "shape" | "length" | "stride" | "offset" | "fault" | "seed";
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
  /** The arguments that the kernel itself writes to. */
  readonly writtenArguments: readonly number[];
  /** Per check: what to say if it fails, from the fault record's index and length. */
  readonly checkSites: readonly ((index: number, length: number) => string)[];
  /** Races that the compiler noticed. */
  readonly warnings: readonly string[];
}
