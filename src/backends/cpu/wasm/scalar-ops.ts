/** Single IR operations as WebAssembly, for one thread. Each leaves its result, if any, on the stack. */
import type { Atomic, Check, KernelIR, Load, Pure, PureOp, ScalarType, Store } from "../../../compiler/ir.js";
import { isWide } from "../../../compiler/scalar-types.js";
import { isFloat, itemSize } from "../../../dtype.js";
import type { Assembler } from "./assembler.js";
import type { Frame, Push } from "./frame.js";
import {
  atomicOpcode,
  conversionOpcode,
  EXTRACT_LANE,
  LOADS,
  OP,
  SPLAT,
  STORES,
  scalarOpcode,
  VALUE_TYPES,
  vectorOpcode,
} from "./opcodes.js";

type Operand = () => void;

/** `operands` may each be pushed more than once. */
export function combine(code: Assembler, op: PureOp, type: ScalarType, operands: readonly Operand[]): void {
  const [a, b, c] = operands;
  const apply =
    (nested: PureOp, ...inputs: Operand[]): Operand =>
    () =>
      combine(code, nested, type, inputs);
  const constant =
    (value: number): Operand =>
    () =>
      code.constant(type, value);
  const opcode = scalarOpcode(op, type);
  if (opcode.length > 0) {
    for (const operand of operands) operand();
    code.emit(opcode);
  } else if (op === "select") {
    for (const operand of [b, c, a]) operand();
    code.emit(OP.select);
  } else if ((op === "min" || op === "max") && (type === "float32" || type === "float64")) {
    // Engines turn a choice between floats into a branch, but have one instruction for this in lanes.
    const lane = type === "float32" ? "f32" : "f64";
    for (const operand of operands) {
      operand();
      code.emit(SPLAT[lane]);
    }
    code.emit(vectorOpcode(op, type)).emit(EXTRACT_LANE[lane]).emit([0]);
  } else if (op === "min") combine(code, "select", type, [apply("lt", b, a), b, a]);
  else if (op === "max") combine(code, "select", type, [apply("lt", a, b), b, a]);
  else if (op === "fma") combine(code, "add", type, [apply("mul", a, b), c]);
  else if (op === "neg") combine(code, "sub", type, [constant(0), a]);
  else if (op === "abs") combine(code, "max", type, [a, apply("neg", a)]);
  else if (type === "bool") combine(code, "eq", type, [a, constant(0)]);
  else combine(code, "xor", type, [a, constant(-1)]);
}

export function compute(frame: Frame, instruction: Pure | Load | Atomic, push: Push): void {
  const { code } = frame;
  const { args } = instruction;
  if (instruction.op === "load") {
    code.access(LOADS[instruction.memory.dtype], frame.pushAddress(instruction.memory, args[0], push));
  } else if (instruction.op === "atomic") {
    atomic(frame, instruction, push);
  } else if (instruction.op === "convert") {
    push(args[0]);
    code.emit(conversionOpcode(args[0].type, instruction.type));
  } else {
    combine(
      code,
      instruction.op,
      args[0].type,
      args.map((value) => () => push(value)),
    );
  }
}

export function store(frame: Frame, { memory, args }: Store, push: Push): void {
  const offset = frame.pushAddress(memory, args[0], push);
  push(args[1]);
  frame.code.access(STORES[memory.dtype], offset);
}

function atomic(frame: Frame, { memory, operation, type, args }: Atomic, push: Push): void {
  const { code } = frame;
  const [index, ...operands] = args;
  const size = itemSize(type);
  const offset = frame.pushAddress(memory, index, push);
  const native = atomicOpcode(operation, isWide(type));
  if (memory.space === "global" && native.length > 0 && !isFloat(type)) {
    for (const operand of operands) push(operand);
    code.access(native, offset, size);
    return;
  }

  const address = code.keep("i32");
  const before = code.get(address).access(LOADS[type], offset).keep(VALUE_TYPES[type]);
  const [old, first, second] = [() => code.get(before), () => push(operands[0]), () => push(operands[1])];
  const pushUpdated = (): void => {
    if (operation === "exchange") first();
    else if (operation !== "compareExchange") combine(code, operation, type, [old, first]);
    else combine(code, "select", type, [() => combine(code, "eq", type, [old, first]), second, old]);
  };

  if (memory.space === "global") {
    const bitsType = isWide(type) ? "int64" : "int32";
    const toBits = isFloat(type) ? scalarOpcode("bitcast", type) : [];
    const done = {};
    code.loop(done, () => {
      const expected = code.get(before).emit(toBits).keep(VALUE_TYPES[bitsType]);
      pushUpdated();
      const wanted = code.emit(toBits).keep(VALUE_TYPES[bitsType]);
      // Most minima and maxima change nothing, and need no locked instruction.
      code.get(wanted).get(expected).emit(scalarOpcode("eq", bitsType)).branchIf(done);
      code
        .get(address)
        .get(expected)
        .get(wanted)
        .access(atomicOpcode("compareExchange", isWide(type)), offset, size);
      const found = code.keep(VALUE_TYPES[bitsType]);
      code.get(found).get(expected).emit(scalarOpcode("eq", bitsType)).branchIf(done);
      code
        .get(found)
        .emit(isFloat(type) ? scalarOpcode("bitcast", bitsType) : [])
        .set(before);
    });
  } else {
    // One processor thread runs the whole group, so its shared memory has no rival.
    code.get(address);
    pushUpdated();
    code.access(STORES[type], offset);
  }
  code.get(before);
}

/** On a bad index, records it unless another thread was first, and gives up the rest of this share of the grid. */
export function check(frame: Frame, { site, args }: Check, push: Push): void {
  const { code } = frame;
  const { memory, at } = frame.kernel.faults as NonNullable<KernelIR["faults"]>;
  for (const value of args) push(value);
  code.emit(OP.i32GeU).if(() => {
    frame.pushAddress(memory, at, frame.push);
    const record = code.keep("i32");
    code
      .get(record)
      .int(0)
      .int(site + 1)
      .access(atomicOpcode("compareExchange", false), 0, 4);
    code.emit(OP.i32Eqz).if(() => {
      for (const [word, value] of args.entries()) {
        code.get(record);
        push(value);
        code.access(STORES.int32, 4 + 4 * word);
      }
    });
    code.emit(OP.return);
  });
}
