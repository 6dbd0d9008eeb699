/** Single IR operations on four lanes. What SIMD lacks is done lane by lane. */
import type { Load, Pure, PureOp, ScalarType, Store, Value } from "../../../compiler/ir.js";
import { isInteger, isWide } from "../../../compiler/scalar-types.js";
import { isSigned, itemSize } from "../../../dtype.js";
import type { Frame } from "./frame.js";
import { type LaneValues, partsOf } from "./lane-values.js";
import { conversionOpcode, type Opcode, SIMD, vectorOpcode } from "./opcodes.js";
import { compute } from "./scalar-ops.js";

/** Picks units of `size` bytes out of the two vectors on the stack, repeating the pattern to fill the result. */
function shuffle(size: number, units: readonly number[]): Opcode {
  const bytes = Array.from(
    { length: 16 },
    (_, byte) => units[Math.floor(byte / size) % units.length] * size + (byte % size),
  );
  return [...SIMD.shuffle, ...bytes];
}

const SAME_WIDTH_CONVERSIONS: Record<string, Opcode> = {
  "int32 float32": SIMD.int32ToFloat32,
  "uint32 float32": SIMD.uint32ToFloat32,
  "float32 int32": SIMD.float32ToInt32,
  "float32 uint32": SIMD.float32ToUint32,
};

/** These widen a vector's lower two lanes. */
const WIDENING_CONVERSIONS: Record<string, Opcode> = {
  "int32 int64": SIMD.widen32S,
  "uint32 int64": SIMD.widen32U,
  "int32 uint64": SIMD.widen32S,
  "uint32 uint64": SIMD.widen32U,
  "int32 float64": SIMD.int32ToFloat64,
  "uint32 float64": SIMD.uint32ToFloat64,
  "float32 float64": SIMD.promote,
};

export function computeLanes(frame: Frame, lanes: LaneValues, instruction: Pure): void {
  const pushPart =
    instruction.op === "convert" ? conversion(frame, lanes, instruction) : operation(frame, lanes, instruction);
  if (pushPart) lanes.setVectors(instruction, pushPart);
  else lanes.setLanes(instruction, (lane) => compute(frame, instruction, lanes.lane(lane)));
}

type PushPart = (part: number) => void;

function rearranged({ code }: Frame, lanes: LaneValues, value: Value, order: readonly number[]): void {
  lanes.pushVector(value);
  lanes.pushVector(value);
  code.emit(shuffle(4, order));
}

function operation(frame: Frame, lanes: LaneValues, { op, type, args }: Pure): PushPart | undefined {
  const { code } = frame;
  const [a, b, c] = args;
  const apply = (nested: PureOp, on: ScalarType, operands: readonly Value[], part: number): void => {
    for (const operand of operands) lanes.pushVector(operand, part);
    code.emit(vectorOpcode(nested, on));
  };

  if (op === "bitcast") return (part) => lanes.pushVector(a, part);
  if (op === "fma") {
    return (part) => {
      apply("mul", type, [a, b], part);
      apply("add", type, [c], part);
    };
  }
  if (op === "select") {
    return (part) => {
      lanes.pushVector(b, part);
      lanes.pushVector(c, part);
      if (isWide(type)) rearranged(frame, lanes, a, [2 * part, 2 * part, 2 * part + 1, 2 * part + 1]);
      else lanes.pushVector(a);
      code.emit(SIMD.bitselect);
    };
  }
  if (vectorOpcode(op, a.type).length === 0) return undefined;
  if (op === "shl" || op === "shr") {
    if (lanes.varianceOf(b) !== "uniform") return undefined;
    return (part) => {
      lanes.pushVector(a, part);
      frame.push(b);
      code.emit(conversionOpcode(b.type, "int32")).emit(vectorOpcode(op, type));
    };
  }
  if (type === "bool" && isWide(a.type)) {
    return () => {
      for (const part of partsOf(a.type)) apply(op, a.type, args, part);
      code.emit(shuffle(4, [0, 2, 4, 6]));
    };
  }
  return (part) => apply(op, a.type, args, part);
}

function conversion(frame: Frame, lanes: LaneValues, { type, args: [source] }: Pure): PushPart | undefined {
  const { code } = frame;
  const pair = `${source.type} ${type}`;
  const betweenIntegers = isInteger(source.type) && isInteger(type);
  if (pair in SAME_WIDTH_CONVERSIONS || (betweenIntegers && isWide(source.type) === isWide(type))) {
    return (part) => {
      lanes.pushVector(source, part);
      code.emit(SAME_WIDTH_CONVERSIONS[pair] ?? []);
    };
  }
  if (pair in WIDENING_CONVERSIONS) {
    return (part) => {
      rearranged(frame, lanes, source, [2 * part, 2 * part + 1]);
      code.emit(WIDENING_CONVERSIONS[pair]);
    };
  }
  if (!betweenIntegers && pair !== "float64 float32") return undefined;
  return () => {
    for (const part of partsOf(source.type)) {
      lanes.pushVector(source, part);
      if (!betweenIntegers) code.emit(SIMD.demote);
    }
    code.emit(shuffle(4, betweenIntegers ? [0, 2, 4, 6] : [0, 1, 4, 5]));
  };
}

/** Loads the four elements that start at the first lane's index. */
export function loadConsecutive(frame: Frame, lanes: LaneValues, load: Load): void {
  const { code } = frame;
  const { dtype } = load.memory;
  const signed = isSigned(dtype);
  lanes.setVectors(load, (part) => {
    const offset = frame.pushAddress(load.memory, load.args[0], lanes.lane(0));
    if (itemSize(dtype) >= 4) code.access(SIMD.load, offset + 16 * part);
    else if (itemSize(dtype) === 2) code.access(signed ? SIMD.load16x4S : SIMD.load16x4U, offset);
    else
      code
        .access(SIMD.load32Zero, offset)
        .emit(signed ? SIMD.widen8S : SIMD.widen8U)
        .emit(signed ? SIMD.widen16S : SIMD.widen16U);
    if (dtype === "bool") code.emit(vectorOpcode("neg", "int32"));
  });
}

/** Loads one float into all lanes. V8 does not fuse a load and a splat, which then takes an arithmetic unit's turn. */
export function loadUniform(frame: Frame, lanes: LaneValues, load: Load): void {
  const offset = frame.pushAddress(load.memory, load.args[0], frame.push);
  frame.code.access(load.type === "float32" ? SIMD.load32Splat : SIMD.load64Splat, offset);
  lanes.setFromSplat(load);
}

export function storeConsecutive(frame: Frame, lanes: LaneValues, { memory, args: [index, value] }: Store): void {
  const { code } = frame;
  const size = itemSize(memory.dtype);
  for (const part of partsOf(value.type)) {
    const offset = frame.pushAddress(memory, index, lanes.lane(0));
    lanes.pushVector(value, part);
    if (size >= 4) {
      code.access(SIMD.store, offset + 16 * part);
      continue;
    }
    if (memory.dtype === "bool") code.emit(vectorOpcode("neg", "int32"));
    const whole = code.keep("v128");
    code
      .get(whole)
      .get(whole)
      .emit(size === 2 ? shuffle(2, [0, 2, 4, 6]) : shuffle(1, [0, 4, 8, 12]));
    code.access(size === 2 ? SIMD.store64Lane : SIMD.store32Lane, offset).emit([0]);
  }
}
