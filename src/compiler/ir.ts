/**
 * The typed, structured form of a kernel that every back end translates.
 *
 * A value is computed once and is visible to the statements after it, in its own body and in nested ones. Whatever
 * must leave a body goes through a variable. Control flow is only `if`, `block`, `loop` and `exit`, which maps onto
 * WebAssembly and WGSL as well as PTX.
 */
import type { RealType } from "../dtype.js";

/** What a register holds. Narrow integers exist only in memory and load as int32. */
export type ScalarType = "bool" | "int32" | "uint32" | "int64" | "uint64" | "float32" | "float64";

/**
 * Integers wrap. Shift counts are below the type's width, and integer `div` and `rem` truncate and never see a
 * divisor of 0 or -1. `min(a, b)` is `b < a ? b : a` and `max(a, b)` is `a < b ? b : a`, so a NaN in `b` is ignored.
 * `fma` may round once or twice. `convert` from float to integer truncates and saturates, and turns NaN into 0.
 */
export type PureOp =
  | "add"
  | "sub"
  | "mul"
  | "div"
  | "rem"
  | "fma"
  | "min"
  | "max"
  | "neg"
  | "abs"
  | "sqrt"
  | "floor"
  | "ceil"
  | "trunc"
  | "and"
  | "or"
  | "xor"
  | "not"
  | "shl"
  | "shr"
  | "popcount"
  | "clz"
  | "eq"
  | "ne"
  | "lt"
  | "le"
  | "select"
  | "convert"
  | "bitcast";

export type AtomicOp = "add" | "min" | "max" | "and" | "or" | "exchange" | "compareExchange";

export interface Variable {
  readonly type: ScalarType;
}

export interface Memory {
  readonly space: "global" | "shared" | "local";
  /** A complex array is one of floats here. */
  readonly dtype: RealType;
  /** Elements of a shared or local array; 0 for a global one, whose size comes with each launch. */
  readonly length: number;
  /** Whether a launch may change it, through this array or another on the same buffer. */
  written: boolean;
  /** For a global array: the place among the kernel's buffers of an earlier one that is the same memory. */
  sameAs?: number;
}

/** Ties four accesses to consecutive, aligned elements together, so that a target may make them one. */
export interface WideAccess {
  readonly quad: object;
  readonly position: number;
}

interface Node<Op extends string> {
  readonly op: Op;
  args: readonly Value[];
}

interface Typed<Op extends string> extends Node<Op> {
  readonly type: ScalarType;
}

/** `value` is a bigint for the integer types, and 0n or 1n for bool. */
export type Constant = Typed<"constant"> & { readonly value: number | bigint };
/** One of the launch's scalars. */
export type Parameter = Typed<"parameter"> & { readonly slot: number };
/**
 * Where a thread stands, on axes z, y, x. `position` and `extent` count groups in a kernel that has a group size, and
 * threads in one that has none. `thread` is the flat place within the group.
 */
export type Builtin = Typed<"position" | "extent" | "thread"> & { readonly axis: number };
/** An int32 that is set from outside the statements: a spread's index, or a back end's own bound. */
export type Input = Typed<"input">;

export type Pure = Typed<PureOp>;
export type Read = Typed<"read"> & { readonly variable: Variable };
/** args: index. `uniform` promises that all threads of the group read the same value. */
export type Load = Typed<"load"> & { readonly memory: Memory; readonly wide?: WideAccess; readonly uniform?: true };
/** args: index, then the expected value for `compareExchange`, then the operand. Gives the earlier value. */
export type Atomic = Typed<"atomic"> & { readonly memory: Memory; readonly operation: AtomicOp };

export type Instruction = Pure | Read | Load | Atomic;
export type Value = Constant | Parameter | Builtin | Input | Instruction;

/** args: the new value. */
export type Assign = Node<"declare" | "assign"> & { readonly variable: Variable };
/** Marks where a local array comes into being. */
export type DeclareArray = Node<"declareArray"> & { readonly memory: Memory };
/** args: index, value. */
export type Store = Node<"store"> & { readonly memory: Memory; readonly wide?: WideAccess };
/** args: index, length. An index outside [0, length) is written to the fault record, and the access is not made. */
export type Check = Node<"check"> & { readonly site: number };
/** args: condition. */
export type If = Node<"if"> & { whenTrue: Statement[]; whenFalse: Statement[] };
/** A `loop` repeats until an `exit` leaves it. */
export type Block = Node<"block" | "loop"> & { body: Statement[] };
export type Exit = Node<"exit"> & { target: Block };
/** args: begin, end, step. A counted loop whose iterations may run in any order, or side by side. Nothing exits it. */
export type Spread = Node<"spread"> & { readonly index: Input; body: Statement[] };
export type Barrier = Node<"barrier">;

export type Statement = Instruction | Assign | DeclareArray | Store | Check | If | Block | Exit | Spread | Barrier;

/** Four int32 words: the failed check's site plus one (0 while there is none), the index, the length, and padding. */
export const FAULT_WORDS = 4;

export interface KernelIR {
  readonly name: string;
  /** Threads per group, or undefined when the threads never cooperate and a back end may group them as it likes. */
  readonly groupSize: number | undefined;
  /** The global arrays, in the order of a launch's buffers. */
  readonly buffers: readonly Memory[];
  /** The types of a launch's scalars, in order. */
  readonly parameters: readonly ScalarType[];
  /** Where `check` reports: the array, and the index of the record's first word. */
  readonly faults: { readonly memory: Memory; readonly at: Parameter } | undefined;
  readonly body: Statement[];
}
