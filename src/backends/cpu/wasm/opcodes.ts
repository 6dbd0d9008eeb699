/** WebAssembly's instruction encodings, arranged by the IR's operations and types. */
import type { AtomicOp, PureOp, ScalarType } from "../../../compiler/ir.js";
import type { RealType } from "../../../dtype.js";

export type Opcode = readonly number[];
export type ValueType = "i32" | "i64" | "f32" | "f64" | "v128";

export const VALUE_TYPE_CODES: Record<ValueType, number> = { i32: 0x7f, i64: 0x7e, f32: 0x7d, f64: 0x7c, v128: 0x7b };

export const VALUE_TYPES: Record<ScalarType, Exclude<ValueType, "v128">> = {
  bool: "i32",
  int32: "i32",
  uint32: "i32",
  int64: "i64",
  uint64: "i64",
  float32: "f32",
  float64: "f64",
};

const simd = (code: number): Opcode => (code < 0x80 ? [0xfd, code] : [0xfd, code, 0x01]);

export const OP = {
  block: [0x02, 0x40],
  loop: [0x03, 0x40],
  if: [0x04, 0x40],
  else: [0x05],
  end: [0x0b],
  br: [0x0c],
  brIf: [0x0d],
  return: [0x0f],
  drop: [0x1a],
  select: [0x1b],
  localGet: [0x20],
  localSet: [0x21],
  localTee: [0x22],
  i32Const: [0x41],
  i64Const: [0x42],
  f32Const: [0x43],
  f64Const: [0x44],
  i32Eqz: [0x45],
  i32GeU: [0x4f],
  i32Ctz: [0x68],
} as const;

export const SIMD = {
  load: simd(0x00),
  store: simd(0x0b),
  const: simd(0x0c),
  shuffle: simd(0x0d),
  load16x4S: simd(0x03),
  load16x4U: simd(0x04),
  load32Splat: simd(0x09),
  load64Splat: simd(0x0a),
  load32Zero: simd(0x5c),
  store32Lane: simd(0x5a),
  store64Lane: simd(0x5b),
  widen8S: simd(0x87),
  widen8U: simd(0x89),
  widen16S: simd(0xa7),
  widen16U: simd(0xa9),
  widen32S: simd(0xc7),
  widen32U: simd(0xc9),
  promote: simd(0x5f),
  demote: simd(0x5e),
  int32ToFloat32: simd(0xfa),
  uint32ToFloat32: simd(0xfb),
  int32ToFloat64: simd(0xfe),
  uint32ToFloat64: simd(0xff),
  float32ToInt32: simd(0xf8),
  float32ToUint32: simd(0xf9),
  bitselect: simd(0x52),
  allTrue: simd(0xa3),
  bitmask: simd(0xa4),
} as const;

export const SPLAT = { i32: simd(0x11), i64: simd(0x12), f32: simd(0x13), f64: simd(0x14) } as const;
export const EXTRACT_LANE = { i32: simd(0x1b), i64: simd(0x1d), f32: simd(0x1f), f64: simd(0x21) } as const;
export const REPLACE_LANE = { i32: simd(0x1c), i64: simd(0x1e), f32: simd(0x20), f64: simd(0x22) } as const;

/** One column per type; 0 where the instruction set has nothing. */
type Row = readonly [int32: number, uint32: number, int64: number, uint64: number, float32: number, float64: number];
const COLUMNS: Record<ScalarType, number> = {
  bool: 0,
  int32: 0,
  uint32: 1,
  int64: 2,
  uint64: 3,
  float32: 4,
  float64: 5,
};

// biome-ignore format: a table
const SCALAR_ROWS: Partial<Record<PureOp, Row>> = {
  add:      [0x6a, 0x6a, 0x7c, 0x7c, 0x92, 0xa0],
  sub:      [0x6b, 0x6b, 0x7d, 0x7d, 0x93, 0xa1],
  mul:      [0x6c, 0x6c, 0x7e, 0x7e, 0x94, 0xa2],
  div:      [0x6d, 0x6e, 0x7f, 0x80, 0x95, 0xa3],
  rem:      [0x6f, 0x70, 0x81, 0x82, 0,    0],
  and:      [0x71, 0x71, 0x83, 0x83, 0,    0],
  or:       [0x72, 0x72, 0x84, 0x84, 0,    0],
  xor:      [0x73, 0x73, 0x85, 0x85, 0,    0],
  shl:      [0x74, 0x74, 0x86, 0x86, 0,    0],
  shr:      [0x75, 0x76, 0x87, 0x88, 0,    0],
  clz:      [0x67, 0x67, 0x79, 0x79, 0,    0],
  popcount: [0x69, 0x69, 0x7b, 0x7b, 0,    0],
  eq:       [0x46, 0x46, 0x51, 0x51, 0x5b, 0x61],
  ne:       [0x47, 0x47, 0x52, 0x52, 0x5c, 0x62],
  lt:       [0x48, 0x49, 0x53, 0x54, 0x5d, 0x63],
  le:       [0x4c, 0x4d, 0x57, 0x58, 0x5f, 0x65],
  abs:      [0,    0,    0,    0,    0x8b, 0x99],
  neg:      [0,    0,    0,    0,    0x8c, 0x9a],
  ceil:     [0,    0,    0,    0,    0x8d, 0x9b],
  floor:    [0,    0,    0,    0,    0x8e, 0x9c],
  trunc:    [0,    0,    0,    0,    0x8f, 0x9d],
  sqrt:     [0,    0,    0,    0,    0x91, 0x9f],
  bitcast:  [0xbe, 0xbe, 0xbf, 0xbf, 0xbc, 0xbd],
};

