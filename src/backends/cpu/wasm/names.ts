/** The names that WebAssembly's text format gives to the instructions that the emitter uses. */
import type { PureOp, ScalarType } from "../../../compiler/ir.js";
import { isInteger, isWide } from "../../../compiler/scalar-types.js";
import { isSigned } from "../../../dtype.js";
import { OP, type Opcode, VALUE_TYPES, VECTOR_OPS, vectorOpcode } from "./opcodes.js";

const INTEGER_TESTS = "eqz eq ne lt_s lt_u gt_s gt_u le_s le_u ge_s ge_u";
const FLOAT_TESTS = "eq ne lt gt le ge";
const INTEGER_OPS = "clz ctz popcnt add sub mul div_s div_u rem_s rem_u and or xor shl shr_s shr_u rotl rotr";
const FLOAT_OPS = "abs neg ceil floor trunc nearest sqrt add sub mul div min max copysign";
const TRUNCATIONS = "trunc_sat_f32_s trunc_sat_f32_u trunc_sat_f64_s trunc_sat_f64_u";
const CONVERSIONS = "convert_i32_s convert_i32_u convert_i64_s convert_i64_u";

/** Runs of consecutive opcodes: the first, and then the names. A name without a dot shares the prefix before it. */
// biome-ignore format: a table
const RUNS: readonly (readonly [Opcode, string])[] = [
  [[0x28], "i32.load i64.load f32.load f64.load i32.load8_s load8_u load16_s load16_u"],
  [[0x36], "i32.store i64.store f32.store f64.store i32.store8 store16"],
  [[0x41], `i32.const i64.const f32.const f64.const i32.${INTEGER_TESTS} i64.${INTEGER_TESTS} f32.${FLOAT_TESTS} f64.${FLOAT_TESTS}`],
  [[0x67], `i32.${INTEGER_OPS} i64.${INTEGER_OPS} f32.${FLOAT_OPS} f64.${FLOAT_OPS} i32.wrap_i64`],
  [[0xac], "i64.extend_i32_s extend_i32_u"],
  [[0xb2], `f32.${CONVERSIONS} demote_f64 f64.${CONVERSIONS} promote_f32 i32.reinterpret_f32 i64.reinterpret_f64 f32.reinterpret_i32 f64.reinterpret_i64`],
  [[0x20], "local.get set tee"],
  [[0xfc, 0x00], `i32.${TRUNCATIONS} i64.${TRUNCATIONS}`],
  [[0xfd, 0x00], "v128.load load8x8_s load8x8_u load16x4_s load16x4_u"],
  [[0xfd, 0x09], "v128.load32_splat load64_splat store const i8x16.shuffle"],
  [[0xfd, 0x11], "i32x4.splat i64x2.splat f32x4.splat f64x2.splat"],
  [[0xfd, 0x1b], ["i32x4", "i64x2", "f32x4", "f64x2"].map((shape) => `${shape}.extract_lane replace_lane`).join(" ")],
  [[0xfd, 0x52], "v128.bitselect"],
  [[0xfd, 0x5a], "v128.store32_lane store64_lane load32_zero load64_zero f32x4.demote_f64x2_zero f64x2.promote_low_f32x4"],
  [[0xfd, 0x87], "i16x8.extend_low_i8x16_s extend_high_i8x16_s extend_low_i8x16_u"],
  [[0xfd, 0xa3], "i32x4.all_true bitmask"],
  [[0xfd, 0xa7], "i32x4.extend_low_i16x8_s extend_high_i16x8_s extend_low_i16x8_u"],
  [[0xfd, 0xc7], "i64x2.extend_low_i32x4_s extend_high_i32x4_s extend_low_i32x4_u"],
  [[0xfd, 0xf8], "i32x4.trunc_sat_f32x4_s trunc_sat_f32x4_u f32x4.convert_i32x4_s convert_i32x4_u"],
  [[0xfd, 0xfe], "f64x2.convert_low_i32x4_s convert_low_i32x4_u"],
  ...Object.entries({ add: 0x1e, and: 0x2c, or: 0x33, xchg: 0x41, cmpxchg: 0x48 }).map(
    ([name, code]) => [[0xfe, code], `i32.atomic.rmw.${name} i64.atomic.rmw.${name}`] as const,
  ),
];

function vectorName(op: PureOp, type: ScalarType): string {
  if (["and", "or", "xor", "not"].includes(op)) return `v128.${op}`;
  const shape = `${VALUE_TYPES[type]}x${isWide(type) ? 2 : 4}`;
  if (!isInteger(type)) return `${shape}.${op === "min" || op === "max" ? "p" : ""}${op}`;
  return `${shape}.${op}${["min", "max", "shr", "lt", "le"].includes(op) ? (isSigned(type) ? "_s" : "_u") : ""}`;
}

/** By the opcode's first byte, or its first two if that is a prefix, joined by a comma. */
export function instructionNames(): Map<string, string> {
  const names = new Map<string, string>();
  for (const name of ["block", "loop", "if", "else", "end", "br", "brIf", "return", "drop", "select"] as const) {
    names.set(String(OP[name][0]), name.replace("If", "_if"));
  }
  for (const [first, run] of RUNS) {
    let prefix = "";
    for (const [step, name] of run.split(" ").entries()) {
      if (name.includes(".")) prefix = name.split(".")[0];
      names.set(
        String(first.with(-1, first[first.length - 1] + step)),
        name.includes(".") ? name : `${prefix}.${name}`,
      );
    }
  }
  for (const op of VECTOR_OPS) {
    for (const type of Object.keys(VALUE_TYPES) as ScalarType[]) {
      const opcode = vectorOpcode(op, type);
      if (type !== "bool" && opcode.length > 0) names.set(String(opcode.slice(0, 2)), vectorName(op, type));
    }
  }
  return names;
}
