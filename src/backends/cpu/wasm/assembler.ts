import { CAN_SHARE_MEMORY } from "#backends/cpu/host";
import type { ScalarType } from "../../../compiler/ir.js";
import { MOST_PAGES } from "../layout.js";
import { OP, type Opcode, VALUE_TYPE_CODES, VALUE_TYPES, type ValueType } from "./opcodes.js";

function unsigned(value: number, bytes: number[] = []): number[] {
  bytes.push(value < 0x80 ? value : (value & 0x7f) | 0x80);
  return value < 0x80 ? bytes : unsigned(value >>> 7, bytes);
}

function signed(value: bigint): number[] {
  const low = Number(value & 0x7fn);
  return value >= -64n && value < 64n ? [low] : [low | 0x80, ...signed(value >> 7n)];
}

function sized(bytes: readonly number[]): number[] {
  return unsigned(bytes.length).concat(bytes);
}

function name(text: string): number[] {
  return sized([...new TextEncoder().encode(text)]);
}

/** Writes a module of one function, `run`, that takes int32 parameters and works on the imported memory. */
export class Assembler {
  readonly #parameterCount: number;
  readonly locals: ValueType[] = [];
  readonly instructions: number[] = [];
  /** The open blocks, outermost first, by whatever object a branch names them. */
  readonly #labels: (object | undefined)[] = [];

  constructor(parameterCount: number) {
    this.#parameterCount = parameterCount;
  }

  newLocal(type: ValueType): number {
    return this.#parameterCount + this.locals.push(type) - 1;
  }

  emit(opcode: Opcode, immediate?: number): this {
    for (let place = 0; place < opcode.length; place++) this.instructions.push(opcode[place]);
    if (immediate !== undefined) unsigned(immediate, this.instructions);
    return this;
  }

  get(local: number): this {
    return this.emit(OP.localGet, local);
  }

  set(local: number): this {
    return this.emit(OP.localSet, local);
  }

  /** Moves the top of the stack into a new local. */
  keep(type: ValueType): number {
    const local = this.newLocal(type);
    this.set(local);
    return local;
  }

  int(value: number): this {
    return this.constant("int32", value);
  }

  constant(type: ScalarType, value: number | bigint): this {
    switch (VALUE_TYPES[type]) {
      case "i32":
        return this.emit([...OP.i32Const, ...signed(BigInt.asIntN(32, BigInt(value)))]);
      case "i64":
        return this.emit([...OP.i64Const, ...signed(BigInt.asIntN(64, BigInt(value)))]);
      case "f32":
        return this.emit([...OP.f32Const, ...new Uint8Array(Float32Array.of(Number(value)).buffer)]);
      case "f64":
        return this.emit([...OP.f64Const, ...new Uint8Array(Float64Array.of(Number(value)).buffer)]);
    }
  }

  /** A load, store or atomic. Only atomics must state their true alignment. */
  access(opcode: Opcode, offset: number, alignment = 1): this {
    return this.emit(opcode, Math.log2(alignment)).emit([], offset);
  }

  /** A block that `branch(label)` leaves. */
  block(label: object, write: () => void): void {
    this.#nest(OP.block, label, write);
  }

  /** A loop that repeats until `branch(label)` leaves it. */
  loop(label: object, write: () => void): void {
    const again = {};
    this.block(label, () =>
      this.#nest(OP.loop, again, () => {
        write();
        this.branch(again);
      }),
    );
  }

  /** Branches on the top of the stack. */
  if(whenTrue: () => void, whenFalse?: () => void): void {
    this.#nest(OP.if, undefined, () => {
      whenTrue();
      if (!whenFalse) return;
      this.emit(OP.else);
      whenFalse();
    });
  }

  branch(label: object, opcode: Opcode = OP.br): void {
    this.emit(opcode, this.#labels.length - 1 - this.#labels.lastIndexOf(label));
  }

  branchIf(label: object): void {
    this.branch(label, OP.brIf);
  }

  #nest(opcode: Opcode, label: object | undefined, write: () => void): void {
    this.emit(opcode);
    this.#labels.push(label);
    write();
    this.#labels.pop();
    this.emit(OP.end);
  }

  /** `title` is what profilers show for the function. */
  finish(title: string): Uint8Array {
    const section = (id: number, content: readonly number[]): number[] => [id].concat(sized(content));
    const parameters = new Array<number>(this.#parameterCount).fill(VALUE_TYPE_CODES.i32);
    const locals = unsigned(this.locals.length).concat(this.locals.flatMap((type) => [1, VALUE_TYPE_CODES[type]]));
    const memory = [0x02, CAN_SHARE_MEMORY ? 0x03 : 0x01, 1, ...unsigned(MOST_PAGES)];
    const header = [0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0];
    const types = section(1, [1, 0x60, ...sized(parameters), 0]);
    const imports = section(2, [1, ...name("env"), ...name("memory"), ...memory]);
    const functions = section(3, [1, 0]);
    const exports = section(7, [1, ...name("run"), 0x00, 0]);
    const code = section(10, [1].concat(sized(locals.concat(this.instructions, OP.end))));
    const names = section(0, [...name("name"), ...section(1, [1, 0, ...name(title)])]);
    return Uint8Array.from(header.concat(types, imports, functions, exports, code, names));
  }
}