// biome-ignore format: a table
const VECTOR_ROWS: Partial<Record<PureOp, Row>> = {
  add:   [0xae, 0xae, 0xce, 0xce, 0xe4, 0xf0],
  sub:   [0xb1, 0xb1, 0xd1, 0xd1, 0xe5, 0xf1],
  mul:   [0xb5, 0xb5, 0xd5, 0xd5, 0xe6, 0xf2],
  div:   [0,    0,    0,    0,    0xe7, 0xf3],
  min:   [0xb6, 0xb7, 0,    0,    0xea, 0xf6],
  max:   [0xb8, 0xb9, 0,    0,    0xeb, 0xf7],
  and:   [0x4e, 0x4e, 0x4e, 0x4e, 0,    0],
  or:    [0x50, 0x50, 0x50, 0x50, 0,    0],
  xor:   [0x51, 0x51, 0x51, 0x51, 0,    0],
  not:   [0x4d, 0x4d, 0x4d, 0x4d, 0,    0],
  shl:   [0xab, 0xab, 0xcb, 0xcb, 0,    0],
  shr:   [0xac, 0xad, 0xcc, 0xcd, 0,    0],
  eq:    [0x37, 0x37, 0xd6, 0xd6, 0x41, 0x47],
  ne:    [0x38, 0x38, 0xd7, 0xd7, 0x42, 0x48],
  lt:    [0x39, 0x3a, 0xd8, 0,    0x43, 0x49],
  le:    [0x3d, 0x3e, 0xda, 0,    0x45, 0x4b],
  abs:   [0xa0, 0,    0xc0, 0,    0xe0, 0xec],
  neg:   [0xa1, 0xa1, 0xc1, 0xc1, 0xe1, 0xed],
  ceil:  [0,    0,    0,    0,    0x67, 0x74],
  floor: [0,    0,    0,    0,    0x68, 0x75],
  trunc: [0,    0,    0,    0,    0x69, 0x7a],
  sqrt:  [0,    0,    0,    0,    0xe3, 0xef],
};

export const VECTOR_OPS = Object.keys(VECTOR_ROWS) as readonly PureOp[];

/** By the type of the first operand. Empty where there is no single instruction. */
export function scalarOpcode(op: PureOp, type: ScalarType): Opcode {
  const code = SCALAR_ROWS[op]?.[COLUMNS[type]];
  return code ? [code] : [];
}

export function vectorOpcode(op: PureOp, type: ScalarType): Opcode {
  const code = VECTOR_ROWS[op]?.[COLUMNS[type]];
  return code ? simd(code) : [];
}

const saturating = (code: number): Opcode => [0xfc, code];

/** One row per source type, one column per result type. */
// biome-ignore format: a table
const CONVERSIONS: readonly (readonly Opcode[])[] = [
  [[],            [],            [0xac],        [0xac],        [0xb2], [0xb7]],
  [[],            [],            [0xad],        [0xad],        [0xb3], [0xb8]],
  [[0xa7],        [0xa7],        [],            [],            [0xb4], [0xb9]],
  [[0xa7],        [0xa7],        [],            [],            [0xb5], [0xba]],
  [saturating(0), saturating(1), saturating(4), saturating(5), [],     [0xbb]],
  [saturating(2), saturating(3), saturating(6), saturating(7), [0xb6], []],
];

export function conversionOpcode(from: ScalarType, to: ScalarType): Opcode {
  return CONVERSIONS[COLUMNS[from]][COLUMNS[to]];
}

export const LOADS: Record<RealType, Opcode> = {
  bool: [0x2d],
  int8: [0x2c],
  uint8: [0x2d],
  int16: [0x2e],
  uint16: [0x2f],
  int32: [0x28],
  uint32: [0x28],
  int64: [0x29],
  uint64: [0x29],
  float32: [0x2a],
  float64: [0x2b],
};

export const STORES: Record<RealType, Opcode> = {
  bool: [0x3a],
  int8: [0x3a],
  uint8: [0x3a],
  int16: [0x3b],
  uint16: [0x3b],
  int32: [0x36],
  uint32: [0x36],
  int64: [0x37],
  uint64: [0x37],
  float32: [0x38],
  float64: [0x39],
};

const ATOMICS_32: Partial<Record<AtomicOp, number>> = {
  add: 0x1e,
  and: 0x2c,
  or: 0x33,
  exchange: 0x41,
  compareExchange: 0x48,
};

/** For integers. Empty for `min` and `max`, which WebAssembly lacks. */
export function atomicOpcode(operation: AtomicOp, wide: boolean): Opcode {
  const code = ATOMICS_32[operation];
  return code ? [0xfe, code + Number(wide)] : [];
}
