import type { Builtin, KernelIR, Memory, Value, Variable } from "../../../compiler/ir.js";
import { splitOffset } from "../../../compiler/walk.js";
import { itemSize } from "../../../dtype.js";
import { roundUp } from "../../../shape.js";
import { BUFFER_ALIGNMENT } from "../../contract.js";
import { LaunchRecord } from "../../launch-record.js";
import { HEAP_START, RECORD_ADDRESS } from "../layout.js";
import { Assembler } from "./assembler.js";
import { LOADS, scalarOpcode, VALUE_TYPES } from "./opcodes.js";

/** Puts a value on the stack: the only one in scalar code, or that of one lane. */
export type Push = (value: Value) => void;

/** `run`'s parameters: this thread's scratch memory, and the range of flat grid positions to run. */
export const SCRATCH = 0;
export const BEGIN = 1;
export const END = 2;

/** Where a kernel's values and arrays are while it runs. Shared and local arrays lie in the thread's scratch memory. */
export class Frame {
  readonly code = new Assembler(3);
  scratchBytes = 0;
  readonly #locals = new Map<Value | Variable | string, number>();
  readonly #bases = new Map<Memory, number>();

  /** Reads the launch record into locals. */
  constructor(readonly kernel: KernelIR) {
    const { code } = this;
    const record = new LaunchRecord(kernel);
    const read = (offset: number, type: keyof typeof LOADS): Assembler =>
      code.int(RECORD_ADDRESS).access(LOADS[type], offset);
    for (const axis of [0, 1, 2]) read(LaunchRecord.EXTENT + 4 * axis, "int32").set(this.builtin("extent", axis));
    for (const [position, memory] of kernel.buffers.entries()) {
      this.#bases.set(memory, read(record.bufferOffset(position), "int32").keep("i32"));
    }
    for (const [slot, type] of kernel.parameters.entries()) {
      this.#locals.set(`parameter ${slot}`, read(record.scalarOffset(slot), type).keep(VALUE_TYPES[type]));
    }
  }

  builtin(op: Builtin["op"], axis: number): number {
    return this.#localFor(`${op} ${axis}`, "int32");
  }

  /** The local that holds a value or variable in scalar code. */
  local(holder: Value | Variable): number {
    if (!("op" in holder)) return this.#localFor(holder, holder.type);
    if ("axis" in holder) return this.builtin(holder.op, holder.axis);
    return this.#localFor(holder.op === "parameter" ? `parameter ${holder.slot}` : holder, holder.type);
  }

  readonly push: Push = (value) => {
    if (value.op === "constant") this.code.constant(value.type, value.value);
    else this.code.get(this.local(value));
  };

  /** The offset of fresh room in the scratch memory. */
  reserveScratch(bytes: number, alignment: number): number {
    const offset = roundUp(this.scratchBytes, alignment);
    this.scratchBytes = offset + bytes;
    return offset;
  }

  /** Pushes an element's address, all but a constant part, which it returns for the instruction to add. */
  pushAddress(memory: Memory, index: Value, push: Push): number {
    const size = itemSize(memory.dtype);
    // That addition does not wrap, so the rest must not fall below zero. Nothing lies below the heap's start.
    const [base, offset] = splitOffset(index, HEAP_START / size - 1);
    if (!this.#bases.has(memory)) this.#bases.set(memory, this.reserveScratch(memory.length * size, BUFFER_ALIGNMENT));
    const location = this.#bases.get(memory) as number;
    push(base);
    if (size > 1) this.code.int(Math.log2(size)).emit(scalarOpcode("shl", "int32"));
    this.code.get(memory.space === "global" ? location : SCRATCH).emit(scalarOpcode("add", "int32"));
    return offset * size + (memory.space === "global" ? 0 : location);
  }

  #localFor(key: Value | Variable | string, type: Value["type"]): number {
    if (!this.#locals.has(key)) this.#locals.set(key, this.code.newLocal(VALUE_TYPES[type]));
    return this.#locals.get(key) as number;
  }
}
